/* Reads a callout's arguments, and looks after the parcels that hold them. */
#include "kernel/callout.h"

void callout_decode(const Callout *callout, const Value *staged, CalloutCall *call)
{
    call->function = callout->function;
    if (callout->kind == CALLOUT_INLINE) {
        call->args = call->room;
        call->count = callout->inline_count;
        callout_unpack(callout, call->room);
        return;
    }
    call->args =
        (callout->kind == CALLOUT_STAGED ? staged : callout->parcel->values) + callout->first;
    call->count = callout->count;
    if (call->function == NULL) {
        call->function = call->args++->string;
        call->count--;
    }
}

Parcel *parcel_new(Pool *pool, uint32_t count, size_t extra, bool has_cells)
{
    size_t size = sizeof(Parcel) + count * sizeof(Value) + extra;
    Parcel *parcel = pool_alloc(pool, size);
    *parcel = (Parcel){.size = size, .count = count, .has_cells = has_cells};
    return parcel;
}

void callout_adopt(const Callout *callout, Object *target)
{
    Parcel *parcel = callout->kind == CALLOUT_PARCEL ? callout->parcel : NULL;
    if (parcel == NULL || !parcel->has_cells || parcel->link != NULL) {
        return;
    }
    heap_adopt(&target->heap, &parcel->heap);
    parcel->next = target->parcels;
    parcel->link = &target->parcels;
    if (parcel->next != NULL) {
        parcel->next->link = &parcel->next;
    }
    target->parcels = parcel;
}

/* A destructed target has dropped its list and its heap, so then nothing is unlinked. */
static NEVER_INLINE void release_parcel(Pool *pool, Parcel *parcel, Object *target)
{
    if (parcel->has_cells) {
        if (atomic_fetch_sub_explicit(&parcel->pending, 1, memory_order_acq_rel) != 1) {
            return;
        }
        if (target != NULL && parcel->link != NULL) {
            *parcel->link = parcel->next;
            if (parcel->next != NULL) {
                parcel->next->link = parcel->link;
            }
        }
        heap_retire(pool, &parcel->heap);
    }
    pool_retire(pool, parcel, parcel->size);
}

void callout_release(Pool *pool, const Callout *callout, Object *target)
{
    if (callout->kind == CALLOUT_PARCEL) {
        release_parcel(pool, callout->parcel, target);
    }
}
