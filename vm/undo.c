/* Writes and replays the undo log. A small filter keeps a loop from logging one place many times.
 */
#include "vm/undo.h"

#include "vm/collection.h"
#include "vm/limits.h"
#include "vm/object.h"
#include "vm/table.h"

enum {
    FILTER_SIZE = 1024
};

/* Positions in the log. They are only hints: the record that one points at is compared. */
typedef struct UndoFilter {
    size_t first; /* records before this one belong to an outer atomic call */
    size_t recent[FILTER_SIZE];
} UndoFilter;

static bool identical(Value left, Value right)
{
    return left.tag == right.tag && left.bits == right.bits;
}

void undo_restart_filter(Vm *vm)
{
    if (vm->undo_filter == NULL) {
        vm->undo_filter = memory_zeroed(1, sizeof *vm->undo_filter);
    }
    vm->undo_filter->first = vm->undo.count;
}

NEVER_INLINE void undo_note(Vm *vm, Value container, Value key, Value old)
{
    if (value_is_handle(container) && container.handle->space != SPACE_COMMITTED &&
        container.handle->serial >= vm->atomic_serial) {
        return;
    }
    UndoFilter *filter = vm->undo_filter;
    size_t *recent =
        &filter->recent[(table_mix(container.bits) + table_mix(key.bits)) % FILTER_SIZE];
    if (*recent >= filter->first && *recent < vm->undo.count &&
        identical(vm->undo.items[*recent].container, container) &&
        identical(vm->undo.items[*recent].key, key)) {
        return;
    }
    if (vm->undo.count * sizeof(Undo) > vm_settings.task_memory && !vm->reporting) {
        limits_out_of_memory(vm);
    }
    *recent = vm->undo.count;
    *VECTOR_ADD(vm->undo) = (Undo){container, key, old};
}

void undo_back_to(Vm *vm, size_t count)
{
    vm->nursery.unlimited = true;
    while (vm->undo.count > count) {
        Undo undo = vm->undo.items[--vm->undo.count];
        if (undo.container.tag == TAG_MAPPING) {
            mapping_restore(vm, undo.container.handle, undo.key, undo.old);
        } else if (undo.container.tag == TAG_ARRAY) {
            *array_item(vm, undo.container.handle, (uint32_t)undo.key.integer) = undo.old;
        } else {
            *object_variable(vm, undo.container, undo.key.integer) = undo.old;
        }
    }
    vm->nursery.unlimited = false;
    vm->counted = NULL;
    undo_restart_filter(vm);
}
