/*
 * What makes an object special: a connection or an editor session. It can have only one.
 *
 * The pointers change only under task_change_resource(&resource_users) and a claim on the object,
 * with an effect to undo the change. So a task that has claimed the object may follow them; any
 * other may only test them for NULL, after task_read_resource().
 */
#ifndef KERNEL_SPECIAL_H
#define KERNEL_SPECIAL_H

#include "vm/value.h"

typedef struct Special {
    struct Connection *_Atomic connection;
    struct EditorSession *_Atomic editor;
} Special;

/* Both pointers are NULL in a new object, and must be again when it is destructed. */
Special *special_of(ObjectId object);

/* Whether this object or light-weight object has either, as a read by the task. */
bool special_is(Vm *vm, Value object);

#endif
