/* Measuring, splitting and joining strings. */
#include "vm/array.h"
#include "vm/cost.h"
#include "vm/kfun.h"

enum {
    TICKS_PER_FIELD = 2,
    FIELDS_ON_STACK = 128,
};

KFUN(strlen, "int strlen(string text)",
     "The number of bytes in `text`. A UTF-8 character may take several.\n\n"
     "    strlen(\"hello\") => 5\n"
     "    strlen(\"a\\0b\") => 3\n")
{
    return value_int(args[0].string->length);
}

static Handle *split_bytes(Vm *vm, const String *text)
{
    Handle *fields = array_alloc(vm, text->length);
    for (uint32_t i = 0; i < text->length; i++) {
        fields->items[i] = value_string(string_slice(vm, text, i, 1));
    }
    return fields;
}

/* Where the field that begins at `start` ends: at the next separator, or with the text. */
static size_t field_end(const String *text, size_t start, const String *separator)
{
    const char *rest = text->text + start;
    size_t length = text->length - start;
    const char *found = separator->length == 1
                            ? memchr(rest, separator->text[0], length)
                            : memmem(rest, length, separator->text, separator->length);
    return found != NULL ? (size_t)(found - text->text) : text->length;
}

/* The array's size must be known first. The ends found while counting save most second searches. */
static Handle *split(Vm *vm, const String *text, const String *separator)
{
    bool leads = text->length >= separator->length &&
                 memcmp(text->text, separator->text, separator->length) == 0;
    size_t first = leads ? separator->length : 0;

    uint32_t ends[FIELDS_ON_STACK];
    size_t count = 0;
    size_t start = first;
    do {
        size_t end = field_end(text, start, separator);
        if (count < FIELDS_ON_STACK) {
            ends[count] = (uint32_t)end;
        }
        count++;
        start = end + separator->length;
    } while (start < text->length && count <= vm_settings.array_size);

    Handle *fields = array_alloc(vm, count);
    start = first;
    for (size_t i = 0; i < count; i++) {
        size_t end = i < FIELDS_ON_STACK ? ends[i] : field_end(text, start, separator);
        fields->items[i] = value_string(string_slice(vm, text, start, end - start));
        start = end + separator->length;
    }
    return fields;
}

KFUN(explode, "string *explode(string text, string separator)",
     "Splits `text` at each `separator`, after dropping one at its start and one at its end. "
     "The empty separator splits it into bytes.\n\n"
     "    explode(\"a b c\", \" \") => ({ \"a\", \"b\", \"c\" })\n"
     "    explode(\"/usr//lib/\", \"/\") => ({ \"usr\", \"\", \"lib\" })\n"
     "    explode(\"abc\", \"\") => ({ \"a\", \"b\", \"c\" })\n"
     "    explode(\"\", \",\") => ({ })\n")
{
    const String *text = args[0].string;
    const String *separator = args[1].string;
    cost_bytes(vm, text->length);
    Handle *fields = text->length == 0 || separator->length == 0 ? split_bytes(vm, text)
                                                                 : split(vm, text, separator);
    vm_charge(vm, (int64_t)fields->size * TICKS_PER_FIELD);
    return value_handle(fields);
}

static char *put(char *out, const String *string)
{
    return mempcpy(out, string->text, string->length);
}

KFUN(implode, "string implode(string *parts, string separator)",
     "Joins `parts`, which must all be strings, with `separator` between them.\n\n"
     "    implode(({ \"a\", \"b\" }), \", \") => \"a, b\"\n"
     "    implode(({ }), \", \") => \"\"\n")
{
    uint32_t size = args[0].handle->size;
    const Value *parts = array_items(vm, args[0].handle);
    const String *separator = args[1].string;
    if (size == 0) {
        return value_string(INTERNED(""));
    }
    vm_charge(vm, size);

    size_t length = (size_t)(size - 1) * separator->length;
    for (uint32_t i = 0; i < size; i++) {
        if (parts[i].tag != TAG_STRING) {
            kfun_bad_argument(vm, "implode", 1);
        }
        length += parts[i].string->length;
    }

    String *joined = string_alloc(vm, length);
    cost_bytes(vm, length);
    char *out = put(joined->text, parts[0].string);
    for (uint32_t i = 1; i < size; i++) {
        if (separator->length == 1) {
            *out++ = separator->text[0];
        } else if (separator->length != 0) {
            out = put(out, separator);
        }
        out = put(out, parts[i].string);
    }
    return value_string(joined);
}
