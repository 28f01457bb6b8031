/*
 * save_object().
 *
 * The whole text is made in memory before the task becomes irrevocable, so an error or a conflict
 * on the way leaves the old file as it was. Open arrays and mappings wait on a stack of their own,
 * which lets a value be of any depth, and each is written once, which ends any cycle.
 */
#include "kernel/kfun/file.h"
#include "kernel/kfun/save_format.h"
#include "kernel/task.h"
#include "vm/array.h"
#include "vm/convert.h"
#include "vm/kfun.h"
#include "vm/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_TABLE_SIZE = 64,
    TEMPORARY_NAMES = 0x10000,
};

/* An array or mapping whose closing bracket is still to come. A mapping's items alternate. */
typedef struct Open {
    const Value *items;
    uint32_t count;
    uint32_t done;
    bool is_mapping;
} Open;

typedef struct Numbered {
    const Handle *handle;
    size_t number;
} Numbered;

typedef struct Saver {
    Vm *vm;
    const char *path;
    Buffer text;
    VECTOR(Open) open;
    Numbered *table; /* open addressing, at most half full */
    size_t table_size;
    size_t numbered;
} Saver;

static void free_saver(void *data)
{
    Saver *saver = data;
    VECTOR_FREE(saver->text);
    VECTOR_FREE(saver->open);
    free(saver->table);
    free(saver);
}

static Numbered *find_slot(const Saver *saver, const Handle *handle)
{
    size_t slot = value_hash(value_handle((Handle *)handle)) & (saver->table_size - 1);
    while (saver->table[slot].handle && saver->table[slot].handle != handle) {
        slot = (slot + 1) & (saver->table_size - 1);
    }
    return &saver->table[slot];
}

static void grow_table(Saver *saver)
{
    Numbered *old = saver->table;
    size_t old_size = saver->table_size;
    saver->table_size = old_size ? 2 * old_size : FIRST_TABLE_SIZE;
    saver->table = memory_zeroed(saver->table_size, sizeof *old);
    for (size_t i = 0; i < old_size; i++) {
        if (old[i].handle) {
            *find_slot(saver, old[i].handle) = old[i];
        }
    }
    free(old);
}

static void put_text(Saver *saver, const char *text)
{
    buffer_append(&saver->text, text, strlen(text));
}

static void put_int(Saver *saver, int64_t number)
{
    char digits[NUMBER_TEXT_SIZE];
    buffer_append(&saver->text, digits, convert_int_to_text(number, digits));
}

static void put_float(Saver *saver, double real)
{
    char digits[NUMBER_TEXT_SIZE];
    if (isfinite(real)) {
        buffer_append(&saver->text, digits, convert_float_to_text(real, digits));
    } else {
        put_text(saver, "0.0");
    }
    put_text(saver, "=");
    save_float_to_digits(&saver->text, real);
}

static void put_string(Saver *saver, const String *string)
{
    VECTOR_RESERVE(saver->text, 2 * (size_t)string->length + 2);
    char *next = saver->text.items + saver->text.count;
    *next++ = '"';
    for (uint32_t i = 0; i < string->length; i++) {
        char byte = string->text[i];
        if ((unsigned char)byte <= '\r' || byte == '"' || byte == '\\') {
            static const char escaped[] = SAVE_ESCAPED_BYTES;
            const char *found = memchr(escaped, byte, SAVE_ESCAPE_COUNT);
            if (found) {
                *next++ = '\\';
                byte = SAVE_ESCAPE_LETTERS[found - escaped];
            }
        }
        *next++ = byte;
    }
    *next++ = '"';
    saver->text.count = (size_t)(next - saver->text.items);
}

/* The keys and values in turn, without the pairs that have an object on either side. */
static Open open_mapping(Vm *vm, Handle *mapping)
{
    uint32_t count;
    Pair *pairs = mapping_sorted(vm, mapping, &count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!value_is_object(pairs[i].key) && !value_is_object(pairs[i].value)) {
            pairs[kept++] = pairs[i];
        }
    }
    return (Open){.items = (const Value *)pairs, .count = 2 * kept, .is_mapping = true};
}

/* Writes a reference, or else the opening bracket and the size. */
static void put_handle(Saver *saver, Handle *handle)
{
    bool is_mapping = handle->tag == TAG_MAPPING;
    if (2 * saver->numbered >= saver->table_size) {
        grow_table(saver);
    }
    Numbered *slot = find_slot(saver, handle);
    if (slot->handle) {
        put_text(saver, is_mapping ? "@" : "#");
        put_int(saver, (int64_t)slot->number);
        return;
    }
    *slot = (Numbered){handle, saver->numbered++};

    Open open = is_mapping ? open_mapping(saver->vm, handle)
                           : (Open){.items = array_items(saver->vm, handle), .count = handle->size};
    *VECTOR_ADD(saver->open) = open;
    put_text(saver, is_mapping ? "([" : "({");
    put_int(saver, is_mapping ? open.count / 2 : open.count);
    put_text(saver, "|");
}

static void put_item(Saver *saver, Value item)
{
    Value value = value_is_object(item) ? value_nil() : item;
    switch (value.tag) {
    case TAG_NIL:
        put_text(saver, "nil");
        break;
    case TAG_INT:
        put_int(saver, value.integer);
        break;
    case TAG_FLOAT:
        put_float(saver, value.real);
        break;
    case TAG_STRING:
        put_string(saver, value.string);
        break;
    default:
        put_handle(saver, value.handle);
    }
    if (saver->text.count > vm_settings.task_memory) {
        vm_error(saver->vm, "Save file \"%s\" would be larger than task_memory", saver->path);
    }
}

static void put_value(Saver *saver, Value value)
{
    put_item(saver, value);
    while (saver->open.count > 0) {
        Open *open = &VECTOR_LAST(saver->open);
        if (open->done > 0) {
            put_text(saver, open->is_mapping && open->done % 2 == 1 ? ":" : ",");
        }
        if (open->done < open->count) {
            put_item(saver, open->items[open->done++]);
        } else {
            put_text(saver, open->is_mapping ? "])" : "})");
            saver->open.count--;
        }
    }
}

static void put_variables(Saver *saver)
{
    Vm *vm = saver->vm;
    size_t count;
    const SavedVariable *saved = save_variables(vm, &count);
    for (size_t i = 0; i < count; i++) {
        Value value = vm_variables(vm, vm_self(vm))[saved[i].index];
        if (!value_is_object(value) && value_truth(vm, value)) {
            put_text(saver, saved[i].declaration->name->text);
            put_text(saver, " ");
            put_value(saver, value);
            put_text(saver, "\n");
        }
    }
}

/* Creates a file beside `path`, under a name that no file has. */
static int create_temporary(Vm *vm, const char *path, char temporary[static PATH_SIZE])
{
    int folder = (int)(strrchr(path, '/') - path);
    int file = -1;
    for (int number = 0; file < 0 && number < TEMPORARY_NAMES; number++) {
        if (snprintf(temporary, PATH_SIZE, "%.*s/_tmp%04x", folder, path, number) >= PATH_SIZE) {
            break;
        }
        file = path_open(temporary, O_WRONLY | O_CREAT | O_EXCL, NULL);
        if (file < 0 && errno != EEXIST) {
            break;
        }
    }
    if (file < 0) {
        vm_error(vm, "Cannot create temporary save file \"%s\"", temporary);
    }
    return file;
}

static void replace_file(Vm *vm, const char *path, const Buffer *text)
{
    char temporary[PATH_SIZE];
    int file = create_temporary(vm, path, temporary);
    int fault = path_write_at(file, text->items, text->count, 0) ? 0 : errno;
    if (close(file) != 0 && fault == 0) {
        fault = errno;
    }
    bool renamed = fault == 0 && path_rename(temporary, path, true);
    if (!renamed) {
        path_remove(temporary);
    }
    if (fault != 0) {
        vm_error(vm, "Cannot write to temporary save file \"%s\": %s", temporary, strerror(fault));
    }
    if (!renamed) {
        vm_error(vm, "Cannot rename temporary save file to \"%s\"", path[1] ? path : "/.");
    }
}

KFUN(save_object, "void save_object(string file)",
     "Writes this object's variables to a file, which is replaced whole or not at all. Static and "
     "private variables, objects, nil, 0 and 0.0 are left out.\n\n"
     "    save_object(\"/saved\");\n"
     "    get_dir(\"/saved\")[0] => ({ \"saved\" })\n")
{
    char path[PATH_SIZE];
    file_path_argument(vm, "save_object", args, 1, path);
    file_refuse_atomic(vm, "save_object");
    vm_charge(vm, 2 * (int64_t)FILE_TICKS);

    Saver *saver = memory_zeroed(1, sizeof *saver);
    saver->vm = vm;
    saver->path = path;
    vm_defer(vm, free_saver, saver);
    put_variables(saver);
    task_change_resource(vm, &resource_files);
    replace_file(vm, path, &saver->text);
    vm_finish_deferred(vm);
    return value_nil();
}
