/*
 * Committed arrays, mappings and light-weight objects, and a task's drafts of them.
 *
 * A Stored is a handle that never moves. It points at a Body, whose values never change: a commit
 * puts a new body in its place, or for a large one, new pages in the places of those that it wrote.
 *
 * A task that writes a Stored first claims its owner, which makes it the only writer, and then
 * leaves its own address in `drafter`. It reads its draft, while everybody else reads the body.
 * The draft of a small body is a whole copy in the nursery. The draft of a large one is a copy of
 * each page that is written, until a mapping needs another size.
 */
#ifndef VM_STORED_H
#define VM_STORED_H

#include "vm/heap.h"
#include "vm/vm.h"

enum {
    PAGE_VALUES = 16,
    LARGEST_FLAT_BODY = 64,
};

typedef struct PageSlot {
    Value *_Atomic page;
    Value *draft; /* for the drafter's eyes only */
} PageSlot;

typedef struct Body {
    uint32_t size; /* in values */
    bool paged;
    _Atomic uint32_t pairs; /* a mapping's, as in a Handle; these change with its pages */
    _Atomic uint32_t references;
    Value items[]; /* or PageSlots */
} Body;

typedef struct Stored {
    Handle handle;
    Body *_Atomic body; /* a commit's release pairs with each reader's acquire */
    Vm *_Atomic drafter;
    uint32_t draft; /* an index in the drafter's `drafts` */
} Stored;

typedef struct Draft {
    Stored *stored;
    Value whole; /* a handle in the nursery, or TAG_NIL while pages are drafted one by one */
    uint32_t pairs, references; /* while they are */
    Body *fresh;                /* made by commit */
} Draft;

typedef struct PageDraft {
    PageSlot *slot;
    uint32_t draft; /* an index in `drafts` */
    Value *fresh;   /* made by commit */
} PageDraft;

/* The contents of any handle as this task sees them, until it is written or LPC code runs. */
typedef struct View {
    const Value *items; /* unless it has pages */
    const PageSlot *pages;
    uint32_t size, pairs, references;
    bool drafted;
} View;

/* A mapping keeps the hash of a key in the high half of its tag. */
static inline Tag item_tag(const Value *item)
{
    return (Tag)(uint8_t)item->tag;
}

static inline PageSlot *body_pages(const Body *body)
{
    return (PageSlot *)body->items;
}

static inline size_t body_flat_size(size_t values)
{
    return sizeof(Body) + values * sizeof(Value);
}

/* A body in one piece, for the caller to fill. */
static inline Body *body_alloc_flat(Pool *pool, uint32_t size)
{
    Body *body = pool_alloc(pool, body_flat_size(size));
    body->size = size;
    body->paged = false;
    return body;
}

/* A body for a handle of that tag, with pages if it is large. Only the last page is nil-filled. */
Body *body_alloc(Pool *pool, Tag tag, uint32_t size);
void body_retire(Pool *pool, Body *body);

static inline View body_view(const Body *body)
{
    return (View){
        .items = body->items,
        .pages = body->paged ? body_pages(body) : NULL,
        .size = body->size,
        .pairs = atomic_load_explicit(&body->pairs, memory_order_relaxed),
        .references = atomic_load_explicit(&body->references, memory_order_relaxed),
    };
}

static inline View nursery_view(const Handle *handle)
{
    return (View){.items = handle->items,
                  .size = handle->size,
                  .pairs = handle->pairs,
                  .references = handle->references};
}

ALWAYS_INLINE View view_of(Vm *vm, const Handle *handle)
{
    if (handle->space != SPACE_COMMITTED) {
        return nursery_view(handle);
    }
    const Stored *stored = (const Stored *)handle;
    View view = body_view(atomic_load_explicit(&stored->body, memory_order_acquire));
    if (atomic_load_explicit(&stored->drafter, memory_order_relaxed) == vm) {
        const Draft *draft = &vm->drafts.items[stored->draft];
        if (draft->whole.tag != TAG_NIL) {
            return nursery_view(draft->whole.handle);
        }
        view.pairs = draft->pairs;
        view.references = draft->references;
        view.drafted = true;
    }
    return view;
}

ALWAYS_INLINE const Value *view_at(const View *view, uint32_t index)
{
    if (view->pages == NULL) {
        return &view->items[index];
    }
    const PageSlot *slot = &view->pages[index / PAGE_VALUES];
    const Value *page = view->drafted && slot->draft != NULL
                            ? slot->draft
                            : atomic_load_explicit(&slot->page, memory_order_acquire);
    return &page[index % PAGE_VALUES];
}

/* How many values lie in a row from view_at(index). */
static inline uint32_t view_run(const View *view, uint32_t index)
{
    uint32_t left = view->size - index;
    uint32_t in_page = PAGE_VALUES - index % PAGE_VALUES;
    return view->pages != NULL && in_page < left ? in_page : left;
}

void view_copy(const View *view, uint32_t start, uint32_t count, Value *to);

/* Claims the owner and starts a draft, unless there is one. Valid until the next draft starts. */
Draft *draft_open(Vm *vm, Handle *committed);

/* Where to write an item of a drafted handle. */
Value *draft_item(Vm *vm, Draft *draft, uint32_t index);

/* Gives the draft a nursery handle with no items yet, in place of what it had. */
Handle *draft_replace(Vm *vm, Draft *draft);

/* When the task ends, before its claims are released. Retires what commit made and did not use. */
void drafts_close(Vm *vm);

/* A handle in the nursery with room for `size` items, which are not set. */
static inline Handle *handle_alloc(Vm *vm, Tag tag, size_t size)
{
    Handle *handle = vm_scratch(vm, sizeof *handle + size * sizeof(Value));
    handle->space = SPACE_NURSERY;
    handle->tag = tag;
    handle->size = (uint32_t)size;
    handle->items = (Value *)(handle + 1);
    handle->serial = vm->next_serial;
    handle->master = 0;
    vm->next_serial += SERIAL_STEP;
    return handle;
}

/* Short runs are the rule, and their values were often just written a word at a time. */
ALWAYS_INLINE void values_copy(Value *to, const Value *from, size_t count)
{
    if (count > 8) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        value_move(&to[i], &from[i]);
        __asm__ volatile(""); /* or the loop is turned back into memcpy */
    }
}

#endif
