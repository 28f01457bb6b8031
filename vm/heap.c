/* Cells: making them, and finding and retiring those that their object no longer reaches. */
#include "vm/heap.h"

#include "vm/stored.h"

/* Counted when a heap gains or loses it, never while a task only passes it around. */
typedef struct SharedText {
    _Atomic size_t users;
    size_t length;
    char bytes[];
} SharedText;

static _Atomic int64_t shared_size;

static void *add_cell(Pool *pool, Heap *heap, uint32_t owner, CellKind kind, size_t size)
{
    Cell *cell = pool_alloc(pool, sizeof *cell + size);
    *cell = (Cell){.next = heap->cells, .owner = owner, .kind = kind};
    heap->cells = cell;
    heap->credit -= (int64_t)(sizeof *cell + size);
    return cell + 1;
}

static SharedText *shared_text_of(const String *string)
{
    return (SharedText *)(string->text - offsetof(SharedText, bytes));
}

/* Counts go down only after retirement, so the count that keeps `string` readable still stands. */
static char *share_text(const String *string)
{
    if (string->space == SPACE_COMMITTED) {
        atomic_fetch_add_explicit(&shared_text_of(string)->users, 1, memory_order_relaxed);
        return string->text;
    }
    SharedText *shared = memory_alloc(sizeof *shared + string->length);
    atomic_init(&shared->users, 1);
    shared->length = string->length;
    atomic_fetch_add_explicit(&shared_size, string->length, memory_order_relaxed);
    return memcpy(shared->bytes, string->text, string->length);
}

static void unshare_text(void *data)
{
    SharedText *shared = data;
    if (atomic_fetch_sub_explicit(&shared->users, 1, memory_order_acq_rel) == 1) {
        atomic_fetch_sub_explicit(&shared_size, (int64_t)shared->length, memory_order_relaxed);
        free(shared);
    }
}

int64_t heaps_size(void)
{
    return pools_size() + atomic_load_explicit(&shared_size, memory_order_relaxed);
}

String *heap_add_string(Pool *pool, Heap *heap, uint32_t owner, const String *string)
{
    String *copy;
    if (string->length >= SHARED_TEXT_LENGTH) {
        copy = add_cell(pool, heap, owner, CELL_SHARED_STRING, sizeof *copy);
        copy->text = share_text(string);
        heap->credit -= string->length;
    } else {
        copy = add_cell(pool, heap, owner, CELL_STRING, sizeof *copy + string->length);
        copy->text = memcpy(copy + 1, string->text, string->length);
    }
    copy->space = SPACE_COMMITTED;
    copy->length = string->length;
    copy->spare = 0;
    atomic_init(&copy->hash, atomic_load_explicit(&string->hash, memory_order_relaxed));
    return copy;
}

Stored *heap_add_handle(Pool *pool, Heap *heap, uint32_t owner, const Handle *handle)
{
    Stored *stored = add_cell(pool, heap, owner, CELL_HANDLE, sizeof *stored);
    *stored = (Stored){.handle = {
                           .space = SPACE_COMMITTED,
                           .tag = handle->tag,
                           .size = handle->size,
                           .serial = handle->serial,
                           .master = handle->tag == TAG_LIGHT ? handle->master : 0,
                       }};
    return stored;
}

void heap_adopt(Heap *heap, Heap *from)
{
    if (from->cells != NULL) {
        Cell *last = from->cells;
        while (last->next != NULL) {
            last = last->next;
        }
        last->next = heap->cells;
        heap->cells = from->cells;
    }
    heap->credit += from->credit;
    *from = (Heap){0};
}

static Body *body_of_cell(const Cell *cell)
{
    return atomic_load_explicit(&((Stored *)(cell + 1))->body, memory_order_relaxed);
}

static void retire_cell(Pool *pool, Cell *cell)
{
    const String *string = (const String *)(cell + 1);
    size_t size = sizeof *cell + sizeof *string;
    if (cell->kind == CELL_STRING) {
        size += string->length;
    } else if (cell->kind == CELL_SHARED_STRING) {
        pool_retire_with(pool, unshare_text, shared_text_of(string), string->length);
    } else {
        size = sizeof *cell + sizeof(Stored);
        body_retire(pool, body_of_cell(cell));
    }
    pool_retire(pool, cell, size);
}

void heap_retire(Pool *pool, Heap *heap)
{
    for (Cell *cell = heap->cells; cell != NULL; cell = cell->next) {
        retire_cell(pool, cell);
    }
    *heap = (Heap){0};
}

static void mark_values(Vm *vm, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Tag tag = item_tag(&values[i]);
        if (tag == TAG_STRING) {
            if (values[i].string->space == SPACE_COMMITTED) {
                cell_of(values[i].string)->marked = true;
            }
        } else if (tag >= TAG_ARRAY && !cell_of(values[i].handle)->marked) {
            cell_of(values[i].handle)->marked = true;
            *VECTOR_ADD(vm->unvisited) = values[i].handle;
        }
    }
}

void heap_mark(Vm *vm, const Value *roots, size_t count)
{
    mark_values(vm, roots, count);
    while (vm->unvisited.count != 0) {
        View view = body_view(body_of_cell(cell_of(vm->unvisited.items[--vm->unvisited.count])));
        for (uint32_t start = 0, run; start < view.size; start += run) {
            run = view_run(&view, start);
            mark_values(vm, view_at(&view, start), run);
        }
    }
}

static size_t cell_weight(const Cell *cell)
{
    if (cell->kind == CELL_HANDLE) {
        return sizeof *cell + sizeof(Stored) + body_of_cell(cell)->size * sizeof(Value);
    }
    return sizeof *cell + sizeof(String) + ((const String *)(cell + 1))->length;
}

void heap_sweep(Pool *pool, Heap *heap, size_t root_count)
{
    size_t alive = root_count * sizeof(Value);
    for (Cell **link = &heap->cells, *cell; (cell = *link) != NULL;) {
        if (cell->marked) {
            cell->marked = false;
            alive += cell_weight(cell);
            link = &cell->next;
        } else {
            *link = cell->next;
            retire_cell(pool, cell);
        }
    }
    heap->credit = (int64_t)alive;
}
