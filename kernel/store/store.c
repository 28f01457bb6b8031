/*
 * The store's three threads. The pacer pauses the executors and takes a cut when one is due, the
 * writer writes each cut, and a copier makes a snapshot of the result while checkpoints go on.
 *
 * A cut can be taken while the one before is being committed. It then builds on that one, and is
 * dropped with it if that fails. What fails is owed, and tried again with a later cut.
 */
#include "kernel/store/store.h"

#include "kernel/gate.h"
#include "kernel/server.h"
#include "kernel/store/files.h"
#include "kernel/store/swapper.h"
#include "kernel/store/workfile.h"

#include <signal.h>

enum {
    MEBIBYTE = 1024 * 1024,
    IDLE_SECONDS = 60,      /* between checkpoints that only record the time */
    COMPLAINT_SECONDS = 60, /* between messages about one fault */
    LAST_ATTEMPTS = 5,
};

static const int64_t retry_delay = SECOND;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

/* Under the lock. */
static struct {
    Cut *open;
    bool is_writing, is_copying;
    bool has_begun, is_stopping, has_stopped;
    bool owes_cut, owes_snapshot, owes_swap_out;
    uint64_t taken, ended; /* counts of cuts */
    uint64_t last_cut;     /* the number of the last that was committed */
    int64_t cut_at, saved_at, retry_at, complained_at;
} store;

static pthread_t pacer, writer, copier;
static bool has_copier; /* the writer's */
static _Atomic bool needs_file = true;
static char *dump_path;

static bool has_checkpoints(void)
{
    return server_config->checkpoint_interval != 0;
}

static void await_change(void)
{
    pthread_cond_wait(&changed, &lock);
}

static void await_change_until(int64_t deadline)
{
    pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC,
                           &(struct timespec){deadline / SECOND, deadline % SECOND});
}

static void announce_and_unlock(void)
{
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void set(bool *flag)
{
    pthread_mutex_lock(&lock);
    *flag = true;
    announce_and_unlock();
}

static void note_failure(bool of_snapshot)
{
    int64_t now = clock_now();
    if (store.retry_at == 0 || now - store.complained_at > (int64_t)COMPLAINT_SECONDS * SECOND ||
        (of_snapshot && !store.owes_snapshot)) {
        server_log("cannot write %s: %s; the last good one is kept, and this is tried again",
                   of_snapshot         ? "the snapshot"
                   : has_checkpoints() ? "a checkpoint"
                                       : "the swap file",
                   fault_text());
        store.complained_at = now;
    }
    store.retry_at = now + retry_delay;
    store.owes_snapshot |= of_snapshot;
    store.owes_cut = true;
}

static void note_success(void)
{
    if (store.retry_at != 0 && !store.owes_snapshot) {
        server_log("the world is being written again");
        store.retry_at = 0;
    }
}

static void *copier_main(void *pinned)
{
    bool done = files_write_snapshot(pinned, dump_path);
    database_close(pinned);
    pthread_mutex_lock(&lock);
    if (done) {
        store.owes_snapshot = false;
        note_success();
    } else {
        note_failure(true);
    }
    store.is_copying = false;
    announce_and_unlock();
    return NULL;
}

static void join_copier(void)
{
    if (has_copier) {
        pthread_join(copier, NULL);
        has_copier = false;
    }
}

static bool start_copier(void)
{
    join_copier();
    Database *pinned = workfile_pin();
    if (pinned != NULL) {
        set(&store.is_copying);
        has_copier = pthread_create(&copier, NULL, copier_main, pinned) == 0;
        if (!has_copier) {
            copier_main(pinned);
        }
    }
    return pinned != NULL;
}

static bool file_is_needed(void)
{
    return atomic_load(&needs_file);
}

static bool write_and_commit(Cut *cut)
{
    bool done = workfile_prepare(NULL);
    if (done) {
        done = workfile_write(cut);
    } else {
        cut_drop(cut);
    }
    pthread_mutex_lock(&lock);
    store.open = NULL;
    announce_and_unlock();
    done = done && workfile_commit(cut);
    if (!done) {
        workfile_abort();
    }
    return done;
}

/* Called and left with the lock. */
static void write_open_cut(void)
{
    Cut *cut = store.open;
    bool swaps_out = store.owes_swap_out;
    store.owes_swap_out = false;
    store.is_writing = true;
    pthread_mutex_unlock(&lock);

    bool committed = write_and_commit(cut);
    bool for_snapshot = cut->for_snapshot;
    uint64_t number = cut->world.cut;
    int64_t cut_at = cut->taken_at;
    cut_end(cut, committed);
    bool done = committed && (!for_snapshot || start_copier());
    if (committed && swaps_out) {
        swapper_drop_all();
    }

    pthread_mutex_lock(&lock);
    if (!committed && store.open != NULL) {
        for_snapshot |= store.open->for_snapshot;
        cut_drop(store.open);
        cut_end(store.open, false);
        store.open = NULL;
        store.ended++;
    }
    if (committed) {
        store.last_cut = number;
        store.saved_at = cut_at;
    }
    if (done) {
        note_success();
    } else {
        note_failure(for_snapshot);
    }
    store.ended++;
}

/* A restored snapshot is copied at once, so that the world does not depend on that file. */
static void *writer_main(void *copies_first)
{
    if (copies_first != NULL && !workfile_prepare(file_is_needed)) {
        workfile_abort();
    }
    pthread_mutex_lock(&lock);
    for (;;) {
        store.is_writing = false;
        pthread_cond_broadcast(&changed);
        while (store.open == NULL && !store.has_stopped) {
            await_change();
        }
        if (store.open == NULL) {
            break;
        }
        write_open_cut();
    }
    pthread_mutex_unlock(&lock);
    join_copier();
    return NULL;
}

/* With the lock, while no commit is under way. Only an earlier snapshot's cut is waited for. */
static void open_cut(bool for_snapshot)
{
    if (store.open == NULL || store.open->for_snapshot || !cut_retake(store.open)) {
        while (store.open != NULL) {
            await_change();
        }
        store.open = cut_take();
        store.taken++;
    }
    store.open->for_snapshot = for_snapshot || (store.owes_snapshot && !store.is_copying);
    store.cut_at = store.open->taken_at;
    store.owes_cut = false;
    pthread_cond_broadcast(&changed);
}

static uint64_t count_commits(void)
{
    uint64_t commits = 0;
    for (uint32_t i = 0; i < executor_count; i++) {
        commits += PEEK(executor_at(i)->counts.commits);
    }
    return commits;
}

/* Called and left with the lock. */
static void pause_for_cut(void)
{
    pthread_mutex_unlock(&lock);
    bool paused = gate_pause();
    pthread_mutex_lock(&lock);
    if (paused && store.open == NULL) {
        open_cut(false);
    }
    gate_reopen();
    store.is_stopping |= !paused;
}

static void *pacer_main(void *data)
{
    int64_t interval = server_config->checkpoint_interval * SECOND;
    int64_t next = INT64_MAX;
    uint64_t commits = 0;
    pthread_mutex_lock(&lock);
    while (!store.is_stopping) {
        int64_t now = clock_now();
        int64_t due = store.owes_cut ? store.retry_at : next;
        if (!store.has_begun || store.open != NULL || store.is_writing || due == INT64_MAX) {
            await_change();
        } else if (now < due) {
            await_change_until(due);
        } else {
            next = interval != 0 ? now + interval : INT64_MAX;
            if (store.owes_cut || commits != count_commits() ||
                now - store.cut_at >= (int64_t)IDLE_SECONDS * SECOND) {
                commits = count_commits();
                pause_for_cut();
            }
        }
    }
    pthread_mutex_unlock(&lock);
    return data;
}

void store_start(bool has_snapshot)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is a full disk like any other */
    dump_path = files_name(server_config->dump_file, "");
    cut_init();
    swapper_init(server_config->memory_limit * MEBIBYTE);
    store.owes_cut = has_snapshot || has_checkpoints();
    store.is_writing = true;
    pthread_create(&writer, NULL, writer_main, has_snapshot ? &store : NULL);
    pthread_create(&pacer, NULL, pacer_main, NULL);
}

void store_begin_checkpoints(void)
{
    set(&store.has_begun);
}

void store_snapshot(void)
{
    pthread_mutex_lock(&lock);
    open_cut(true);
    pthread_mutex_unlock(&lock);
}

static void await_quiet(void)
{
    while (store.open != NULL || store.is_writing || store.is_copying) {
        await_change();
    }
}

bool store_await_snapshot(uint64_t *cut)
{
    pthread_mutex_lock(&lock);
    await_quiet();
    *cut = store.last_cut;
    bool done = !store.owes_snapshot;
    pthread_mutex_unlock(&lock);
    return done;
}

void store_hasten_checkpoint(void)
{
    set(&store.owes_cut);
}

void store_await_checkpoint(void)
{
    pthread_mutex_lock(&lock);
    store.owes_cut = true;
    pthread_cond_broadcast(&changed);
    for (uint64_t before = store.taken; store.ended <= before && store.has_begun &&
                                        store.retry_at == 0 && gate_state() != GATE_CLOSED;) {
        await_change_until(clock_now() + retry_delay);
    }
    pthread_mutex_unlock(&lock);
}

void store_swap_out(void)
{
    pthread_mutex_lock(&lock);
    store.owes_swap_out = store.owes_cut = true;
    announce_and_unlock();
}

double store_checkpoint_age(void)
{
    pthread_mutex_lock(&lock);
    int64_t saved_at = has_checkpoints() ? store.saved_at : 0;
    pthread_mutex_unlock(&lock);
    return saved_at != 0 ? (double)(clock_now() - saved_at) / SECOND : -1;
}

bool store_stop(bool last_checkpoint)
{
    set(&store.is_stopping);
    pthread_join(pacer, NULL);
    pthread_mutex_lock(&lock);
    bool owes_checkpoint = last_checkpoint && has_checkpoints() && store.has_begun;
    atomic_store(&needs_file, owes_checkpoint || store.open != NULL);
    await_quiet();
    for (int attempt = 0; attempt < LAST_ATTEMPTS && (owes_checkpoint || store.owes_snapshot);
         attempt++) {
        while (clock_now() < store.retry_at) {
            await_change_until(store.retry_at);
        }
        open_cut(false);
        await_quiet();
        owes_checkpoint = owes_checkpoint && store.saved_at != store.cut_at;
    }
    bool done = !owes_checkpoint && !store.owes_snapshot;
    if (!done) {
        server_log("stopping without %s", owes_checkpoint ? "a last checkpoint" : "the snapshot");
    }
    store.has_stopped = true;
    announce_and_unlock();
    pthread_join(writer, NULL);
    workfile_close();
    return done;
}
