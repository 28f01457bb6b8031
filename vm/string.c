/*
 * Strings in the nursery. A slice shares the text that it is cut from, and an append writes after
 * the text of its left side if nobody has yet, so neither copies what is already there.
 */
#include "vm/string.h"

#include "vm/convert.h"
#include "vm/cost.h"

#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    LEAST_SPARE = 24
};

static void check_length(Vm *vm, size_t length)
{
    if (UNLIKELY(length > vm_settings.string_size)) {
        vm_error(vm, "String too long");
    }
}

ALWAYS_INLINE String *make(Vm *vm, size_t length, size_t room)
{
    String *string = vm_scratch(vm, sizeof *string + room);
    string->space = SPACE_NURSERY;
    string->length = (uint32_t)length;
    atomic_init(&string->hash, 0);
    string->spare = 0;
    string->text = (char *)(string + 1);
    return string;
}

/* Most texts are a word or two, for which a call costs more than the copy. */
ALWAYS_INLINE void copy_text(char *to, const char *from, size_t length)
{
    if (length > 16) {
        memcpy(to, from, length);
    } else if (length >= 8) {
        memcpy(to, from, 8);
        memcpy(to + length - 8, from + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, from, 4);
        memcpy(to + length - 4, from + length - 4, 4);
    } else if (length != 0) {
        to[0] = from[0];
        to[length / 2] = from[length / 2];
        to[length - 1] = from[length - 1];
    }
}

String *string_alloc(Vm *vm, size_t length)
{
    check_length(vm, length);
    return make(vm, length, length);
}

String *string_new(Vm *vm, const char *text, size_t length)
{
    String *string = string_alloc(vm, length);
    copy_text(string->text, text, length);
    return string;
}

String *string_from_c(Vm *vm, const char *text)
{
    return string_new(vm, text, strlen(text));
}

String *string_vprintf(Vm *vm, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    String *string = make(vm, length, length + 1);
    vsnprintf(string->text, length + 1, format, arguments);
    return string;
}

String *string_printf(Vm *vm, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    String *string = string_vprintf(vm, format, arguments);
    va_end(arguments);
    check_length(vm, string->length);
    return string;
}

String *string_slice(Vm *vm, const String *string, size_t start, size_t length)
{
    String *slice = make(vm, length, 0);
    slice->text = string->text + start;
    return slice;
}

/* A string that starts with `left`. The caller sets the `length` bytes after that. */
ALWAYS_INLINE String *extend(Vm *vm, String *left, size_t length)
{
    size_t total = left->length + length;
    check_length(vm, total);
    String *string;
    if (left->spare >= length && length != 0) {
        string = make(vm, total, 0);
        string->text = left->text;
        string->spare = left->spare - (uint32_t)length;
        left->spare = 0;
        cost_bytes(vm, length);
    } else {
        size_t spare = left->length / 2 + LEAST_SPARE;
        string = make(vm, total, total + spare);
        string->spare = (uint32_t)spare;
        copy_text(string->text, left->text, left->length);
        cost_bytes(vm, total);
    }
    return string;
}

ALWAYS_INLINE String *append(Vm *vm, String *left, const char *text, size_t length)
{
    String *string = extend(vm, left, length);
    copy_text(string->text + left->length, text, length);
    return string;
}

String *string_append(Vm *vm, String *left, const char *text, size_t length)
{
    return append(vm, left, text, length);
}

String *string_concat(Vm *vm, String *left, const String *right)
{
    return append(vm, left, right->text, right->length);
}

String *string_append_int(Vm *vm, String *left, int64_t number)
{
    String *string = extend(vm, left, convert_int_length(number));
    convert_write_int(number, string->text + left->length, string->length - left->length);
    return string;
}

const char *string_to_c(Vm *vm, const String *string)
{
    char *text = vm_scratch(vm, (size_t)string->length + 1);
    memcpy(text, string->text, string->length);
    text[string->length] = '\0';
    return text;
}

/* The seed moves with the address space, so a client cannot prepare keys that collide. */
uint32_t string_hash_bytes(const char *text, size_t length)
{
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(text, length, (uintptr_t)&vm_settings);
    return hash != 0 ? hash : 1;
}

int string_compare(const String *left, const String *right)
{
    uint32_t common = left->length < right->length ? left->length : right->length;
    int order = memcmp(left->text, right->text, common);
    return order != 0 ? order : (left->length > right->length) - (left->length < right->length);
}
