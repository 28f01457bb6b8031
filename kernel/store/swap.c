/* Moves one object's variables into memory or out of it, under a claim. */
#include "kernel/store/swap.h"

#include "kernel/lifecycle.h"
#include "kernel/server.h"

#include <pthread.h>

static pthread_mutex_t source_lock = PTHREAD_MUTEX_INITIALIZER;
static Database *source;

void swap_use(Database *database)
{
    pthread_mutex_lock(&source_lock);
    database_close(source);
    source = database;
    pthread_mutex_unlock(&source_lock);
}

bool swap_blame(const char *what, uint32_t slot)
{
    const char *name = program_in(slot)->name->text;
    return PEEK(lives[slot].word) & LIFE_CLONE
               ? fault("cannot load %s%s#%u: %s", what, name, (unsigned)lifecycle_number(slot),
                       fault_text())
               : fault("cannot load %s%s: %s", what, name, fault_text());
}

/* The object's state is what it was, so its version stays too. */
static bool install(Decoder *decoder, const Buffer *bytes)
{
    Object *object = &objects[decoder->slot];
    Body *variables = decode_object(decoder, bytes);
    if (variables == NULL) {
        return fault("its record is damaged");
    }
    heap_adopt(&object->heap, &decoder->heap);
    atomic_store_explicit(&object->variables, variables, memory_order_release);
    return true;
}

bool swap_read(Database *database, Decoder *decoder)
{
    Buffer bytes = {0};
    bool sound =
        database_get(database, RECORD_OBJECT, decoder->slot, &bytes) && install(decoder, &bytes);
    VECTOR_FREE(bytes);
    return sound;
}

NEVER_INLINE const Body *swap_in(Task *task, ObjectId object)
{
    uint32_t slot = task_claim_object(task, object)->slot;
    if (PEEK(objects[slot].variables) != NULL) {
        return PEEK(objects[slot].variables);
    }
    Buffer bytes = {0};
    Decoder decoder = {.pool = task->vm.pool, .slot = slot};
    pthread_mutex_lock(&source_lock);
    bool sound = database_get(source, RECORD_OBJECT, slot, &bytes);
    pthread_mutex_unlock(&source_lock);
    sound = sound && install(&decoder, &bytes);
    VECTOR_FREE(decoder.numbered);
    VECTOR_FREE(bytes);
    if (!sound) {
        swap_blame("", slot);
        server_log("%s", fault_text());
        const String *name = lifecycle_name(task, value_object(object));
        vm_error(&task->vm, "Cannot load object %.*s", STRING_FORMAT(name));
    }
    return PEEK(objects[slot].variables);
}

/* The arguments of its callouts may point into its heap, which must then stay. */
static bool can_leave(const Object *object)
{
    uint32_t needed = change_sets.pending | STATE_UNCOMMITTED |
                      (CHANGED_DATA | CHANGED_LIFE) << change_sets.shift;
    return PEEK(object->variables) != NULL && object->parcels == NULL &&
           !(atomic_load(&object->state) & needed);
}

/* Its handles will have other addresses when it returns, so its readers must be retried. */
bool swap_out(Task *task, uint32_t slot)
{
    Object *object = &objects[slot];
    bool leaves = task_try_claim(task, slot) != NULL && can_leave(object);
    if (leaves) {
        Body *variables = PEEK(object->variables);
        POKE(object->variables, NULL);
        atomic_fetch_add(&object->version, VERSION_STEP);
        variables_retire(task->vm.pool, variables);
        heap_retire(task->vm.pool, &object->heap);
    }
    task_end(task);
    return leaves;
}
