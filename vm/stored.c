/* Bodies, and the drafts that stand in for them while a task writes. */
#include "vm/stored.h"

#include "vm/host.h"

static const size_t page_size = PAGE_VALUES * sizeof(Value);

static size_t page_count(size_t size)
{
    return (size + PAGE_VALUES - 1) / PAGE_VALUES;
}

static size_t directory_size(size_t size)
{
    return sizeof(Body) + page_count(size) * sizeof(PageSlot);
}

/* A light-weight object's variables stay in one piece, because frames point at them. */
Body *body_alloc(Pool *pool, Tag tag, uint32_t size)
{
    Body *body;
    if (size <= LARGEST_FLAT_BODY || tag == TAG_LIGHT) {
        body = body_alloc_flat(pool, size);
    } else {
        body = pool_alloc(pool, directory_size(size));
        body->size = size;
        body->paged = true;
        for (size_t i = 0, count = page_count(size); i < count; i++) {
            Value *page = pool_alloc(pool, page_size);
            atomic_init(&body_pages(body)[i].page,
                        i == count - 1 ? memset(page, 0, page_size) : page);
            body_pages(body)[i].draft = NULL;
        }
    }
    atomic_init(&body->pairs, 0);
    atomic_init(&body->references, 0);
    return body;
}

static NEVER_INLINE void retire_paged(Pool *pool, Body *body)
{
    for (size_t i = 0; i < page_count(body->size); i++) {
        pool_retire(pool, atomic_load_explicit(&body_pages(body)[i].page, memory_order_relaxed),
                    page_size);
    }
    pool_retire(pool, body, directory_size(body->size));
}

void body_retire(Pool *pool, Body *body)
{
    if (body == NULL) {
        return;
    }
    if (body->paged) {
        retire_paged(pool, body);
    } else {
        pool_retire(pool, body, body_flat_size(body->size));
    }
}

void view_copy(const View *view, uint32_t start, uint32_t count, Value *to)
{
    for (uint32_t done = 0, run; done < count; done += run) {
        run = view_run(view, start + done);
        run = run < count - done ? run : count - done;
        values_copy(to + done, view_at(view, start + done), run);
    }
}

static Handle *make_whole(Vm *vm, const Stored *stored, uint32_t size)
{
    Handle *whole = handle_alloc(vm, stored->handle.tag, size);
    whole->master = stored->handle.master;
    return whole;
}

static NEVER_INLINE FLATTEN void start_draft(Vm *vm, Stored *stored)
{
    host_claim_owner(vm, cell_of(stored)->owner);
    View view = body_view(atomic_load_explicit(&stored->body, memory_order_acquire));
    Handle *whole = view.pages == NULL ? make_whole(vm, stored, view.size) : NULL;
    if (whole != NULL) {
        values_copy(whole->items, view.items, view.size);
        if (whole->tag == TAG_MAPPING) {
            whole->pairs = view.pairs;
            whole->references = view.references;
        }
    }
    stored->draft = (uint32_t)vm->drafts.count;
    Draft *draft = VECTOR_ADD(vm->drafts);
    draft->stored = stored;
    draft->whole.tag = whole != NULL ? whole->tag : TAG_NIL;
    draft->whole.handle = whole;
    draft->pairs = view.pairs;
    draft->references = view.references;
    draft->fresh = NULL;
    atomic_store_explicit(&stored->drafter, vm, memory_order_relaxed);
}

Draft *draft_open(Vm *vm, Handle *committed)
{
    Stored *stored = (Stored *)committed;
    if (atomic_load_explicit(&stored->drafter, memory_order_relaxed) != vm) {
        start_draft(vm, stored);
    }
    return &vm->drafts.items[stored->draft];
}

Value *draft_item(Vm *vm, Draft *draft, uint32_t index)
{
    if (draft->whole.tag != TAG_NIL) {
        return &draft->whole.handle->items[index];
    }
    Body *body = atomic_load_explicit(&draft->stored->body, memory_order_relaxed);
    PageSlot *slot = &body_pages(body)[index / PAGE_VALUES];
    if (slot->draft == NULL) {
        slot->draft = memcpy(vm_scratch(vm, page_size),
                             atomic_load_explicit(&slot->page, memory_order_relaxed), page_size);
        *VECTOR_ADD(vm->page_drafts) = (PageDraft){.slot = slot, .draft = draft->stored->draft};
    }
    return &slot->draft[index % PAGE_VALUES];
}

Handle *draft_replace(Vm *vm, Draft *draft)
{
    Handle *whole = make_whole(vm, draft->stored, 0);
    draft->whole = value_handle(whole);
    return whole;
}

NEVER_INLINE void drafts_close(Vm *vm)
{
    VECTOR_EACH (page, vm->page_drafts) {
        page->slot->draft = NULL;
        if (page->fresh != NULL) {
            pool_retire(vm->pool, page->fresh, page_size);
        }
    }
    VECTOR_EACH (draft, vm->drafts) {
        atomic_store_explicit(&draft->stored->drafter, NULL, memory_order_relaxed);
        body_retire(vm->pool, draft->fresh);
    }
    vm->page_drafts.count = vm->drafts.count = 0;
}
