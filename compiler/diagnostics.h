/* Reporting compile errors, and finding out what a name that is not declared was meant to be. */
#ifndef COMPILER_DIAGNOSTICS_H
#define COMPILER_DIAGNOSTICS_H

#include "compiler/compilation.h"

void compile_error(Compilation *c, SourcePosition position, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* An error after which the rest of the source is ignored. */
void compile_fatal(Compilation *c, SourcePosition position, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Each name is reported once. */
void report_unknown_variable(Compilation *c, SourcePosition position, Name *name);
void report_unknown_function(Compilation *c, SourcePosition position, Name *name);
void report_unknown_inherit(Compilation *c, SourcePosition position, Name *name);

/* Reports a foreach loop, which would otherwise be taken for a call with undeclared arguments. */
void report_foreach(Compilation *c, SourcePosition position, Name *name);

/* "line 12", or "/file.h:12" if the error at `from` lies in another file. */
const char *position_text(Compilation *c, SourcePosition position, SourcePosition from);

/* Text that lasts as long as the compilation. */
const char *format_text(Compilation *c, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
