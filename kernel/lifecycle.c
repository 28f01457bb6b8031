/*
 * A new object has its slot at once, but only its task sees it alive until that commits. A clone's
 * number comes from its slot. Cloning and destructing clones claim nothing but the clone itself.
 */
#include "kernel/lifecycle.h"

#include "kernel/connection.h"
#include "kernel/driver.h"
#include "kernel/editors.h"
#include "kernel/master.h"
#include "kernel/path.h"
#include "kernel/queue.h"
#include "kernel/special.h"
#include "vm/call.h"
#include "vm/convert.h"

typedef struct SlotChange {
    Task *task;
    uint32_t slot, master;
} SlotChange;

static const String *create_name;

void lifecycle_init(const char *create_function)
{
    create_name = string_intern(create_function, strlen(create_function));
}

int64_t lifecycle_count(void)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < executor_count; i++) {
        count += PEEK(tasks[i]->object_count);
    }
    return count;
}

static COLD uint32_t take_last_slot(Task *task)
{
    task_make_solo(&task->vm);
    for (uint32_t i = 0; i < executor_count; i++) {
        slots_surrender(&tasks[i]->slots);
    }
    uint32_t slot = slots_take(&task->slots);
    if (slot == 0) {
        vm_error(&task->vm, "Too many objects");
    }
    return slot;
}

static void undo_take_slot(void *data)
{
    const SlotChange *change = data;
    Task *task = change->task;
    Claim *claim = task_find_claim(task, change->slot);
    if (claim != NULL) {
        body_retire(task->vm.pool, claim->draft);
        claim->draft = NULL;
    }
    task->clone_counts[change->master] -= change->master != 0;
    slots_give(&task->slots, change->slot);
    BUMP(task->object_count, -1);
}

uint32_t lifecycle_take_slot(Task *task)
{
    static const EffectKind kind = {.undo = undo_take_slot};
    uint32_t slot = slots_take(&task->slots);
    slot = slot != 0 ? slot : take_last_slot(task);
    *(SlotChange *)task_effect(&task->vm, &kind, sizeof(SlotChange)) = (SlotChange){task, slot, 0};
    BUMP(task->object_count, 1);
    task_claim_slot(task, slot);
    return slot;
}

ObjectId lifecycle_give_life(Task *task, uint32_t slot, uint32_t master, uint64_t flags)
{
    const Program *program = programs[master];
    Life *life = &lives[slot];
    Claim *claim = task_find_claim(task, slot);
    claim->draft = body_alloc_flat(task->vm.pool, program->total_variables + 1);
    vm_hold(&task->vm, sizeof *claim + body_flat_size(claim->draft->size));
    variables_reset(program, claim->draft->items + 1);
    task->next_home = task->next_home + 1 < PEEK(active_executors) ? task->next_home + 1 : 0;
    POKE(life->home, task->next_home);
    atomic_store_explicit(&life->master, master, memory_order_release);
    task_set_life(task, slot, life_id(PEEK(life->word), 0) | LIFE_ALIVE | flags);
    return life_id(PEEK(life->word), slot);
}

/* Calls create() in an object that awaits nothing else. Returns the object, which may have moved.
 */
static NEVER_INLINE Value run_create(Vm *vm, Value object, const Program *program)
{
    const Symbol *symbol = program_find(program, create_name);
    if (symbol == NULL) {
        return object;
    }
    Value *slot = vm_push(vm, object);
    call_pushed(vm, object, &symbol->target, slot + 1, 0);
    vm_pop(vm, slot);
    return value_live(vm, *slot);
}

FLATTEN Value lifecycle_clone(Task *task, ObjectId master)
{
    uint32_t slot = lifecycle_take_slot(task);
    ((SlotChange *)VECTOR_LAST(task->effects).data)->master = slot_of(master);
    task->clone_counts[slot_of(master)]++;
    const Program *program = programs[slot_of(master)];
    ObjectId clone = lifecycle_give_life(task, slot, slot_of(master), LIFE_CLONE | LIFE_CREATED);
    Acquaintance *known = object_introduce(&task->vm, clone, program, true);
    known->readable = known->writable = task_find_claim(task, slot)->draft->items + 1;
    return run_create(&task->vm, value_object(clone), program);
}

Value lifecycle_new_light(Task *task, ObjectId master)
{
    const Program *program = programs[slot_of(master)];
    return run_create(&task->vm, value_handle(light_new(&task->vm, master, program)), program);
}

/* An object is a clone or not for all its life, so this is no read. */
bool lifecycle_is_clone(ObjectId object)
{
    return PEEK(lives[slot_of(object)].master) != slot_of(object);
}

static void undo_clone_destruct(void *data)
{
    const SlotChange *change = data;
    change->task->clone_counts[change->master]++;
}

static void change_flags(Task *task, ObjectId object, uint64_t set, uint64_t cleared)
{
    const Claim *claim = task_claim_object(task, object);
    uint64_t word = claim->life_changed ? claim->life : PEEK(lives[claim->slot].word);
    task_set_life(task, claim->slot, (word | set) & ~cleared);
}

/* False if the object has been destructed meanwhile, by its close(). */
static NEVER_INLINE bool end_special(Vm *vm, ObjectId object)
{
    if (PEEK(special_of(object)->connection) != NULL) {
        connection_destruct(vm, object);
        if (object_meet(vm, object) == NULL) {
            return false;
        }
    }
    if (PEEK(special_of(object)->editor) != NULL) {
        editor_destruct(vm, object);
    }
    return true;
}

static bool is_running(const Vm *vm, ObjectId object)
{
    const Frame *frame = vm->frame;
    while (frame != vm->frames && frame->self.bits != object) {
        frame--;
    }
    return frame != vm->frames;
}

FLATTEN void lifecycle_destruct(Task *task, ObjectId object)
{
    static const EffectKind kind = {.undo = undo_clone_destruct};
    Vm *vm = &task->vm;
    task_claim_object(task, object);
    const Special *special = special_of(object);
    if ((PEEK(special->connection) != NULL || PEEK(special->editor) != NULL) &&
        !end_special(vm, object)) {
        return;
    }
    Master *master = program_in(slot_of(object))->master;
    bool is_clone = lifecycle_is_clone(object);
    if (!is_clone || master->destructed) {
        task_make_solo(vm);
    }
    change_flags(task, object, LIFE_ENDED, LIFE_ALIVE);
    vm->has_destructed |= !is_clone || is_running(vm, object);
    vm->counted = NULL;
    if (is_clone) {
        *(SlotChange *)task_effect(vm, &kind, sizeof(SlotChange)) =
            (SlotChange){task, slot_of(object), slot_of(master->id)};
        task->clone_counts[slot_of(master->id)]--;
    } else {
        master_destruct(task, master);
    }
    if (master->destructed) {
        master_release(task, master);
    }
}

bool lifecycle_mark_touched(Task *task, Value object)
{
    if (object.tag == TAG_LIGHT) {
        light_set_touched(&task->vm, object.handle, true);
        return true;
    }
    if (!(task_read_life(task, slot_of(object.object)) & LIFE_CREATED)) {
        return false;
    }
    change_flags(task, object.object, LIFE_TOUCHED, 0);
    return true;
}

static void run_touch(Task *task, Value *object, const Value *function_name)
{
    Vm *vm = &task->vm;
    if (object->tag == TAG_LIGHT) {
        light_set_touched(vm, object->handle, false);
    } else {
        change_flags(task, object->object, 0, LIFE_TOUCHED);
    }
    Value again = driver_call(vm, INTERNED("touch"), (Value[]){*object, *function_name}, 2);
    if (value_truth(vm, again) && value_object_lives(vm, *object)) {
        lifecycle_mark_touched(task, *object);
    }
}

void host_prepare(Vm *vm, Value *object, const Value *function_name)
{
    Task *task = task_of(vm);
    uint64_t life = object->tag == TAG_LIGHT ? LIFE_CREATED | LIFE_TOUCHED
                                             : task_read_life(task, slot_of(object->object));
    if (!(life & LIFE_CREATED)) {
        change_flags(task, object->object, LIFE_CREATED, 0);
        run_create(vm, *object, program_in(slot_of(object->object)));
    } else if (life & LIFE_TOUCHED) {
        run_touch(task, object, function_name);
    }
}

const String *lifecycle_name(Task *task, Value object)
{
    const String *name = vm_program_of(&task->vm, object)->name;
    if (object.tag == TAG_OBJECT && !lifecycle_is_clone(object.object)) {
        return name;
    }
    char number[NUMBER_TEXT_SIZE];
    size_t length =
        convert_int_to_text(object.tag == TAG_LIGHT ? -1 : lifecycle_number(object.object), number);
    String *full = string_alloc(&task->vm, name->length + 1 + length);
    memcpy(full->text, name->text, name->length);
    full->text[name->length] = '#';
    memcpy(full->text + name->length + 1, number, length);
    return full;
}

static Value find_clone(Task *task, const char *path, const char *mark)
{
    int64_t number;
    bool is_plain = mark[1] == '0' ? mark[2] == '\0' : mark[1] >= '1' && mark[1] <= '9';
    if (!is_plain || !convert_text_to_int(mark + 1, strlen(mark + 1), &number) ||
        number >= slot_capacity - 1) {
        return value_nil();
    }
    uint32_t slot = (uint32_t)number + 1;
    uint64_t life = task_read_life(task, slot);
    ObjectId clone = life_id(life, slot);
    const Acquaintance *known =
        (life & LIFE_ALIVE) && (life & LIFE_CLONE) ? object_meet(&task->vm, clone) : NULL;
    String master = {.length = (uint32_t)(mark - path), .text = (char *)path};
    return known != NULL && string_equal(known->program->name, &master) ? value_object(clone)
                                                                        : value_nil();
}

Value lifecycle_find(Task *task, const String *name)
{
    const Master *master = master_find(name);
    if (master == NULL) {
        char path[PATH_SIZE];
        if (path_normalize(name->text, name->length, path) != PATH_OK) {
            return value_nil();
        }
        const char *mark = strchr(path, '#');
        if (mark != NULL) {
            return find_clone(task, path, mark);
        }
        master = master_find(&(String){.length = (uint32_t)strlen(path), .text = path});
    }
    return master != NULL ? value_object(master->id) : value_nil();
}
