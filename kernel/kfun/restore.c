/*
 * restore_object().
 *
 * The file is read whole, with a zero byte after it that no rule accepts, so the parser needs no
 * other test for the end. Open arrays and mappings wait on a stack of their own, which lets a value
 * be of any depth. A variable is set only when its value is complete, so after an error nothing
 * reaches a half-filled array.
 */
#include "kernel/kfun/file.h"
#include "kernel/kfun/save_format.h"
#include "kernel/server.h"
#include "kernel/task.h"
#include "vm/array.h"
#include "vm/convert.h"
#include "vm/kfun.h"
#include "vm/mapping.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* An array or mapping whose closing bracket is still to come. */
typedef struct Open {
    Handle *handle;
    size_t count; /* of its items; a pair is two */
    size_t done;
    Value key;
    bool has_duplicate;
} Open;

typedef struct Restorer {
    Vm *vm;
    const char *path;
    char *text;
    char *next;
    const char *end;
    size_t line;
    VECTOR(Open) open;
    VECTOR(Value) numbered;
    const SavedVariable *variables;
    size_t variable_count;
    size_t latest; /* the variable that was found last */
} Restorer;

static void free_restorer(void *data)
{
    Restorer *restorer = data;
    free(restorer->text);
    VECTOR_FREE(restorer->open);
    VECTOR_FREE(restorer->numbered);
    free(restorer);
}

static _Noreturn void fail(const Restorer *restorer, const char *problem)
{
    vm_error(restorer->vm, "Format error in \"%s\", line %zu: %s", restorer->path, restorer->line,
             problem);
}

static bool accept(Restorer *restorer, const char *word)
{
    size_t length = strlen(word);
    bool found = strncmp(restorer->next, word, length) == 0;
    restorer->next += found ? length : 0;
    return found;
}

static void expect(Restorer *restorer, const char *word, const char *problem)
{
    if (!accept(restorer, word)) {
        fail(restorer, problem);
    }
}

static size_t skip_digits(Restorer *restorer)
{
    const char *start = restorer->next;
    while (isdigit((unsigned char)*restorer->next)) {
        restorer->next++;
    }
    return (size_t)(restorer->next - start);
}

static void expect_digits(Restorer *restorer)
{
    if (skip_digits(restorer) == 0) {
        fail(restorer, "digit expected");
    }
}

static int64_t read_int(Restorer *restorer)
{
    const char *start = restorer->next;
    accept(restorer, "-");
    expect_digits(restorer);
    int64_t number;
    if (!convert_text_to_int(start, (size_t)(restorer->next - start), &number)) {
        fail(restorer, "digit expected");
    }
    return number;
}

static double read_float_bits(Restorer *restorer)
{
    const char *digits = restorer->next;
    size_t count = strspn(digits, "0123456789abcdefABCDEF");
    if (count < SAVE_SHORT_DIGITS) {
        fail(restorer, "hexadecimal digit expected");
    }
    count = count < SAVE_LONG_DIGITS ? SAVE_SHORT_DIGITS : SAVE_LONG_DIGITS;
    restorer->next += count;
    return save_float_from_digits(digits, count);
}

static Value read_number(Restorer *restorer)
{
    char *start = restorer->next;
    accept(restorer, "-");
    expect_digits(restorer);
    const char *integer_end = restorer->next;
    if (accept(restorer, ".")) {
        skip_digits(restorer);
    }
    if (accept(restorer, "e") || accept(restorer, "E")) {
        restorer->next += *restorer->next == '+' || *restorer->next == '-';
        expect_digits(restorer);
    }
    if (accept(restorer, "=")) {
        return value_float(read_float_bits(restorer));
    }
    if (restorer->next == integer_end) {
        restorer->next = start;
        return value_int(read_int(restorer));
    }
    double real = strtod(start, NULL);
    if (isinf(real)) {
        fail(restorer, "float too large");
    }
    return value_float(real == 0.0 ? 0.0 : real);
}

/* The escapes are resolved in place, over text that has been read. */
static Value read_string(Restorer *restorer)
{
    static const char letters[] = SAVE_ESCAPE_LETTERS;
    char *start = restorer->next;
    char *from = start;
    char *to = start;
    for (; *from != '"'; from++) {
        bool escaped = *from == '\\';
        from += escaped;
        if (*from == '\n' || *from == '\0') {
            fail(restorer, "unterminated string");
        }
        const char *letter = escaped ? strchr(letters, *from) : NULL;
        *to++ = *(letter ? &SAVE_ESCAPED_BYTES[letter - letters] : from);
    }
    restorer->next = from + 1;
    return value_string(string_new(restorer->vm, start, (size_t)(to - start)));
}

static Value read_reference(Restorer *restorer, Tag tag, const char *problem)
{
    uint64_t number = (uint64_t)read_int(restorer);
    if (number >= restorer->numbered.count || restorer->numbered.items[number].tag != tag) {
        fail(restorer, problem);
    }
    return restorer->numbered.items[number];
}

static Value read_leaf(Restorer *restorer)
{
    switch (*restorer->next) {
    case '"':
        restorer->next++;
        return read_string(restorer);
    case 'n':
        expect(restorer, "nil", "nil expected");
        return value_nil();
    case '#':
        restorer->next++;
        return read_reference(restorer, TAG_ARRAY, "bad array reference");
    case '@':
        restorer->next++;
        return read_reference(restorer, TAG_MAPPING, "bad mapping reference");
    default:
        return read_number(restorer);
    }
}

static void read_opening(Restorer *restorer)
{
    bool is_array = accept(restorer, "({");
    if (!is_array) {
        expect(restorer, "([", "'([' expected");
    }
    uint64_t size = (uint64_t)read_int(restorer);
    expect(restorer, "|", "'|' expected");
    if (size > vm_settings.array_size) {
        vm_error(restorer->vm, "%s too large", is_array ? "Array" : "Mapping");
    }
    Handle *handle = is_array ? array_alloc(restorer->vm, size) : mapping_new(restorer->vm, size);
    *VECTOR_ADD(restorer->numbered) = value_handle(handle);
    *VECTOR_ADD(restorer->open) = (Open){.handle = handle, .count = is_array ? size : 2 * size};
}

static Value read_closing(Restorer *restorer)
{
    const Open *open = &restorer->open.items[--restorer->open.count];
    if (open->handle->tag == TAG_ARRAY) {
        expect(restorer, "})", "'})' expected");
    } else {
        expect(restorer, "])", "'])' expected");
    }
    if (open->has_duplicate) {
        vm_error(restorer->vm, "Identical indices in mapping");
    }
    return value_handle(open->handle);
}

/* Puts a complete value into the innermost open array or mapping, and reads what must follow it. */
static void add_item(Restorer *restorer, Value item)
{
    Open *open = &VECTOR_LAST(restorer->open);
    size_t index = open->done++;
    if (open->handle->tag == TAG_ARRAY) {
        open->handle->items[index] = item;
    } else if (index % 2 == 0) {
        open->key = item;
        expect(restorer, ":", "':' expected");
        return;
    } else if (!value_is_nil(item)) {
        uint32_t size = mapping_size(restorer->vm, open->handle);
        mapping_set(restorer->vm, open->handle, open->key, item);
        open->has_duplicate |= mapping_size(restorer->vm, open->handle) == size;
    }
    expect(restorer, ",", "',' expected");
}

static Value read_value(Restorer *restorer)
{
    for (;;) {
        Value value;
        const Open *open = restorer->open.count > 0 ? &VECTOR_LAST(restorer->open) : NULL;
        if (open && open->done == open->count) {
            value = read_closing(restorer);
        } else if (*restorer->next == '(') {
            read_opening(restorer);
            continue;
        } else {
            value = read_leaf(restorer);
        }
        if (restorer->open.count == 0) {
            return value;
        }
        add_item(restorer, value);
    }
}

/*
 * For the marks that a text editor leaves. DGD refuses them, with an error whose words mudlibs can
 * see and which does not name the cause, so the cause goes to the operator.
 */
static void tolerate(const Restorer *restorer, const char *cause, const char *problem)
{
    if (!server_config->lenient_restore) {
        server_log(
            "save file \"%s\": line %zu %s; \"lenient_restore = 1;\" in the config takes that",
            restorer->path, restorer->line, cause);
        fail(restorer, problem);
    }
}

static void read_line_end(Restorer *restorer)
{
    const char *problem = "'\\n' expected";
    if (accept(restorer, "\r\n")) {
        tolerate(restorer, "ends in CR LF", problem);
    } else if (restorer->next == restorer->end) {
        tolerate(restorer, "has no newline", problem);
    } else {
        expect(restorer, "\n", problem);
    }
}

static void skip_line(Restorer *restorer)
{
    restorer->next = strchrnul(restorer->next, '\n');
    read_line_end(restorer);
}

/* The search goes on from the last find, since a file mostly has the order of the program. */
static const SavedVariable *read_name(Restorer *restorer)
{
    const char *name = restorer->next;
    if (!isalpha((unsigned char)*name) && *name != '_') {
        fail(restorer, "alphanumeric expected");
    }
    while (isalnum((unsigned char)*restorer->next) || *restorer->next == '_') {
        restorer->next++;
    }
    size_t length = (size_t)(restorer->next - name);
    expect(restorer, " ", "' ' expected");

    for (size_t i = 0; i < restorer->variable_count; i++) {
        size_t index = (restorer->latest + i) % restorer->variable_count;
        const String *declared = restorer->variables[index].declaration->name;
        if (declared->length == length && memcmp(declared->text, name, length) == 0) {
            restorer->latest = index;
            return &restorer->variables[index];
        }
    }
    return NULL;
}

static bool suits(Type type, Value value)
{
    unsigned tags = 1U << value.tag | (value_is_nil(value) ? 1U << TAG_NIL : 0);
    return vm_settings.typechecking == 0 || (type_tags(type) & tags) != 0;
}

static void read_line(Restorer *restorer)
{
    const char *ink = restorer->next + strspn(restorer->next, " \t\r");
    if (*ink == '\n' || ink == restorer->end) {
        tolerate(restorer, "is blank", "alphanumeric expected");
        skip_line(restorer);
        return;
    }
    const SavedVariable *variable = *restorer->next == '#' ? NULL : read_name(restorer);
    if (!variable) {
        skip_line(restorer);
        return;
    }
    Value value = read_value(restorer);
    if (!suits(variable->declaration->type, value)) {
        fail(restorer, "value has wrong type");
    }
    vm_set_variable(restorer->vm, vm_self(restorer->vm), variable->index, value);
    read_line_end(restorer);
}

static void reset_variables(const Restorer *restorer)
{
    Vm *vm = restorer->vm;
    for (size_t i = 0; i < restorer->variable_count; i++) {
        const SavedVariable *variable = &restorer->variables[i];
        Value value = vm_variables(vm, vm_self(vm))[variable->index];
        if (!value_is_object(value_live(vm, value))) {
            vm_set_variable(vm, vm_self(vm), variable->index,
                            type_default(variable->declaration->type));
        }
    }
}

/*
 * NULL if there is no such regular file. A file that is there and cannot be read is an error:
 * given 0, a mudlib would start afresh and save over it.
 */
static char *read_save_file(Vm *vm, const char *path, size_t *length)
{
    char *text = path_read(path, vm_settings.task_memory, length);
    if (!text && errno == EFBIG) {
        vm_error(vm, "Save file \"%s\" is larger than task_memory", path);
    }
    if (!text && (errno == EIO || errno == ENOMEM || errno == EMFILE || errno == ENFILE)) {
        vm_error(vm, "Cannot read \"%s\": %s", path, strerror(errno));
    }
    return text;
}

KFUN(restore_object, "int restore_object(string file)",
     "Resets the variables that `save_object` would save, then sets them from a file. Gives 1, or "
     "0 without a change if there is no such file.\n\n"
     "    restore_object(\"/absent\") => 0\n"
     "    write_file(\"/damaged\", \"1\\n\");\n"
     "    restore_object(\"/damaged\") => error \"Format error in \\\"/damaged\\\", line 1: "
     "alphanumeric expected\"\n")
{
    char path[PATH_SIZE];
    file_path_argument(vm, "restore_object", args, 1, path);
    task_read_resource(vm, &resource_files);
    vm_charge(vm, 2 * (int64_t)FILE_TICKS);
    size_t length;
    char *text = read_save_file(vm, path, &length);
    if (!text) {
        return value_int(0);
    }

    Restorer *restorer = memory_alloc(sizeof *restorer);
    *restorer =
        (Restorer){.vm = vm, .path = path, .text = text, .next = text, .end = text + length};
    vm_defer(vm, free_restorer, restorer);
    restorer->variables = save_variables(vm, &restorer->variable_count);
    reset_variables(restorer);
    accept(restorer, BYTE_ORDER_MARK);
    while (restorer->next < restorer->end) {
        restorer->line++;
        read_line(restorer);
    }
    vm_finish_deferred(vm);
    return value_int(1);
}
