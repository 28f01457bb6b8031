/* The list of declared kfuns, and the error that they share. */
#include "vm/kfun.h"

#include "vm/vm.h"

Kfun *kfun_declarations;

void kfun_bad_argument(Vm *vm, const char *name, int number)
{
    vm_error(vm, "Bad argument %d for kfun %s", number, name);
}
