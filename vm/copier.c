/* Copies values into heaps, from a work list, so that depth costs no C stack. */
#include "vm/copier.h"

#include "vm/host.h"

enum {
    /* A shorter string is copied for each place that holds it, which is cheaper than a look-up. */
    REMEMBERED_LENGTH = 64,
    HELD_LENGTH = 256, /* variables hold shorter ones by themselves */
    ANY_OWNER = 0,
    /* Each object that keeps a value has its own copy, so a commit may outgrow its task. */
    GROWTH_ALLOWED = 4,
};

static void charge(Copier *copier, size_t size)
{
    copier->size += size;
    if (UNLIKELY(copier->size > GROWTH_ALLOWED * vm_settings.task_memory)) {
        host_commit_too_large(copier->vm);
    }
}

/* Takes the text from the first copy made for any owner, so that all share it. */
static NEVER_INLINE String *keep_long_string(Copier *copier, const String *string)
{
    const String *source = string;
    if (string->length < SHARED_TEXT_LENGTH) {
        charge(copier, string->length);
    } else if (string->space != SPACE_COMMITTED) {
        TableEntry *first = table_enter(&copier->copies, (uintptr_t)string, ANY_OWNER);
        if (first->pointer == NULL) {
            charge(copier, string->length);
            first->pointer = heap_add_string(copier->vm->pool, copier->heap, copier->owner, string);
            return first->pointer;
        }
        source = first->pointer;
    }
    return heap_add_string(copier->vm->pool, copier->heap, copier->owner, source);
}

static bool is_kept_already(const Copier *copier, const String *string)
{
    return string->space == SPACE_INTERNED ||
           (string->space == SPACE_COMMITTED && copier->claimed &&
            cell_of(string)->owner == copier->owner);
}

static NEVER_INLINE String *keep_string(Copier *copier, String *string)
{
    if (is_kept_already(copier, string)) {
        return string;
    }
    if (string->length < REMEMBERED_LENGTH) {
        copier->size += sizeof(Cell) + sizeof(String) + string->length;
        return heap_add_string(copier->vm->pool, copier->heap, copier->owner, string);
    }
    TableEntry *known = table_find(&copier->copies, (uintptr_t)string, copier->owner);
    if (known != NULL) {
        return known->pointer;
    }
    String *copy = keep_long_string(copier, string);
    table_enter(&copier->copies, (uintptr_t)string, copier->owner)->pointer = copy;
    return copy;
}

static Handle *copy_handle(Copier *copier, const Handle *handle)
{
    Stored *copy = heap_add_handle(copier->vm->pool, copier->heap, copier->owner, handle);
    *VECTOR_ADD(copier->handles) = (HandleCopy){handle, copy};
    return &copy->handle;
}

static NEVER_INLINE Handle *keep_handle(Copier *copier, Handle *handle)
{
    if (handle->space == SPACE_COMMITTED && cell_of(handle)->owner == copier->owner) {
        if (!copier->claimed) {
            /* The owner must not collect its heap before it knows of the new reference. */
            host_claim_owner(copier->vm, copier->owner);
            copier->claimed = true;
        }
        return handle;
    }
    /* Most handles are new and have one keeper. Such a one says where its copy is listed. */
    if (handle->space != SPACE_COMMITTED) {
        const HandleCopy *listed =
            handle->copy < copier->handles.count ? &copier->handles.items[handle->copy] : NULL;
        if (listed != NULL && listed->from == handle) {
            if (cell_of(listed->to)->owner == copier->owner) {
                return &listed->to->handle;
            }
        } else if (copier->handles.count <= UINT16_MAX) {
            handle->copy = (uint16_t)copier->handles.count;
            return copy_handle(copier, handle);
        }
    }
    TableEntry *entry = table_enter(&copier->copies, (uintptr_t)handle, copier->owner);
    if (entry->pointer == NULL) {
        entry->pointer = copy_handle(copier, handle);
    }
    return entry->pointer;
}

/* What a place held may now be garbage, which brings the next collection nearer. */
static void note_dropped(Copier *copier, const Value *old)
{
    Tag tag = item_tag(old);
    if (tag == TAG_STRING) {
        copier->heap->credit -= old->string->length >= SHARED_TEXT_LENGTH ? old->string->length : 0;
    } else if (tag >= TAG_ARRAY) {
        const Body *body =
            atomic_load_explicit(&((const Stored *)old->handle)->body, memory_order_relaxed);
        copier->heap->credit -= (int64_t)body_flat_size(body->size);
    }
}

static void keep_values(Copier *copier, Value *values, const Value *old, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Value *value = &values[i];
        if (old != NULL) {
            if (old[i].bits == value->bits && old[i].tag == value->tag) {
                continue;
            }
            note_dropped(copier, &old[i]);
        }
        Tag tag = item_tag(value);
        if (tag == TAG_STRING) {
            value->string = keep_string(copier, value->string);
        } else if (tag >= TAG_ARRAY) {
            value->handle = keep_handle(copier, value->handle);
        }
    }
}

static Body *new_body(Copier *copier, Tag tag, const View *contents)
{
    charge(copier, sizeof(Stored) + body_flat_size(contents->size));
    Body *body = body_alloc(copier->vm->pool, tag, contents->size);
    if (tag == TAG_MAPPING) {
        atomic_init(&body->pairs, contents->pairs);
        atomic_init(&body->references, contents->references);
    }
    return body;
}

/* `old` is NULL or as large as the body. */
static void fill_body(Copier *copier, Body *body, const View *contents, const View *old)
{
    if (LIKELY(!body->paged)) {
        values_copy(body->items, contents->items, body->size);
        keep_values(copier, body->items, old != NULL ? old->items : NULL, body->size);
        return;
    }
    View target = body_view(body);
    for (uint32_t start = 0, run; start < target.size; start += run) {
        run = view_run(&target, start);
        Value *values = (Value *)view_at(&target, start);
        view_copy(contents, start, run, values);
        keep_values(copier, values, old != NULL ? view_at(old, start) : NULL, run);
    }
}

static NEVER_INLINE FLATTEN void fill_all(Copier *copier)
{
    while (copier->filled != copier->handles.count) {
        HandleCopy next = copier->handles.items[copier->filled++];
        View contents = view_of(copier->vm, next.from);
        Body *body = new_body(copier, next.from->tag, &contents);
        atomic_init(&next.to->body, body);
        copier->heap->credit -= (int64_t)body_flat_size(body->size);
        fill_body(copier, body, &contents, NULL);
    }
}

static void fill_new(Copier *copier)
{
    if (copier->filled != copier->handles.count) {
        fill_all(copier);
    }
}

void copier_keep(Copier *copier, Value *values, const Value *old, size_t count)
{
    keep_values(copier, values, old, count);
    fill_new(copier);
}

static bool is_held(const Value *variable)
{
    return variable->tag == TAG_STRING && variable->string->space == SPACE_LENT;
}

static void retire_held(Pool *pool, String *string)
{
    pool_retire(pool, string, sizeof *string + string->length);
}

static String *hold(Copier *copier, const String *string)
{
    String *copy = pool_alloc(copier->vm->pool, sizeof *copy + string->length);
    *copy = (String){.space = SPACE_LENT,
                     .length = string->length,
                     .hash = atomic_load_explicit(&string->hash, memory_order_relaxed),
                     .text = (char *)(copy + 1)};
    memcpy(copy + 1, string->text, string->length);
    return *VECTOR_ADD(copier->held) = copy;
}

static NEVER_INLINE void release_variable(Copier *copier, const Value *old)
{
    if (old->tag == TAG_STRING) {
        __builtin_prefetch(old->string);
        *VECTOR_ADD(copier->released) = (LostString){old->string, copier->owner};
    } else {
        note_dropped(copier, old);
    }
}

static NEVER_INLINE void keep_variable(Copier *copier, Value *variable)
{
    if (variable->tag != TAG_STRING) {
        variable->handle = keep_handle(copier, variable->handle);
    } else if (variable->string->length >= HELD_LENGTH) {
        variable->string = keep_string(copier, variable->string);
    } else if (!is_kept_already(copier, variable->string)) {
        variable->string = hold(copier, variable->string);
    }
}

static bool points(const Value *value)
{
    return (1U << TAG_STRING | 1U << TAG_ARRAY | 1U << TAG_MAPPING | 1U << TAG_LIGHT) >>
               value->tag &
           1;
}

/* For a new object, or one whose variables have been converted. */
static NEVER_INLINE void keep_all_variables(Copier *copier, Body *draft, const Body *old)
{
    for (uint32_t i = 1; old != NULL && i < old->size; i++) {
        release_variable(copier, &old->items[i]);
    }
    for (uint32_t i = 1; i < draft->size; i++) {
        if (points(&draft->items[i])) {
            keep_variable(copier, &draft->items[i]);
        }
    }
}

void copier_keep_variables(Copier *copier, Body *draft, const Body *old)
{
    if (UNLIKELY(old == NULL || old->items[0].bits != draft->items[0].bits)) {
        keep_all_variables(copier, draft, old);
    } else {
        const Value *before = old->items;
        for (Value *now = draft->items, *end = now + draft->size; before++, ++now != end;) {
            if (now->bits == before->bits && now->tag == before->tag) {
                continue;
            }
            if (UNLIKELY(points(before))) {
                release_variable(copier, before);
            }
            if (UNLIKELY(points(now))) {
                keep_variable(copier, now);
            }
        }
    }
    fill_new(copier);
}

void variables_retire(Pool *pool, Body *variables)
{
    for (uint32_t i = 1; variables != NULL && i < variables->size; i++) {
        if (is_held(&variables->items[i])) {
            retire_held(pool, variables->items[i].string);
        }
    }
    body_retire(pool, variables);
}

NEVER_INLINE void copier_settle(Copier *copier, bool committed)
{
    Pool *pool = copier->vm->pool;
    for (size_t i = 0; !committed && i < copier->held.count; i++) {
        retire_held(pool, copier->held.items[i]);
    }
    for (size_t i = 0; committed && i < copier->released.count; i++) {
        const LostString *lost = &copier->released.items[i];
        if (lost->string->space == SPACE_LENT) {
            retire_held(pool, lost->string);
        } else if (lost->string->length >= SHARED_TEXT_LENGTH) {
            host_heap(lost->owner)->credit -= lost->string->length;
        }
    }
    copier->held.count = copier->released.count = 0;
}

/* False if the owner has been destructed. */
static bool aim_at_owner(Copier *copier, const Draft *draft)
{
    uint32_t owner = cell_of(draft->stored)->owner;
    copier_aim(copier, owner, host_change_heap(copier->vm, owner), true);
    return copier->heap != NULL;
}

static void stage_whole(Copier *copier, Draft *draft)
{
    View contents = nursery_view(draft->whole.handle);
    View old = body_view(atomic_load_explicit(&draft->stored->body, memory_order_relaxed));
    draft->fresh = new_body(copier, draft->whole.handle->tag, &contents);
    if (old.size != contents.size) {
        copier->heap->credit -= (int64_t)body_flat_size(old.size);
    }
    fill_body(copier, draft->fresh, &contents, old.size == contents.size ? &old : NULL);
    fill_new(copier);
}

static void stage_page(Copier *copier, PageDraft *page)
{
    size_t size = PAGE_VALUES * sizeof(Value);
    page->fresh = memcpy(pool_alloc(copier->vm->pool, size), page->slot->draft, size);
    copier_keep(copier, page->fresh, atomic_load_explicit(&page->slot->page, memory_order_relaxed),
                PAGE_VALUES);
}

NEVER_INLINE FLATTEN void copier_stage_drafts(Copier *copier)
{
    Vm *vm = copier->vm;
    VECTOR_EACH (draft, vm->drafts) {
        if (draft->whole.tag != TAG_NIL && aim_at_owner(copier, draft)) {
            stage_whole(copier, draft);
        }
    }
    VECTOR_EACH (page, vm->page_drafts) {
        const Draft *draft = &vm->drafts.items[page->draft];
        if (draft->whole.tag == TAG_NIL && aim_at_owner(copier, draft)) {
            stage_page(copier, page);
        }
    }
}

static void publish_page(Vm *vm, PageDraft *page)
{
    const Draft *draft = &vm->drafts.items[page->draft];
    Body *body = atomic_load_explicit(&draft->stored->body, memory_order_relaxed);
    Value *old = atomic_load_explicit(&page->slot->page, memory_order_relaxed);
    host_replacing(cell_of(draft->stored)->owner, &page->slot->page, old);
    atomic_store_explicit(&page->slot->page, page->fresh, memory_order_release);
    if (draft->stored->handle.tag == TAG_MAPPING) {
        atomic_store_explicit(&body->pairs, draft->pairs, memory_order_relaxed);
        atomic_store_explicit(&body->references, draft->references, memory_order_relaxed);
    }
    pool_retire(vm->pool, old, PAGE_VALUES * sizeof(Value));
    page->fresh = NULL;
}

static void publish_body(Vm *vm, Draft *draft)
{
    Body *old = atomic_load_explicit(&draft->stored->body, memory_order_relaxed);
    host_replacing(cell_of(draft->stored)->owner, &draft->stored->body, old);
    atomic_store_explicit(&draft->stored->body, draft->fresh, memory_order_release);
    body_retire(vm->pool, old);
    draft->fresh = NULL;
}

NEVER_INLINE FLATTEN void drafts_publish(Vm *vm)
{
    VECTOR_EACH (page, vm->page_drafts) {
        if (page->fresh != NULL) {
            publish_page(vm, page);
        }
    }
    VECTOR_EACH (draft, vm->drafts) {
        if (draft->fresh != NULL) {
            publish_body(vm, draft);
        }
    }
}

void copier_reset(Copier *copier)
{
    table_clear(&copier->copies);
    copier->handles.count = copier->filled = copier->size = 0;
}
