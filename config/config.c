/*
 * Reads a configuration: a series of `key = value;`, of which a later one replaces an earlier.
 *
 * A setting yields at most one fault, after which reading resumes at the next setting. So one run
 * names all that is wrong with a file, and nothing that only follows from an earlier fault.
 */
#include "config/config.h"

#include "config/keys.h"
#include "config/scanner.h"
#include "config/spelling.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_SIZE = 1 << 20,
    MAX_FAULTS = 100,
    MAX_ITEMS = 256,
    MAX_PORT = 65535,
    MAX_QUOTED = 60, /* bytes of a token in a message */
};

typedef struct Parser {
    const char *path;
    FILE *faults;
    int fault_count;
    ConfigScanner scanner;
    ConfigToken token;    /* the next to be used */
    int previous_line;    /* of the token before that */
    const ConfigKey *key; /* whose value is being read, or NULL */
    uint64_t mentioned;   /* a bit for each key that was met, even misspelt */
    Config *config;
} Parser;

static void *allocated(void *block)
{
    if (block == NULL) {
        perror("hydra");
        exit(EXIT_FAILURE);
    }
    return block;
}

/* Line 0 stands for the whole file. Returns false. */
__attribute__((format(printf, 3, 4))) static bool fault(Parser *parser, int line,
                                                        const char *format, ...)
{
    parser->fault_count++;
    fprintf(parser->faults, line > 0 ? "%s:%d: " : "%s: ", parser->path, line);
    if (parser->key != NULL) {
        fprintf(parser->faults, "%s: ", parser->key->name);
    }
    va_list arguments;
    va_start(arguments, format);
    vfprintf(parser->faults, format, arguments);
    va_end(arguments);
    fputc('\n', parser->faults);
    return false;
}

/* How much of a token a message shows. */
static int quoted(const ConfigToken *token)
{
    int length = 0;
    while (length < MAX_QUOTED && (size_t)length < token->length &&
           (unsigned char)token->text[length] >= ' ') {
        length++;
    }
    return length;
}

static void advance(Parser *parser)
{
    parser->previous_line = parser->token.line;
    parser->token = config_scan(&parser->scanner);
}

static bool accept(Parser *parser, const char *symbol)
{
    bool found = config_token_is(&parser->token, symbol);
    if (found) {
        advance(parser);
    }
    return found;
}

static bool at_setting(const Parser *parser)
{
    if (parser->token.kind != CONFIG_NAME) {
        return false;
    }
    ConfigScanner ahead = parser->scanner;
    ConfigToken after = config_scan(&ahead);
    return config_token_is(&after, "=");
}

/* Returns false. */
static bool expected(Parser *parser, const char *what)
{
    const ConfigToken *token = &parser->token;
    if (token->kind == CONFIG_FAULT) {
        fault(parser, token->line, "%s", token->fault);
    } else if (token->kind == CONFIG_END) {
        fault(parser, parser->previous_line, "expected %s before the end of the file", what);
    } else if (at_setting(parser)) {
        fault(parser, parser->previous_line, "expected %s before the next key", what);
    } else {
        fault(parser, token->line, "expected %s, found '%.*s'", what, quoted(token), token->text);
    }
    return false;
}

static bool parse_number(Parser *parser, int64_t minimum, int64_t maximum, int64_t *number)
{
    const ConfigToken *token = &parser->token;
    if (token->kind != CONFIG_NUMBER) {
        return expected(parser, "a number");
    }
    if (token->number < minimum || token->number > maximum) {
        return fault(parser, token->line, "%.*s is not between %" PRId64 " and %" PRId64,
                     quoted(token), token->text, minimum, maximum);
    }
    *number = token->number;
    advance(parser);
    return true;
}

/* `*text` is the caller's to free, after a fault too. */
static bool parse_string(Parser *parser, char **text)
{
    const ConfigToken *token = &parser->token;
    if (token->kind != CONFIG_STRING) {
        return expected(parser, "a string in double quotes");
    }
    *text = allocated(malloc(token->length));
    size_t length = config_unquote(token, *text);
    if (length != strlen(*text)) {
        return fault(parser, token->line, "the string holds a zero byte");
    }
    if (length == 0 && !parser->key->may_be_empty) {
        return fault(parser, token->line, "the string is empty");
    }
    advance(parser);
    return true;
}

/* Items between `({ })` or `([ ])`; the last may have a comma after it. */
static bool parse_list(Parser *parser, bool is_mapping, const char *example,
                       bool (*parse_item)(Parser *))
{
    const char *closing = is_mapping ? "]" : "}";
    if (!accept(parser, "(") || !accept(parser, is_mapping ? "[" : "{")) {
        return expected(parser, example);
    }
    for (int count = 0; !accept(parser, closing); count++) {
        if (count == MAX_ITEMS) {
            return fault(parser, parser->token.line, "more than %d items", MAX_ITEMS);
        }
        if (!parse_item(parser)) {
            return false;
        }
        if (!accept(parser, ",") && !config_token_is(&parser->token, closing)) {
            return expected(parser, is_mapping ? "',' or '])'" : "',' or '})'");
        }
    }
    return accept(parser, ")") || expected(parser, "')'");
}

static char **add_string(ConfigStrings *strings)
{
    strings->items = allocated(reallocarray(strings->items, strings->count + 2, sizeof(char *)));
    strings->items[strings->count] = strings->items[strings->count + 1] = NULL;
    return &strings->items[strings->count++];
}

static bool parse_string_item(Parser *parser)
{
    return parse_string(parser, add_string(config_field(parser->config, parser->key)));
}

static ConfigPort *add_port(Parser *parser)
{
    ConfigPorts *ports = config_field(parser->config, parser->key);
    ports->items = allocated(reallocarray(ports->items, ports->count + 1, sizeof(ConfigPort)));
    ports->items[ports->count] = (ConfigPort){0};
    return &ports->items[ports->count++];
}

static bool parse_port_number(Parser *parser, ConfigPort *port)
{
    int64_t number = 0;
    bool good = parse_number(parser, 1, MAX_PORT, &number);
    port->number = (int)number;
    return good;
}

static bool parse_port_item(Parser *parser)
{
    ConfigPort *port = add_port(parser);
    if (!parse_string(parser, &port->address)) {
        return false;
    }
    if (strcmp(port->address, "*") == 0) {
        free(port->address);
        port->address = NULL;
    }
    return accept(parser, ":") ? parse_port_number(parser, port)
                               : expected(parser, "':' and a port number");
}

static bool parse_ports(Parser *parser)
{
    if (parser->token.kind != CONFIG_NUMBER) {
        return parse_list(parser, true, "a port number or ([ \"address\" : port, ... ])",
                          parse_port_item);
    }
    ConfigPort *port = add_port(parser);
    port->address = parser->key->text != NULL ? allocated(strdup(parser->key->text)) : NULL;
    return parse_port_number(parser, port);
}

static bool refuse_module(Parser *parser)
{
    if (parser->token.kind != CONFIG_STRING) {
        return expected(parser, "'])'");
    }
    return fault(parser, parser->token.line,
                 "cannot load %.*s: extension modules are not supported; remove this key",
                 quoted(&parser->token), parser->token.text);
}

/* Makes `directory` absolute; a relative one starts at the folder of the configuration file. */
static bool resolve_directory(Parser *parser)
{
    char **directory = &parser->config->directory;
    const char *slash = strrchr(parser->path, '/');
    int folder_length = **directory == '/' || slash == NULL ? 0 : (int)(slash + 1 - parser->path);
    char *joined = NULL;
    int length = asprintf(&joined, "%.*s%s", folder_length, parser->path, *directory);
    allocated(length < 0 ? NULL : joined);
    free(*directory);
    *directory = realpath(joined, NULL);

    struct stat status;
    bool exists = *directory != NULL && stat(*directory, &status) == 0;
    bool good = (exists && S_ISDIR(status.st_mode)) ||
                fault(parser, parser->previous_line, "cannot use \"%s\": %s", joined,
                      strerror(exists ? ENOTDIR : errno));
    free(joined);
    return good;
}

static void clear_field(Config *config, const ConfigKey *key)
{
    void *field = config_field(config, key);
    if (key->kind == KEY_STRING) {
        free(*(char **)field);
        *(char **)field = NULL;
    } else if (key->kind == KEY_STRINGS) {
        ConfigStrings *strings = field;
        for (size_t i = 0; i < strings->count; i++) {
            free(strings->items[i]);
        }
        free(strings->items);
        *strings = (ConfigStrings){0};
    } else if (key->kind == KEY_PORTS) {
        ConfigPorts *ports = field;
        for (size_t i = 0; i < ports->count; i++) {
            free(ports->items[i].address);
        }
        free(ports->items);
        *ports = (ConfigPorts){0};
    }
}

static void set_default(Config *config, const ConfigKey *key)
{
    void *field = config_field(config, key);
    if (key->kind == KEY_NUMBER) {
        *(int64_t *)field = key->number;
    } else if (key->kind == KEY_STRING && key->text != NULL) {
        *(char **)field = allocated(strdup(key->text));
    } else if (key->kind == KEY_STRINGS && key->text != NULL) {
        *add_string(field) = allocated(strdup(key->text));
    }
}

static bool parse_value(Parser *parser)
{
    const ConfigKey *key = parser->key;
    void *field = config_field(parser->config, key);
    clear_field(parser->config, key);
    switch (key->kind) {
    case KEY_NUMBER:
        return parse_number(parser, key->minimum, key->maximum, field);
    case KEY_STRING:
        return parse_string(parser, field) &&
               (field != &parser->config->directory || resolve_directory(parser));
    case KEY_STRINGS:
        return parse_list(parser, false, "({ \"string\", ... })", parse_string_item) &&
               (key->text == NULL || ((ConfigStrings *)field)->count > 0 ||
                fault(parser, parser->previous_line, "the list is empty"));
    case KEY_PORTS:
        return parse_ports(parser);
    default:
        return parse_list(parser, true, "([ ])", refuse_module);
    }
}

static uint64_t key_bit(const ConfigKey *key)
{
    return UINT64_C(1) << (key - config_keys);
}

static bool parse_key(Parser *parser)
{
    ConfigToken name = parser->token;
    if (name.kind != CONFIG_NAME) {
        return expected(parser, "a key");
    }
    advance(parser);
    Spelling spelling = {.word = name.text, .length = name.length};
    const ConfigKey *nearest = NULL;
    for (const ConfigKey *key = config_keys; key->name != NULL; key++) {
        spelling_offer(&spelling, key->name);
        nearest = spelling.nearest == key->name ? key : nearest;
    }
    if (nearest == NULL) {
        return fault(parser, name.line, "%.*s: unknown key", quoted(&name), name.text);
    }
    parser->mentioned |= key_bit(nearest);
    if (!config_token_is(&name, nearest->name)) {
        return fault(parser, name.line, "%.*s: unknown key; did you mean %s?", quoted(&name),
                     name.text, nearest->name);
    }
    parser->key = nearest;
    return true;
}

static void parse_setting(Parser *parser)
{
    bool good = parse_key(parser) && (accept(parser, "=") || expected(parser, "'='")) &&
                parse_value(parser) && (accept(parser, ";") || expected(parser, "';'"));
    while (!good && parser->token.kind != CONFIG_END && !at_setting(parser)) {
        good = config_token_is(&parser->token, ";");
        advance(parser);
    }
    parser->key = NULL;
}

static void parse_settings(Parser *parser, const char *text)
{
    ConfigMacro macros[CONFIG_MAX_MACROS];
    parser->scanner = config_scanner(text, macros);
    advance(parser);
    while (parser->token.kind != CONFIG_END) {
        if (parser->fault_count == MAX_FAULTS) {
            fault(parser, parser->token.line, "too many faults; is this a configuration file?");
            return;
        }
        parse_setting(parser);
    }
    for (const ConfigKey *key = config_keys; key->name != NULL; key++) {
        if (key->required && (parser->mentioned & key_bit(key)) == 0) {
            fault(parser, 0, "%s: this key is required", key->name);
        }
    }
}

Config *config_parse(const char *path, const char *text, size_t length, FILE *faults)
{
    Config *config = allocated(calloc(1, sizeof *config));
    for (const ConfigKey *key = config_keys; key->name != NULL; key++) {
        set_default(config, key);
    }
    Parser parser = {.path = path, .faults = faults, .config = config};
    if (memchr(text, '\0', length) != NULL) {
        fault(&parser, 0, "holds zero bytes, as a snapshot or UTF-16 does; expected UTF-8 text");
    } else if (length > MAX_FILE_SIZE) {
        fault(&parser, 0, "larger than the %d MiB that a configuration may be",
              MAX_FILE_SIZE >> 20);
    } else {
        char *terminated = allocated(strndup(text, length));
        parse_settings(&parser, terminated);
        free(terminated);
    }
    if (parser.fault_count > 0) {
        config_free(config);
        return NULL;
    }
    return config;
}

Config *config_load(const char *path, FILE *faults)
{
    char *text = allocated(malloc(MAX_FILE_SIZE + 1));
    FILE *file = fopen(path, "re");
    size_t length = file != NULL ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
    Config *config = NULL;
    if (file == NULL || ferror(file)) {
        fprintf(faults, "%s: cannot read the configuration: %s\n", path, strerror(errno));
    } else {
        config = config_parse(path, text, length, faults);
    }
    if (file != NULL) {
        fclose(file);
    }
    free(text);
    return config;
}

void config_free(Config *config)
{
    for (const ConfigKey *key = config_keys; config != NULL && key->name != NULL; key++) {
        clear_field(config, key);
    }
    free(config);
}
