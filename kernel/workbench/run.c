/*
 * hydra --run: one LPC file, in a world that consists of a driver object and an auto object.
 *
 * Those and the generated headers lie in the overlay, so nothing has to be installed and nothing
 * is left behind. The server ends when the script has nothing more to wait for.
 */
#include "kernel/compile.h"
#include "kernel/connection.h"
#include "kernel/credits.h"
#include "kernel/event.h"
#include "kernel/overlay.h"
#include "kernel/queue.h"
#include "kernel/workbench/built_in.h"
#include "kernel/workbench/session.h"
#include "kernel/workbench/workbench.h"
#include "net/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

enum {
    WATCH_INTERVAL_MS = 10,
    HIGHEST_STATUS = 255,
};

static const CommandLine *command;
static char script[PATH_MAX]; /* its object's name */
static bool has_compile_errors;
static int script_status;
static Alarm *watch;

static void stop(void *data)
{
    (void)data;
    server_stop(EXIT_SUCCESS);
}

static void keep_watching(void *data)
{
    (void)data;
    alarm_set(watch, WATCH_INTERVAL_MS);
}

static void stop_if_idle(Vm *vm, Event *event)
{
    static const EffectKind stopping = {.commit = stop};
    static const EffectKind watching = {.commit = keep_watching};
    (void)event;
    bool is_idle = credits_count_exactly(task_of(vm)) == 0 && connections_count() == 0;
    task_effect(vm, is_idle ? &stopping : &watching, 0);
}

/* Only a solo task can be sure, and it would disturb the script, so this guesses first. */
static void look_for_idleness(void *data)
{
    static Event event = {.run = stop_if_idle};
    bool seems_idle = credits_in_use() == 0;
    for (uint32_t i = 0; i < executor_count; i++) {
        seems_idle &= PEEK(queues[i].sleeping);
    }
    if (ferror(stdout)) {
        server_stop(EXIT_FAILURE);
    } else if (seems_idle) {
        event_post(SYSTEM_OBJECT, &event);
    } else {
        keep_watching(data);
    }
}

static void boot(Vm *vm)
{
    watch = alarm_create(look_for_idleness, NULL);
    keep_watching(NULL);
    Value *object = vm_push(vm, compile_object(task_of(vm), script, NULL, 0));
    for (int i = 0; i < command->argument_count; i++) {
        vm_push(vm, value_string(string_from_c(vm, command->arguments[i])));
    }
    Value result;
    if (!vm_call(vm, *object, INTERNED("main"), object + 1, command->argument_count, &result)) {
        server_log("%s has no function main()", command->file);
        session_end(vm, EXIT_FAILURE);
    }
    if (result.tag == TAG_INT) {
        script_status = result.bits <= HIGHEST_STATUS ? (int)result.integer : EXIT_FAILURE;
    }
    stop_if_idle(vm, NULL);
}

static void show_compile_error(SourcePosition position, const char *message)
{
    Buffer text = {0};
    session_error(&text, position, message);
    session_show(&text);
    has_compile_errors = true;
}

static void show_uncaught(Vm *vm, const String *message)
{
    task_make_solo(vm);
    if (vm->frame != vm->frames || !has_compile_errors) {
        Buffer text = {0};
        session_trace(&text, vm, message, BUILT_IN);
        session_show(&text);
    }
    session_end(vm, EXIT_FAILURE);
}

/* The base directory is the working directory if the file lies under it, else the file's own. */
static bool locate(const char *file, char base[static PATH_MAX])
{
    char path[PATH_MAX];
    if (realpath(file, path) == NULL || access(path, R_OK) != 0) {
        server_log("--run: cannot read %s: %s", file, strerror(errno));
        return false;
    }
    if (!session_drop_extension(path)) {
        server_log("--run: the name of %s does not end in .c", file);
        return false;
    }
    if (getcwd(base, PATH_MAX) == NULL || session_inside(base, path) == NULL) {
        dirname(strcpy(base, path)); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    }
    snprintf(script, sizeof script, "%s", session_inside(base, path));
    if (strlen(script) + strlen(".c") >= PATH_SIZE || strchr(script, '#') != NULL) {
        server_log("--run: %s cannot name an object: it is too long, or holds a '#'", file);
        return false;
    }
    return true;
}

static bool lay_down(const char *path, const char *text)
{
    int file = path_open(path, O_WRONLY | O_CREAT, NULL);
    bool written = file >= 0 && path_write_at(file, text, strlen(text), 0) && close(file) == 0;
    if (!written) {
        server_log("--run: cannot make %s in memory: %s", path, strerror(errno));
    }
    return written;
}

int workbench_run(const CommandLine *line)
{
    static const Supervisor hooks = {
        .boot = boot, .compile_error = show_compile_error, .uncaught = show_uncaught};
    char base[PATH_MAX];
    if (!locate(line->file, base)) {
        return CONFIG_EXIT_STATUS;
    }
    overlay_start(BUILT_IN);
    if (!lay_down(BUILT_IN "/driver.c", built_in_driver) ||
        !lay_down(BUILT_IN "/auto.c", built_in_auto) || !lay_down(BUILT_IN "/std.h", "")) {
        return CONFIG_EXIT_STATUS;
    }
    Buffer anchor = {0};
    buffer_printf(&anchor, "%s/--run", base);
    Config *config =
        config_parse(buffer_text(&anchor), built_in_config, strlen(built_in_config), stderr);
    VECTOR_FREE(anchor);
    if (config == NULL) {
        return CONFIG_EXIT_STATUS;
    }
    command = line;
    int status = session_run(config, *line, &hooks);
    return status != EXIT_SUCCESS ? status : ferror(stdout) ? EXIT_FAILURE : script_status;
}
