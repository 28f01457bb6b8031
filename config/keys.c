/* The table of keys. A new key is a row here, a field of Config and a row in the manual. */
#include "config/keys.h"

#define KEY(field, of_kind, ...)                                                        \
    {                                                                                   \
        .name = #field, .offset = offsetof(Config, field), .kind = of_kind, __VA_ARGS__ \
    }
#define NUMBER(field, low, high, otherwise) \
    KEY(field, KEY_NUMBER, .minimum = (low), .maximum = (high), .number = (otherwise))

const ConfigKey config_keys[] = {
    KEY(directory, KEY_STRING, .required = true),
    KEY(dump_file, KEY_STRING, .text = "../snapshot"),
    KEY(swap_file, KEY_STRING, .text = "../swap"),
    KEY(hotboot, KEY_STRINGS, .may_be_empty = true),

    KEY(auto_object, KEY_STRING, .required = true),
    KEY(driver_object, KEY_STRING, .required = true),
    KEY(include_file, KEY_STRING, .text = "/include/std.h"),
    KEY(include_dirs, KEY_STRINGS, .text = "/include", .may_be_empty = true),
    KEY(create, KEY_STRING, .text = "create", .may_be_empty = true),
    NUMBER(typechecking, 0, 2, 2),

    KEY(telnet_port, KEY_PORTS, .text = NULL),
    KEY(binary_port, KEY_PORTS, .text = NULL),
    KEY(datagram_port, KEY_PORTS, .text = NULL),
    KEY(metrics_port, KEY_PORTS, .text = "127.0.0.1"),

    NUMBER(users, 0, 1000000, 1000),
    NUMBER(datagram_users, 0, 1000000, 0),
    NUMBER(editors, 0, 1000000, 100),
    NUMBER(objects, 2, 1000000000, 1000000),
    NUMBER(call_outs, 0, INT32_MAX, 10000000),
    NUMBER(array_size, 1, 16777215, 1000000),
    NUMBER(string_size, 65535, 1 << 30, 1 << 20),
    NUMBER(task_memory, 1, 1 << 20, 1024),

    NUMBER(checkpoint_interval, 0, 86400, 0),
    NUMBER(memory_limit, 0, 1 << 30, 0),
    NUMBER(executor_parking, 0, 1, 1),
    NUMBER(long_task, 0, 86400, 5),
    NUMBER(lenient_restore, 0, 1, 0),

    KEY(ed_tmpfile, KEY_STRING, .text = "", .may_be_empty = true),
    NUMBER(swap_size, 1, UINT32_MAX, 65535),
    NUMBER(sector_size, 1, UINT32_MAX, 512),
    NUMBER(cache_size, 0, UINT32_MAX, 0),
    NUMBER(swap_fragment, 0, UINT32_MAX, 0),
    NUMBER(static_chunk, 0, UINT32_MAX, 0),
    NUMBER(dynamic_chunk, 0, UINT32_MAX, 0),
    NUMBER(dump_interval, 0, UINT32_MAX, 0),
    {.name = "modules", .kind = KEY_MODULES},
    {.name = NULL},
};
