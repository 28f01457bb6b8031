/*
 * sscanf(). One pass runs over the format and the text together and never backs up, so a format is
 * checked only as far as the text matches it. The calling convention is described in vm/kfun.h.
 */
#include "vm/convert.h"
#include "vm/cost.h"
#include "vm/kfun.h"

enum {
    TICKS_PER_MATCH = 4
};

typedef struct Scan {
    Vm *vm;
    const String *text;
    const char *next, *end;          /* the unread text */
    const char *format, *format_end; /* the unread format */
} Scan;

typedef struct Conversion {
    char kind; /* s, d, f or c */
    bool assigns;
} Conversion;

static size_t unread(const Scan *scan)
{
    return (size_t)(scan->end - scan->next);
}

/* Whether a conversion starts at this place in the format, which is not its end. */
static bool starts_conversion(const Scan *scan, const char *at)
{
    return at[0] == '%' && (at + 1 == scan->format_end || at[1] != '%');
}

static COLD _Noreturn void bad_format(const Scan *scan)
{
    vm_error(scan->vm, "Bad sscanf format string");
}

/* The conversion that the unread format starts with. */
ALWAYS_INLINE Conversion peek_conversion(const Scan *scan)
{
    const char *at = scan->format + 1;
    bool skips = at != scan->format_end && *at == '*';
    at += skips;
    if (at == scan->format_end || (*at != 's' && *at != 'd' && *at != 'f' && *at != 'c')) {
        bad_format(scan);
    }
    return (Conversion){.kind = *at, .assigns = !skips};
}

/* Reads the format up to its next conversion or its end, if the text goes on in the same way. */
static bool match_literal(Scan *scan)
{
    while (scan->format != scan->format_end && !starts_conversion(scan, scan->format)) {
        if (scan->next == scan->end || *scan->next != *scan->format) {
            return false;
        }
        scan->next++;
        scan->format += *scan->format == '%' ? 2 : 1;
    }
    return true;
}

/* The text of a literal that has %% in it. */
static COLD const char *unescape(Vm *vm, const char *literal, size_t length)
{
    char *plain = vm_scratch(vm, length);
    for (size_t i = 0; i < length; i++) {
        plain[i] = *literal;
        literal += *literal == '%' ? 2 : 1;
    }
    return plain;
}

/* Reads the format's next literal, and the text through its first occurrence, which it returns. */
ALWAYS_INLINE const char *find_literal(Scan *scan)
{
    const char *literal = scan->format;
    size_t length = 0;
    for (; scan->format != scan->format_end && !starts_conversion(scan, scan->format); length++) {
        scan->format += *scan->format == '%' ? 2 : 1;
    }
    if (literal + length != scan->format) {
        literal = unescape(scan->vm, literal, length);
    }
    const char *found = length == 1 ? memchr(scan->next, *literal, unread(scan))
                                    : memmem(scan->next, unread(scan), literal, length);
    if (found != NULL) {
        scan->next = found + length;
    }
    return found;
}

/* Reads the text up to its first number, which starts with its sign or point, and returns that. */
ALWAYS_INLINE const char *find_number(Scan *scan, char kind)
{
    const char *found = scan->next;
    while (found != scan->end && !convert_is_digit(*found)) {
        found++;
    }
    if (found == scan->end) {
        return NULL;
    }
    if (kind == 'f' && found != scan->next && found[-1] == '.') {
        found--;
    }
    if (found != scan->next && found[-1] == '-') {
        found--;
    }
    scan->next = found;
    return found;
}

/* Where %s ends depends on what follows it in the format. NULL if that is not in the text. */
ALWAYS_INLINE const char *find_string_end(Scan *scan)
{
    if (scan->format == scan->format_end) {
        scan->next = scan->end;
        return scan->end;
    }
    if (!starts_conversion(scan, scan->format)) {
        return find_literal(scan);
    }
    char kind = peek_conversion(scan).kind;
    if (kind != 'd' && kind != 'f') {
        bad_format(scan);
    }
    return find_number(scan, kind);
}

ALWAYS_INLINE bool match_string(Scan *scan, bool assigns, Value *match)
{
    const char *start = scan->next;
    const char *end = find_string_end(scan);
    if (end != NULL && assigns) {
        *match = value_string(string_slice(scan->vm, scan->text, (size_t)(start - scan->text->text),
                                           (size_t)(end - start)));
    }
    return end != NULL;
}

ALWAYS_INLINE bool match_number(Scan *scan, char kind, Value *match)
{
    while (scan->next != scan->end && *scan->next == ' ') {
        scan->next++;
    }
    match->tag = kind == 'd' ? TAG_INT : TAG_FLOAT;
    size_t length = kind == 'd' ? convert_scan_int(scan->next, unread(scan), &match->integer)
                                : convert_scan_float(scan->next, unread(scan), &match->real);
    scan->next += length;
    return length != 0;
}

ALWAYS_INLINE bool match_conversion(Scan *scan, Conversion conversion, Value *match)
{
    switch (conversion.kind) {
    case 's':
        return match_string(scan, conversion.assigns, match);
    case 'c':
        if (scan->next == scan->end) {
            return false;
        }
        *match = value_int((uint8_t)*scan->next++);
        return true;
    default:
        return match_number(scan, conversion.kind, match);
    }
}

KFUN(sscanf, "int sscanf(string text, string format, mixed lvalues...)",
     "Matches `text` against `format`, assigns the matches to `lvalues` and returns their number. "
     "`%d` matches an int and `%f` a float, after any spaces; `%c` matches one byte, as an int; "
     "`%s` matches up to the first occurrence of the literal text or number that follows it. "
     "`%*d` and the like count without assigning, and `%%` is a percent sign.\n\n"
     "    sscanf(\"put 3 coins\", \"put %d %s\", a, b) => 2\n"
     "    ({ a, b }) => ({ 3, \"coins\" })\n"
     "    sscanf(\"/obj/sword#12\", \"%*s#%d\", a) => 2\n"
     "    sscanf(\"north\", \"%d\", a) => 0\n"
     "    sscanf(\"ab\", \"%s%s\", a, b) => error \"Bad sscanf format string\"\n",
     .version = 2, .checks_itself = true)
{
    for (int i = 0; i < 2; i++) {
        if (args[i].tag != TAG_STRING) {
            kfun_bad_argument(vm, "sscanf", i + 1);
        }
    }
    const String *text = args[0].string;
    const String *format = args[1].string;
    int64_t lvalues = args[2].integer;
    Scan scan = {vm,           text,
                 text->text,   text->text + text->length,
                 format->text, format->text + format->length};

    int64_t matches = 0;
    int64_t assigned = 0;
    bool missed = false; /* perhaps after searching all of the text */
    while (match_literal(&scan) && scan.format != scan.format_end) {
        Conversion conversion = peek_conversion(&scan);
        scan.format += conversion.assigns ? strlen("%s") : strlen("%*s");
        Value match = {0};
        missed = !match_conversion(&scan, conversion, &match);
        if (missed) {
            break;
        }
        if (conversion.assigns) {
            if (assigned == lvalues) {
                vm_error(vm, "Missing lvalue");
            }
            args[2 + assigned++] = match;
        }
        matches++;
    }

    size_t text_read = missed ? text->length : (size_t)(scan.next - text->text);
    cost_bytes(vm, text_read > format->length ? text_read : format->length);
    vm_charge(vm, matches * TICKS_PER_MATCH);
    args[1] = value_int(assigned);
    return value_int(matches);
}
