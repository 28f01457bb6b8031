/* What each key of the configuration file takes, and its default. Private to config/. */
#ifndef HYDRA_CONFIG_KEYS_H
#define HYDRA_CONFIG_KEYS_H

#include "config/config.h"

#include <stdbool.h>

typedef enum ConfigKind {
    KEY_NUMBER,  /* an int64_t */
    KEY_STRING,  /* a char * */
    KEY_STRINGS, /* ConfigStrings */
    KEY_PORTS,   /* ConfigPorts */
    KEY_MODULES, /* has no field */
} ConfigKind;

typedef struct ConfigKey {
    const char *name;
    size_t offset; /* of its field in a Config */
    int64_t minimum;
    int64_t maximum;
    int64_t number;   /* the default of a number */
    const char *text; /* the default of a string, a list's only item, or a bare port's address */
    ConfigKind kind;
    bool required;
    bool may_be_empty; /* of a string */
} ConfigKey;

/* The last has no name. */
extern const ConfigKey config_keys[];

static inline void *config_field(Config *config, const ConfigKey *key)
{
    return (char *)config + key->offset;
}

#endif
