/* The tokens of a configuration file, which are those of LPC. Private to config/. */
#ifndef HYDRA_CONFIG_SCANNER_H
#define HYDRA_CONFIG_SCANNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CONFIG_MAX_MACROS = 256
};

typedef enum ConfigTokenKind {
    CONFIG_END,
    CONFIG_NAME,
    CONFIG_NUMBER,
    CONFIG_STRING,
    CONFIG_SYMBOL, /* one character */
    CONFIG_FAULT,
} ConfigTokenKind;

typedef struct ConfigToken {
    ConfigTokenKind kind;
    int line;
    const char *text; /* as written, with any quotes */
    size_t length;
    int64_t number;    /* INT64_MAX if it is any larger */
    const char *fault; /* what is wrong with a CONFIG_FAULT */
} ConfigToken;

typedef struct ConfigMacro {
    ConfigToken name;
    ConfigToken value;
} ConfigMacro;

/* A copy reads on independently, which is how the parser looks ahead. */
typedef struct ConfigScanner {
    const char *next;
    int line;
    ConfigMacro *macros; /* room for CONFIG_MAX_MACROS */
    size_t macro_count;
} ConfigScanner;

/* The text must end with its only zero byte, and outlive the tokens. */
ConfigScanner config_scanner(const char *text, ConfigMacro *macros);
ConfigToken config_scan(ConfigScanner *scanner);

/* Writes the bytes of a string, then a zero, into `token->length` bytes. Returns their count. */
size_t config_unquote(const ConfigToken *token, char *bytes);

bool config_token_is(const ConfigToken *token, const char *text);

#endif
