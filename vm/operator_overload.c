/* Calling the operator functions of light-weight objects, and checking what they return. */
#include "vm/operator_overload.h"

#include "vm/vm.h"

void operator_bad_operand(Vm *vm, const String *name, int number)
{
    vm_error(vm, "Bad argument %d for kfun %s", number, name->text);
}

static Value call(Vm *vm, Value object, const String *name, const Value *args, int count)
{
    Value result;
    if (!vm_call(vm, object, name, args, count, &result)) {
        operator_bad_operand(vm, name, 1);
    }
    return value_live(vm, result);
}

Value operator_call_for_object(Vm *vm, Value object, const String *name, const Value *args,
                               int count)
{
    Value result = call(vm, object, name, args, count);
    if (result.tag != TAG_LIGHT) {
        vm_error(vm, "operator %s did not return a light-weight object", name->text);
    }
    return result;
}

Value operator_call_for_truth(Vm *vm, Value object, const String *name, Value other)
{
    Value result = call(vm, object, name, &other, 1);
    if (result.tag != TAG_INT || result.bits > 1) {
        vm_error(vm, "operator %s did not return a truth value", name->text);
    }
    return result;
}
