/* The first change in a loop takes the ordinary way, and marks the copy that it makes. */
#include "vm/private.h"

#include "vm/cost.h"
#include "vm/mapping.h"
#include "vm/operator.h"

static bool is_private(const Vm *vm, const Value *local, const Value *mark, Tag tag)
{
    return local->tag == tag && mark[0].tag == tag && local->bits == mark[0].bits &&
           mark[1].bits == vm->parameters_shown;
}

static void set_mark(const Vm *vm, Value *mark, Value copy)
{
    mark[0] = copy;
    mark[1] = value_int((int64_t)vm->parameters_shown);
}

void private_store(Vm *vm, Value *local, Value *mark, Value index, Value byte)
{
    bool is_string = local->tag == TAG_STRING;
    if (is_private(vm, local, mark, TAG_STRING) && index.tag == TAG_INT && byte.tag == TAG_INT &&
        index.bits < local->string->length) {
        local->string->text[index.bits] = (char)byte.bits;
        atomic_store_explicit(&local->string->hash, 0, memory_order_relaxed);
        return;
    }
    operator_store(vm, local, index, byte);
    if (is_string) {
        set_mark(vm, mark, *local);
    }
}

void private_add(Vm *vm, Value *local, Value *mark, Value more)
{
    bool are_mappings = local->tag == TAG_MAPPING && more.tag == TAG_MAPPING;
    if (are_mappings && is_private(vm, local, mark, TAG_MAPPING) &&
        mapping_absorb(vm, local->handle, more.handle)) {
        return;
    }
    Value sum = operator_binary(vm, OPERATOR_ADD, *local, more);
    *local = sum;
    if (are_mappings) {
        set_mark(vm, mark, sum);
    }
}
