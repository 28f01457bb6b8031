/* Copies the arguments of a task's callouts into parcels, as kernel/callout.h describes them. */
#include "kernel/outbox.h"

/* The subkeys, for a target's id, of what the copier's table holds for this file. */
#define VALUE_COUNT (UINT64_C(1) << 32)
#define SHARED_PARCEL (UINT64_C(2) << 32)

static bool is_staged(const Callout *callout)
{
    return callout->kind == CALLOUT_STAGED && !callout->removed;
}

static bool needs_copy(Value value)
{
    return value.tag == TAG_STRING && value.string->space != SPACE_INTERNED;
}

static size_t string_room(const String *string)
{
    return (sizeof *string + string->length + _Alignof(String) - 1) & ~(_Alignof(String) - 1);
}

/* The bytes that its strings take in a parcel, or SIZE_MAX if it needs cells. */
static size_t measure(const Value *values, uint32_t count)
{
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (value_is_handle(values[i]) ||
            (needs_copy(values[i]) && values[i].string->length >= SHARED_TEXT_LENGTH)) {
            return SIZE_MAX;
        }
        size += needs_copy(values[i]) ? string_room(values[i].string) : 0;
    }
    return size;
}

static void attach(Callout *callout, Parcel *parcel, uint32_t first)
{
    callout->kind = CALLOUT_PARCEL;
    callout->parcel = parcel;
    callout->first = first;
    BUMP(parcel->pending, 1);
}

static void pack_alone(Task *task, Callout *callout, const Value *values, size_t extra)
{
    Parcel *parcel = parcel_new(task->vm.pool, callout->count, extra, false);
    char *room = (char *)(parcel->values + callout->count);
    for (uint32_t i = 0; i < callout->count; i++) {
        parcel->values[i] = values[i];
        if (needs_copy(values[i])) {
            const String *string = values[i].string;
            String *copy = (String *)(void *)room;
            *copy = (String){.space = SPACE_LENT, .length = string->length};
            copy->text = memcpy(copy + 1, string->text, string->length);
            parcel->values[i].string = copy;
            room += string_room(string);
        }
    }
    attach(callout, parcel, 0);
}

static void pack_shared(Task *task, Callout *callout, const Value *values)
{
    ObjectId target = PEEK(callout->target);
    Table *table = &task->copier.copies;
    uint32_t total = (uint32_t)table_find(table, target, VALUE_COUNT)->number;
    TableEntry *shared = table_enter(table, target, SHARED_PARCEL);
    if (shared->pointer == NULL) {
        shared->pointer = parcel_new(task->vm.pool, total, 0, true);
        ((Parcel *)shared->pointer)->count = 0;
    }
    Parcel *parcel = shared->pointer;
    Value *copies = parcel->values + parcel->count;
    attach(callout, parcel, parcel->count);
    parcel->count += callout->count;
    values_copy(copies, values, callout->count);
    copier_aim(&task->copier, slot_of(target), &parcel->heap,
               task_find_claim(task, slot_of(target)) != NULL);
    copier_keep(&task->copier, copies, NULL, callout->count);
}

NEVER_INLINE void outbox_make_parcels(Task *task)
{
    bool shares = false;
    VECTOR_EACH (entry, task->outbox) {
        Callout *callout = callout_behind(entry);
        if (is_staged(callout)) {
            const Value *values = task->arguments.items + callout->first;
            size_t extra = measure(values, callout->count);
            if (extra != SIZE_MAX) {
                pack_alone(task, callout, values, extra);
            } else {
                table_enter(&task->copier.copies, PEEK(callout->target), VALUE_COUNT)->number +=
                    callout->count;
                shares = true;
            }
        }
    }
    for (size_t i = 0; shares && i < task->outbox.count; i++) {
        Callout *callout = callout_behind(&task->outbox.items[i]);
        if (is_staged(callout)) {
            pack_shared(task, callout, task->arguments.items + callout->first);
        }
    }
}
