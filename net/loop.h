/*
 * The event loop. It runs on the main thread, which owns every socket, timer and signal handler;
 * other threads hand it work. With nothing to do it sleeps in the operating system.
 */
#ifndef NET_LOOP_H
#define NET_LOOP_H

#include <stdbool.h>
#include <stdint.h>

typedef void LoopFunction(void *data);

/* On the main thread, before anything else here. From then on SIGPIPE is ignored. */
void loop_init(void);

/* On the main thread. Returns after loop_stop(), and may then be called again. */
void loop_run(void);

/* From any thread, even before loop_run(). Calls handed over before it are made first. */
void loop_stop(void);

/* On the main thread, once no other thread uses the loop. Makes waiting calls; frees the alarms. */
void loop_close(void);

/* From any thread: has `function` called on the loop, later. Calls are made in order. */
void loop_call(LoopFunction *function, void *data);

/* On the main thread: has `function` called on the loop whenever the signal arrives. */
void loop_on_signal(int number, void (*function)(int number));

/* The process's memory that is in RAM, or 0 if the system does not tell. */
uint64_t loop_resident_bytes(void);

typedef struct Alarm Alarm;

/* From any thread. The alarm lasts until loop_close(). */
Alarm *alarm_create(LoopFunction *fire, void *data);

/*
 * From any thread: has the alarm fire on the loop, no sooner than `delay_ms` from now. An alarm
 * that is pending only ever moves earlier. It stops being pending just before it fires.
 */
void alarm_set(Alarm *alarm, uint64_t delay_ms);

/* The rest is for net/ itself. */

/* A call whose memory is the caller's. It may be posted again once its function has started. */
typedef struct LoopCall {
    LoopFunction *function;
    void *data;
    struct LoopCall *next;
} LoopCall;

void loop_post(LoopCall *call);

/* From within a call: has another made after those that were waiting with it. */
void loop_postpone(LoopCall *call);

/* On the main thread: makes the calls that are waiting, and any that those post. */
void loop_drain(void);

struct uv_loop_s *loop_uv(void);

/* For a libuv call that the server cannot go on without: a failure ends it, with a message. */
void loop_require(int status, const char *action);

#endif
