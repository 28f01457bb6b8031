/* The server's own messages. */
#include "kernel/server.h"

#include <stdio.h>

void server_log(const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    Buffer line = {0};
    buffer_printf(&line, "hydra: ");
    VECTOR_EACH (byte, text) {
        unsigned char c = (unsigned char)*byte;
        if (c < ' ' || c == '\x7f') {
            buffer_printf(&line, "\\x%02x", c);
        } else {
            *VECTOR_ADD(line) = *byte;
        }
    }
    *VECTOR_ADD(line) = '\n';
    fwrite(line.items, 1, line.count, stderr);
    VECTOR_FREE(line);
    VECTOR_FREE(text);
}
