/*
 * Splits a configuration file into tokens. A line ends with LF, CR LF or CR. Of the preprocessor
 * there is only `#define NAME VALUE`, for one number or string.
 *
 * What is no token becomes a CONFIG_FAULT, which covers enough text that reading can go on.
 */
#include "config/scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *line_end(const char *text)
{
    return text + strcspn(text, "\r\n");
}

static const char *word_end(const char *text)
{
    while (isalnum((unsigned char)*text) || *text == '_') {
        text++;
    }
    return text;
}

static void move_to(ConfigScanner *scanner, const char *end)
{
    for (const char *c = scanner->next; c < end; c++) {
        scanner->line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    }
    scanner->next = end;
}

/* Stops at a comment that is never closed. */
static void skip_blanks(ConfigScanner *scanner)
{
    for (;;) {
        const char *text = scanner->next;
        const char *closing = starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
        if (closing != NULL) {
            move_to(scanner, closing + 2);
        } else if (isspace((unsigned char)*text)) {
            move_to(scanner, text + 1);
        } else if (starts_with(text, "//")) {
            move_to(scanner, line_end(text));
        } else if (starts_with(text, BYTE_ORDER_MARK)) {
            move_to(scanner, text + strlen(BYTE_ORDER_MARK));
        } else if (starts_with(text, NO_BREAK_SPACE)) {
            move_to(scanner, text + strlen(NO_BREAK_SPACE));
        } else {
            return;
        }
    }
}

static ConfigToken take(ConfigScanner *scanner, ConfigTokenKind kind, const char *end)
{
    ConfigToken token = {.kind = kind,
                         .line = scanner->line,
                         .text = scanner->next,
                         .length = (size_t)(end - scanner->next)};
    move_to(scanner, end);
    return token;
}

static ConfigToken take_fault(ConfigScanner *scanner, const char *end, const char *fault)
{
    ConfigToken token = take(scanner, CONFIG_FAULT, end);
    token.fault = fault;
    return token;
}

static ConfigToken scan_number(ConfigScanner *scanner)
{
    char *end = NULL;
    int64_t number = strtoll(scanner->next, &end, 0);
    if (word_end(end) != end || *end == '.') {
        return take_fault(scanner, word_end(end + 1),
                          "a number must be whole, without a unit or separators");
    }
    ConfigToken token = take(scanner, CONFIG_NUMBER, end);
    token.number = number;
    return token;
}

static ConfigToken scan_string(ConfigScanner *scanner)
{
    const char *c = scanner->next + 1;
    for (; *c != '"'; c++) {
        c += *c == '\\';
        if (*c == '\0' || *c == '\r' || *c == '\n') {
            return take_fault(scanner, c, "the string has no closing quote on its line");
        }
    }
    return take(scanner, CONFIG_STRING, c + 1);
}

static ConfigToken scan_plain(ConfigScanner *scanner)
{
    skip_blanks(scanner);
    const char *text = scanner->next;
    unsigned char first = (unsigned char)*text;
    if (first == '\0') {
        return take(scanner, CONFIG_END, text);
    }
    if (isdigit(first) || (first == '-' && isdigit((unsigned char)text[1]))) {
        return scan_number(scanner);
    }
    if (isalpha(first) || first == '_') {
        return take(scanner, CONFIG_NAME, word_end(text));
    }
    if (first == '"') {
        return scan_string(scanner);
    }
    if (starts_with(text, "/*")) {
        return take_fault(scanner, text + strlen(text), "the comment is never closed with */");
    }
    if (first == '\'' || starts_with(text, "“") || starts_with(text, "‘")) {
        return take_fault(scanner, text + 1, "a string stands between plain double quotes (\")");
    }
    if (!isgraph(first)) {
        return take_fault(scanner, text + 1,
                          "only strings and comments may hold characters other than plain ASCII");
    }
    return take(scanner, CONFIG_SYMBOL, text + 1);
}

static ConfigToken expand(const ConfigScanner *scanner, ConfigToken token)
{
    for (size_t i = scanner->macro_count; token.kind == CONFIG_NAME && i-- > 0;) {
        const ConfigMacro *macro = &scanner->macros[i];
        if (macro->name.length == token.length &&
            memcmp(macro->name.text, token.text, token.length) == 0) {
            ConfigToken value = macro->value;
            value.line = token.line;
            return value;
        }
    }
    return token;
}

/* After a #. Returns what is wrong, with the scanner where it was, or NULL. */
static const char *define_macro(ConfigScanner *scanner)
{
    ConfigScanner ahead = *scanner;
    ConfigToken directive = scan_plain(&ahead);
    if (directive.line != scanner->line || !config_token_is(&directive, "define")) {
        return "the only directive is #define, and a comment starts with // or /*";
    }
    ConfigToken name = scan_plain(&ahead);
    ConfigToken value = expand(&ahead, scan_plain(&ahead));
    skip_blanks(&ahead);
    if (name.kind != CONFIG_NAME || (value.kind != CONFIG_NUMBER && value.kind != CONFIG_STRING) ||
        value.line != scanner->line || (ahead.line == scanner->line && *ahead.next != '\0')) {
        return "#define takes a name and one number or string";
    }
    if (ahead.macro_count == CONFIG_MAX_MACROS) {
        return "there are too many macros";
    }
    ahead.macros[ahead.macro_count++] = (ConfigMacro){name, value};
    *scanner = ahead;
    return NULL;
}

ConfigScanner config_scanner(const char *text, ConfigMacro *macros)
{
    return (ConfigScanner){.next = text, .line = 1, .macros = macros};
}

ConfigToken config_scan(ConfigScanner *scanner)
{
    for (;;) {
        ConfigToken token = scan_plain(scanner);
        if (!config_token_is(&token, "#")) {
            return expand(scanner, token);
        }
        const char *fault = define_macro(scanner);
        if (fault != NULL) {
            return take_fault(scanner, line_end(scanner->next), fault);
        }
    }
}

/* Reads up to three digits, of which there is at least one. */
static char escaped_number(const char **text, const char *digits, int base)
{
    char number[4] = {0};
    for (size_t i = 0; i < 3 && strchr(digits, **text) != NULL; i++) {
        number[i] = *(*text)++;
    }
    return (char)strtol(number, NULL, base);
}

/* After a backslash. */
static char escaped(const char **text)
{
    static const char letters[] = "abtnvfr";
    if (**text >= '0' && **text <= '7') {
        return escaped_number(text, "01234567", 8);
    }
    char c = *(*text)++;
    if (c == 'x' && isxdigit((unsigned char)**text)) {
        return escaped_number(text, "0123456789abcdefABCDEF", 16);
    }
    const char *letter = strchr(letters, c);
    return (char)(letter != NULL ? '\a' + (letter - letters) : c);
}

size_t config_unquote(const ConfigToken *token, char *bytes)
{
    size_t count = 0;
    for (const char *text = token->text + 1; *text != '"';) {
        char c = *text++;
        bytes[count++] = (char)(c == '\\' ? escaped(&text) : c);
    }
    bytes[count] = '\0';
    return count;
}

bool config_token_is(const ConfigToken *token, const char *text)
{
    return token->kind != CONFIG_FAULT && token->length == strlen(text) &&
           memcmp(token->text, text, token->length) == 0;
}
