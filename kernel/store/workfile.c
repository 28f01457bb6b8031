/* The life of the working database: made, named, written, closed. */
#include "kernel/store/workfile.h"

#include "kernel/server.h"
#include "kernel/store/cut_writer.h"
#include "kernel/store/files.h"
#include "kernel/store/swap.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static char *swap_path, *path, *fresh_path;
static bool is_durable;
static bool has_name;    /* `path` holds this world */
static bool feeds_swap;  /* objects are loaded from it */
static Database *origin; /* the snapshot, until then */
static Database *writer;
static uint32_t extent;

void workfile_init(const char *swap_file, bool durable)
{
    is_durable = durable;
    swap_path = files_name(swap_file, "");
    path = files_name(swap_path, durable ? "" : ".scratch");
    fresh_path = files_name(path, ".new");
}

void workfile_resume(const World *world)
{
    has_name = feeds_swap = true;
    extent = (uint32_t)world->extent;
}

void workfile_start_from(Database *snapshot, const World *world)
{
    origin = snapshot;
    extent = (uint32_t)world->extent;
}

bool workfile_prepare(bool (*go_on)(void))
{
    if (writer != NULL) {
        return true;
    }
    if (has_name) {
        writer = database_open(path, is_durable ? DATABASE_DURABLE : DATABASE_SCRATCH);
        return writer != NULL;
    }
    writer = files_lock(swap_path) ? database_open(fresh_path, DATABASE_FRESH) : NULL;
    return writer != NULL &&
           (origin != NULL ? database_copy(writer, origin, go_on) : database_format(writer));
}

bool workfile_write(Cut *cut)
{
    if (!database_begin(writer)) {
        cut_drop(cut);
        return false;
    }
    return cut_write(cut, writer);
}

/* No earlier world is ever overwritten. */
static char *name_for_previous(void)
{
    char suffix[64];
    char *name = NULL;
    struct tm parts;
    for (time_t when = time(NULL); name == NULL || access(name, F_OK) == 0; when++) {
        free(name);
        strftime(suffix, sizeof suffix, ".before-%Y%m%d-%H%M%S", gmtime_r(&when, &parts));
        name = files_name(path, suffix);
    }
    return name;
}

static bool take_name(void)
{
    database_close(writer);
    writer = NULL;
    if (!is_durable) {
        files_remove(path);
        has_name = rename(fresh_path, path) == 0 || fault_of_system("replace", path);
        return has_name;
    }
    char *previous = name_for_previous();
    has_name = files_install(fresh_path, path, previous);
    if (access(previous, F_OK) == 0) {
        server_log("the previous checkpoint is kept as %s", previous);
    }
    free(previous);
    return has_name;
}

static bool feed_swap(void)
{
    Database *reader = workfile_prepare(NULL) ? database_open(path, DATABASE_READER) : NULL;
    if (reader != NULL) {
        swap_use(reader);
        database_close(origin);
        origin = NULL;
        feeds_swap = true;
    }
    return feeds_swap;
}

bool workfile_commit(Cut *cut)
{
    if (!cut_finish(cut, writer, extent) || !database_commit(writer) ||
        (!has_name && !take_name())) {
        return false;
    }
    extent = (uint32_t)cut->world.extent;
    return feeds_swap || feed_swap();
}

void workfile_abort(void)
{
    database_close(writer);
    writer = NULL;
    if (files_are_locked()) {
        unlink(fresh_path);
    }
}

Database *workfile_pin(void)
{
    Database *reader = database_open(path, DATABASE_READER);
    if (reader != NULL && !database_begin(reader)) {
        database_close(reader);
        return NULL;
    }
    return reader;
}

void workfile_close(void)
{
    swap_use(NULL);
    database_close(origin);
    origin = NULL;
    workfile_abort();
    if (has_name && !is_durable) {
        files_remove(path);
    }
    files_unlock();
}
