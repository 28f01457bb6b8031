/*
 * get_dir(), and the patterns that it takes.
 *
 * The patterns are not those of fnmatch(3): "[!a]" is a set of two, "[]" is an empty one, an open
 * "[" matches nothing, and bytes are compared as bytes in any locale.
 */
#include "kernel/kfun/file.h"
#include "kernel/task.h"
#include "vm/array.h"
#include "vm/kfun.h"

enum {
    ENTRY_TICKS = 5,
    DIRECTORY_SIZE = -2,
};

/* If `byte` is in the set that starts after a "[", returns the pattern after the "]". */
static const char *match_set(const char *pattern, unsigned char byte)
{
    bool negated = *pattern == '^';
    bool found = false;
    for (pattern += negated; *pattern != ']';) {
        pattern += *pattern == '\\';
        unsigned char low = (unsigned char)*pattern++;
        unsigned char high = low;
        if (low != '\0' && *pattern == '-') {
            high = (unsigned char)pattern[1];
            pattern += 2;
        }
        if (high == '\0') {
            return NULL;
        }
        found |= low <= byte && byte <= high;
    }
    return found != negated ? pattern + 1 : NULL;
}

/* If the first element of the pattern matches `byte`, which is not 0, returns the rest. */
static const char *match_byte(const char *pattern, char byte)
{
    switch (*pattern) {
    case '?':
        return pattern + 1;
    case '[':
        return match_set(pattern + 1, (unsigned char)byte);
    case '\\':
        return pattern[1] == byte ? pattern + 2 : NULL;
    default:
        return *pattern == byte ? pattern + 1 : NULL;
    }
}

/* Only the latest "*" ever needs to take more, so the time is at most the product of the lengths.
 */
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *star_end = NULL;
    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
            continue;
        }
        if (*name == '\0') {
            return *pattern == '\0';
        }
        pattern = match_byte(pattern, *name++);
        if (!pattern) {
            if (!after_star) {
                return false;
            }
            pattern = after_star;
            name = ++star_end;
        }
    }
}

typedef struct Entry {
    const char *name;
    int64_t size;
    int64_t time;
} Entry;

typedef struct Listing {
    const char *pattern;
    VECTOR(Entry) entries;
    Arena names;
} Listing;

static void free_listing(void *data)
{
    Listing *listing = data;
    VECTOR_FREE(listing->entries);
    arena_free(&listing->names);
    free(listing);
}

static void add_entry(void *data, const char *name, const struct stat *status)
{
    Listing *listing = data;
    *VECTOR_ADD(listing->entries) = (Entry){
        .name = arena_text(&listing->names, name, strlen(name)),
        .size = S_ISDIR(status->st_mode) ? DIRECTORY_SIZE : status->st_size,
        .time = status->st_mtime,
    };
}

static bool is_wanted(void *listing, const char *name)
{
    return matches(((const Listing *)listing)->pattern, name);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const Entry *)left)->name, ((const Entry *)right)->name);
}

static Value columns_of(Vm *vm, const Entry *entries, size_t count)
{
    Handle *names = array_alloc(vm, count);
    Handle *sizes = array_alloc(vm, count);
    Handle *times = array_alloc(vm, count);
    for (size_t i = 0; i < count; i++) {
        names->items[i] = value_string(string_from_c(vm, entries[i].name));
        sizes->items[i] = value_int(entries[i].size);
        times->items[i] = value_int(entries[i].time);
    }
    Value columns[] = {value_handle(names), value_handle(sizes), value_handle(times)};
    return value_handle(array_from(vm, columns, COUNT_OF(columns)));
}

KFUN(get_dir, "mixed **get_dir(string pattern)",
     "Gives the names, sizes and modification times of the files that match, sorted by name. The "
     "last part of the path may hold `*`, `?`, `[a-z]`, `[^a-z]` and `\\` escapes. The size of a "
     "directory is -2.\n\n"
     "    make_dir(\"/shelf\");\n"
     "    write_file(\"/shelf/a.c\", \"12345\");\n"
     "    get_dir(\"/shelf/*.c\")[.. 1] => ({ ({ \"a.c\" }), ({ 5 }) })\n"
     "    get_dir(\"/shelf\")[.. 1] => ({ ({ \"shelf\" }), ({ -2 }) })\n")
{
    char path[PATH_SIZE];
    file_path_argument(vm, "get_dir", args, 1, path);
    task_read_resource(vm, &resource_files);

    Listing *listing = memory_zeroed(1, sizeof *listing);
    vm_defer(vm, free_listing, listing);
    struct stat status;
    if (strpbrk(path_name(path), "*?[\\")) {
        listing->pattern = path_name(path);
        path_list(path, &(PathVisitor){is_wanted, add_entry, listing});
    } else if (path_stat(path, &status)) {
        add_entry(listing, path_name(path), &status);
    }

    size_t found = listing->entries.count;
    if (found > 1) {
        qsort(listing->entries.items, found, sizeof(Entry), compare_names);
    }
    if (found > vm_settings.array_size) {
        found = vm_settings.array_size;
    }
    vm_charge(vm, FILE_TICKS + ENTRY_TICKS * (int64_t)found);
    Value columns = columns_of(vm, listing->entries.items, found);
    vm_finish_deferred(vm);
    return columns;
}
