/*
 * Creates a world: mudlib/, state/ and hydra.conf. The model lies at a fixed place beside the
 * program's own folder, in an installation as in build/, so either can be moved as a whole.
 *
 * No file is ever replaced. The configuration comes last, so half a world cannot be started.
 */
#include "kernel/world_init.h"

#include "kernel/server.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODEL_FOLDER "../share/hydra-lpc"
#define MODEL_CONFIG "hydra.conf.example"
#define WORLD_CONFIG "hydra.conf"

/* How the model's `hotboot` names the program and the configuration. */
#define MODEL_PROGRAM_STRING "\"../build/hydra\""
#define MODEL_CONFIG_STRING "\"../" MODEL_CONFIG "\""

/* Logs the cause in errno, and returns false. */
static bool failed(const char *action, const char *path)
{
    server_log("--init: cannot %s %s: %s", action, path, strerror(errno));
    return false;
}

static char *join(Arena *arena, const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = arena_alloc(arena, size);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

static bool read_file(const char *path, Buffer *contents)
{
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return failed("read", path);
    }
    while (!feof(file) && !ferror(file)) {
        char block[BUFSIZ];
        buffer_append(contents, block, fread(block, 1, sizeof block, file));
    }
    bool good = !ferror(file) || failed("read", path);
    fclose(file);
    return good;
}

static bool create_file(const char *path, Buffer *contents)
{
    FILE *file = fopen(path, "wxe");
    if (file == NULL) {
        return failed("create", path);
    }
    bool written = fwrite(buffer_text(contents), 1, contents->count, file) == contents->count;
    if (fclose(file) != 0 || !written) {
        failed("write", path);
        unlink(path);
        return false;
    }
    return true;
}

static bool make_folder(const char *path, mode_t mode)
{
    return mkdir(path, mode) == 0 || failed("create", path);
}

static int is_content(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* The names in a folder, then NULL. NULL with errno set if it cannot be listed. */
static char **list_folder(Arena *arena, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_content, alphasort);
    if (count < 0) {
        return NULL;
    }
    char **names = arena_alloc(arena, ((size_t)count + 1) * sizeof(char *));
    for (int i = 0; i < count; i++) {
        names[i] = arena_text(arena, entries[i]->d_name, strlen(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool copy_tree(Arena *arena, const char *source, const char *target)
{
    char **names = list_folder(arena, source);
    if (names == NULL) {
        Buffer contents = {0};
        bool good = errno == ENOTDIR
                        ? read_file(source, &contents) && create_file(target, &contents)
                        : failed("read", source);
        VECTOR_FREE(contents);
        return good;
    }
    bool good = make_folder(target, ACCESSPERMS);
    for (; good && *names != NULL; names++) {
        good = copy_tree(arena, join(arena, source, *names), join(arena, target, *names));
    }
    return good;
}

/* Makes the folder and those above it, or finds it there and empty. */
static bool claim_folder(Arena *arena, const char *folder)
{
    char *path = join(arena, folder, "");
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && !make_folder(path, ACCESSPERMS)) {
            return false;
        }
        *slash = '/';
    }
    char **names = list_folder(arena, folder);
    if (names != NULL && names[0] != NULL) {
        errno = ENOTEMPTY;
    }
    return (names != NULL && names[0] == NULL) || failed("create a world in", folder);
}

static void append_quoted(Buffer *text, const char *string)
{
    buffer_printf(text, "\"");
    for (; *string != '\0'; string++) {
        unsigned char byte = (unsigned char)*string;
        if (byte < ' ' || byte == '"' || byte == '\\') {
            buffer_printf(text, "\\%03o", byte);
        } else {
            buffer_append(text, string, 1);
        }
    }
    buffer_printf(text, "\"");
}

static bool skip(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* The model, but a hotboot starts this very program on the new configuration. */
static bool create_config(const char *path, const char *model, const char *program)
{
    Buffer text = {0};
    while (*model != '\0') {
        if (skip(&model, MODEL_PROGRAM_STRING)) {
            append_quoted(&text, program);
        } else if (skip(&model, MODEL_CONFIG_STRING)) {
            append_quoted(&text, "../" WORLD_CONFIG);
        } else {
            buffer_append(&text, model++, 1);
        }
    }
    bool good = create_file(path, &text);
    VECTOR_FREE(text);
    return good;
}

bool world_init(const char *folder)
{
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program) == NULL) {
        return failed("find", "this program");
    }
    Arena arena = {0};
    const char *home = arena_text(&arena, program, (size_t)(strrchr(program, '/') - program));
    const char *model = join(&arena, home, MODEL_FOLDER);
    const char *config = join(&arena, folder, WORLD_CONFIG);

    Buffer model_config = {0};
    bool good = read_file(join(&arena, model, MODEL_CONFIG), &model_config) &&
                claim_folder(&arena, folder) &&
                copy_tree(&arena, join(&arena, model, "mudlib"), join(&arena, folder, "mudlib")) &&
                make_folder(join(&arena, folder, "state"), S_IRWXU) &&
                create_config(config, buffer_text(&model_config), program);
    if (good) {
        printf("Created a world in %s. Start it with:\n\n    %s %s\n", folder,
               program_invocation_name, config);
    }
    VECTOR_FREE(model_config);
    arena_free(&arena);
    return good;
}
