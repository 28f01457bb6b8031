/* Numbers to and from text, as LPC writes and reads them at run time and in constants. */
#ifndef VM_CONVERT_H
#define VM_CONVERT_H

#include "vm/memory.h"

enum {
    NUMBER_TEXT_SIZE = 32
};

static inline bool convert_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Both return the length. The text has no NUL after it. */
size_t convert_int_to_text(int64_t number, char text[NUMBER_TEXT_SIZE]);
size_t convert_float_to_text(double number, char text[NUMBER_TEXT_SIZE]);

/* The same in two steps, for a caller that makes just the room that is needed. */
size_t convert_int_length(int64_t number);
void convert_write_int(int64_t number, char *text, size_t length);

/* Read the number that the text begins with. They return its length: 0 if none, or out of range. */
size_t convert_scan_int(const char *text, size_t length, int64_t *number);
size_t convert_scan_float(const char *text, size_t length, double *number);

/* The casts: false if the whole text is not such a number, or the number is out of range. */
bool convert_text_to_int(const char *text, size_t length, int64_t *number);
bool convert_text_to_float(const char *text, size_t length, double *number);
bool convert_float_to_int(double real, int64_t *number);

#endif
