/* The record of an object's pending callouts. */
#ifndef KERNEL_STORE_CALLOUTS_H
#define KERNEL_STORE_CALLOUTS_H

#include "kernel/store/changes.h"
#include "kernel/store/values.h"

/*
 * Callouts of any sort are passed here as Timers. One that is already due has a `due` of 0 and its
 * position among those as its `place`.
 *
 * Stored times are on the world's clock, which stands still while the server is down.
 */
int64_t callouts_clock(void);
void callouts_set_clock(int64_t now);

/* Whether their arguments may be shared with the object's variables. */
bool callouts_may_join(const TimerCopies *callouts);
void callouts_encode(Encoder *encoder, const TimerCopies *callouts);

/* Whether a record can be decoded only after that of its object, with the same decoder. */
bool callouts_are_joined(const Buffer *bytes);

/* Adds them to those that await callouts_start(). False if the record is damaged. */
bool callouts_decode(Decoder *decoder, const Buffer *bytes);

/* In a solo task: hands them to the timers and the queues. */
void callouts_start(Task *task);

#endif
