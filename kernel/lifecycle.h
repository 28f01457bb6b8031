/* The lives of objects: cloning, create(), touch(), destructing, and finding one by its name. */
#ifndef KERNEL_LIFECYCLE_H
#define KERNEL_LIFECYCLE_H

#include "kernel/transaction.h"

void lifecycle_init(const char *create_function);

/* A claimed free slot, or the error "Too many objects". May make the task solo. */
uint32_t lifecycle_take_slot(Task *task);

/* Puts a new object in that slot, with default variables and these flags. Runs no LPC code. */
ObjectId lifecycle_give_life(Task *task, uint32_t slot, uint32_t master, uint64_t flags);

/* These two run create(), and return nil if that destructs the result. */
Value lifecycle_clone(Task *task, ObjectId master);
Value lifecycle_new_light(Task *task, ObjectId master);

/* For a live object. */
void lifecycle_destruct(Task *task, ObjectId object);
bool lifecycle_is_clone(ObjectId object);

/* call_touch(): false if the object has yet to run create(). */
bool lifecycle_mark_touched(Task *task, Value object);

/* The name of an object or light-weight object, even one that the task has destructed. */
const String *lifecycle_name(Task *task, Value object);

/* A clone's number or a master's index. Mudlibs find all clones by trying each below `objects`. */
static inline int64_t lifecycle_number(ObjectId object)
{
    return (int64_t)slot_of(object) - 1;
}

/* find_object(). */
Value lifecycle_find(Task *task, const String *name);

/* The slots in use. It is exact in a solo task. */
int64_t lifecycle_count(void);

#endif
