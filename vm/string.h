/* Strings. What makes one in the nursery raises "String too long" past the configured size. */
#ifndef VM_STRING_H
#define VM_STRING_H

#include "vm/value.h"

#include <stdatomic.h>

/* The caller fills in the text, and may lower the length, before anybody else sees it. */
String *string_alloc(Vm *vm, size_t length);
String *string_new(Vm *vm, const char *text, size_t length);
String *string_from_c(Vm *vm, const char *text);
String *string_printf(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, of any length: for the text of an error. */
String *string_vprintf(Vm *vm, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A part of a string, in constant time. The range must lie within it. */
String *string_slice(Vm *vm, const String *string, size_t start, size_t length);

/*
 * A new string; appending to the result of an append takes time only for the new bytes. These
 * charge ticks for huge strings.
 */
String *string_append(Vm *vm, String *left, const char *text, size_t length);
String *string_concat(Vm *vm, String *left, const String *right);
String *string_append_int(Vm *vm, String *left, int64_t number);

/* A NUL-terminated copy in the nursery, valid until LPC code runs. */
const char *string_to_c(Vm *vm, const String *string);

/* The one lasting string with this text, NUL-terminated. Any thread may ask; it takes a lock. */
const String *string_intern(const char *text, size_t length);

/* The bytes that all of them take. */
size_t string_interned_size(void);

/* string_intern() for a literal, looked up once for each place that names it. */
#define INTERNED(literal)                                                             \
    __extension__({                                                                   \
        static const String *_Atomic cached_;                                         \
        const String *string_ = atomic_load_explicit(&cached_, memory_order_acquire); \
        if (UNLIKELY(string_ == NULL)) {                                              \
            string_ = string_intern("" literal, sizeof(literal) - 1);                 \
            atomic_store_explicit(&cached_, string_, memory_order_release);           \
        }                                                                             \
        string_;                                                                      \
    })

/* Never 0. */
uint32_t string_hash_bytes(const char *text, size_t length);

/* Threads that race to remember a hash store the same number. */
static inline uint32_t string_hash(const String *string)
{
    uint32_t hash = atomic_load_explicit(&string->hash, memory_order_relaxed);
    if (UNLIKELY(hash == 0)) {
        hash = string_hash_bytes(string->text, string->length);
        atomic_store_explicit(&((String *)string)->hash, hash, memory_order_relaxed);
    }
    return hash;
}

static inline bool string_equal(const String *left, const String *right)
{
    return left == right ||
           (left->length == right->length && memcmp(left->text, right->text, left->length) == 0);
}

/* Negative, zero or positive, comparing unsigned bytes. */
int string_compare(const String *left, const String *right);

/* The arguments for "%.*s". */
#define STRING_FORMAT(string) (int)(string)->length, (string)->text

#endif
