/* status(), a field at a time, since most callers want one. */
#include "kernel/connection.h"
#include "kernel/credits.h"
#include "kernel/lifecycle.h"
#include "kernel/master.h"
#include "kernel/pending.h"
#include "kernel/server.h"
#include "kernel/special.h"
#include "kernel/timers.h"
#include "vm/array.h"
#include "vm/kfun.h"
#include "vm/mapping.h"

// clang-format off
typedef enum ServerField {
    ST_VERSION, ST_STARTTIME, ST_BOOTTIME, ST_UPTIME,
    ST_SWAPSIZE, ST_SWAPUSED, ST_SECTORSIZE, ST_SWAPRATE1, ST_SWAPRATE5,
    ST_SMEMSIZE, ST_SMEMUSED, ST_DMEMSIZE, ST_DMEMUSED,
    ST_OTABSIZE, ST_NOBJECTS, ST_COTABSIZE, ST_NCOSHORT, ST_NCOLONG,
    ST_UTABSIZE, ST_ETABSIZE, ST_STRSIZE, ST_ARRAYSIZE, ST_STACKDEPTH, ST_TICKS,
    ST_DATAGRAMPORTS, ST_TELNETPORTS, ST_BINARYPORTS, ST_NUSERS,
    SERVER_FIELDS
} ServerField;

typedef enum ObjectField {
    O_COMPILETIME, O_PROGSIZE, O_DATASIZE, O_NSECTORS, O_CALLOUTS, O_INDEX, O_UNDEFINED, O_SPECIAL,
    OBJECT_FIELDS
} ObjectField;
// clang-format on

static Value list_ports(Vm *vm, const ConfigPorts *ports)
{
    Handle *numbers = array_alloc(vm, ports->count);
    for (size_t i = 0; i < ports->count; i++) {
        numbers->items[i] = value_int(ports->items[i].number);
    }
    return value_handle(numbers);
}

static int64_t count_long_callouts(const Task *task)
{
    int64_t count = timers_count_long() - pending_count_removed_long(task);
    VECTOR_EACH (entry, task->outbox) {
        count +=
            entry->kind == CALLOUT_TIMER && entry->timer->is_long && !entry->timer->callout.removed;
    }
    return count;
}

/* Mudlibs divide by these sizes. */
static int64_t at_least_one(int64_t number)
{
    return number > 1 ? number : 1;
}

static int64_t server_number(Task *task, ServerField field)
{
    const Config *config = server_config;
    switch (field) {
    case ST_STARTTIME:
        return server_start_time;
    case ST_BOOTTIME:
        return server_boot_time;
    case ST_UPTIME:
        return server_uptime();
    case ST_SWAPSIZE:
        return at_least_one(config->swap_size);
    case ST_SECTORSIZE:
        return at_least_one(config->sector_size);
    case ST_SMEMSIZE:
    case ST_SMEMUSED:
        return (int64_t)(objects_extent() * (sizeof(Object) + sizeof(Life)));
    case ST_DMEMSIZE:
    case ST_DMEMUSED:
        return at_least_one(heaps_size());
    case ST_OTABSIZE:
        return config->objects;
    case ST_NOBJECTS:
        return lifecycle_count();
    case ST_COTABSIZE:
        return config->call_outs;
    case ST_NCOSHORT:
        return at_least_one(credits_in_use() - count_long_callouts(task) + 1) - 1;
    case ST_NCOLONG:
        return count_long_callouts(task);
    case ST_UTABSIZE:
        return config->users;
    case ST_ETABSIZE:
        return config->editors;
    case ST_STRSIZE:
        return config->string_size;
    case ST_ARRAYSIZE:
        return config->array_size;
    case ST_STACKDEPTH:
        return vm_depth_left(&task->vm);
    case ST_TICKS:
        return vm_ticks_left(&task->vm);
    case ST_NUSERS:
        task_read_resource(&task->vm, &resource_users);
        return connections_count();
    default:
        return 0;
    }
}

static Value server_field(Vm *vm, ServerField field)
{
    switch (field) {
    case ST_VERSION:
        return value_string(INTERNED("DGD 1.7.9+hydra." HYDRA_VERSION));
    case ST_DATAGRAMPORTS:
        return list_ports(vm, &server_config->datagram_port);
    case ST_TELNETPORTS:
        return list_ports(vm, &server_config->telnet_port);
    case ST_BINARYPORTS:
        return list_ports(vm, &server_config->binary_port);
    default:
        return value_int(server_number(task_of(vm), field));
    }
}

/* The whole array is a statistic. A count that is asked for by itself is exact, and serial. */
static Value exact_server_field(Vm *vm, ServerField field)
{
    if (field == ST_NOBJECTS) {
        task_make_solo(vm);
    } else if (field == ST_NCOSHORT || field == ST_NCOLONG) {
        credits_count_exactly(task_of(vm));
    }
    return server_field(vm, field);
}

static Value list_undefined(Vm *vm, const Program *program)
{
    if (program->undefined_count == 0) {
        return value_nil();
    }
    Handle *by_program = mapping_new(vm, 1);
    for (uint32_t i = 0; i < program->undefined_count; i++) {
        Value owner = value_string(program->undefined[i]->program->name);
        Value name = value_string(program->undefined[i]->name);
        Value known = mapping_get(vm, by_program, owner);
        Handle *names = array_from(vm, &name, 1);
        mapping_set(
            vm, by_program, owner,
            value_handle(value_is_nil(known) ? names : array_concat(vm, known.handle, names)));
    }
    return value_handle(by_program);
}

/* It describes a recompiled program at once, though the old one runs until the task ends. */
static Value object_field(Vm *vm, Value object, ObjectField field)
{
    const Master *master = vm_program_of(vm, object)->master;
    const Program *program = master_newest_program(master);
    switch (field) {
    case O_COMPILETIME:
        return value_int(master->upgrade != NULL ? master->upgrade_time : master->compile_time);
    case O_PROGSIZE:
        return value_int((int64_t)program->arena.size);
    case O_DATASIZE:
        return value_int(program->total_variables);
    case O_CALLOUTS:
        return pending_list(task_of(vm), object.tag == TAG_LIGHT ? master->id : object.object);
    case O_INDEX:
        return value_int(lifecycle_number(master->id));
    case O_UNDEFINED:
        return list_undefined(vm, program);
    case O_SPECIAL:
        return value_int(special_is(vm, object));
    default:
        return value_int(0);
    }
}

typedef enum Subject {
    ABOUT_SERVER,
    ABOUT_OBJECT,
    ABOUT_NOTHING, /* an int other than 0 */
} Subject;

static Subject subject_of(Vm *vm, const Value *args, int count)
{
    if (count != 0 && value_is_object(args[0])) {
        return ABOUT_OBJECT;
    }
    if (count != 0 && args[0].tag != TAG_INT) {
        kfun_bad_argument(vm, "status", 1);
    }
    return count == 0 || args[0].integer == 0 ? ABOUT_SERVER : ABOUT_NOTHING;
}

KFUN(status, "mixed *status(varargs mixed thing)",
     "Returns figures about the server, or about an object, with the fields of `<status.h>`. "
     "Indexing the call directly computes only that field, and makes the counts of objects and "
     "callouts exact, which stops the other executors for a moment.\n\n"
     "    sizeof(status()) => 28\n"
     "    sizeof(status(this_object())) => 8\n")
{
    Subject subject = subject_of(vm, args, count);
    if (subject == ABOUT_NOTHING) {
        return value_nil();
    }
    bool about_object = subject == ABOUT_OBJECT;
    Handle *fields = array_filled(vm, about_object ? OBJECT_FIELDS : SERVER_FIELDS, value_nil());
    for (uint32_t i = 0; i < fields->size; i++) {
        fields->items[i] = about_object ? object_field(vm, args[0], i) : server_field(vm, i);
    }
    return value_handle(fields);
}

KFUN(status_field, "mixed status_field(mixed first, varargs mixed second)", "", .hidden = true)
{
    Subject subject = subject_of(vm, args, count - 1);
    if (subject == ABOUT_NOTHING) {
        vm_error(vm, "Array index on bad type");
    }
    bool about_object = subject == ABOUT_OBJECT;
    Value index = args[count - 1];
    if (index.tag != TAG_INT) {
        vm_error(vm, "Non-numeric array index");
    }
    if (index.bits >= (about_object ? OBJECT_FIELDS : SERVER_FIELDS)) {
        vm_error(vm, "Array index out of range");
    }
    return about_object ? object_field(vm, args[0], index.bits)
                        : exact_server_field(vm, index.bits);
}
