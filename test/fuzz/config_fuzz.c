/* Any text is either a complete configuration, or is refused with a message. */
#include "config/config.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>

static void check_ports(const ConfigPorts *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        assert(ports->items[i].number >= 0 && ports->items[i].number <= UINT16_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *messages = NULL;
    size_t length = 0;
    FILE *faults = open_memstream(&messages, &length);
    Config *config = config_parse("fuzz.conf", (const char *)data, size, faults);
    (void)fclose(faults);
    free(messages);
    if (config == NULL) {
        assert(length != 0);
        return 0;
    }
    assert(config->directory[0] == '/' && config->auto_object && config->driver_object);
    assert(config->typechecking >= 0 && config->typechecking <= 2);
    assert(config->objects > 0 && config->array_size > 0 && config->task_memory > 0);
    assert(config->include_dirs.items[config->include_dirs.count] == NULL);
    check_ports(&config->telnet_port);
    check_ports(&config->binary_port);
    check_ports(&config->datagram_port);
    check_ports(&config->metrics_port);
    config_free(config);
    return 0;
}
