/* Editor sessions, as the rest of the kernel sees them. */
#ifndef KERNEL_EDITORS_H
#define KERNEL_EDITORS_H

#include "vm/value.h"

/* In destruct_object() of a claimed object that has a session. An atomic function can undo it. */
void editor_destruct(Vm *vm, ObjectId object);

/* For a hotboot, while no task runs. Import returns false if the bytes are damaged. */
void editors_export(Buffer *hotboot);
bool editors_import(const Buffer *hotboot);

#endif
