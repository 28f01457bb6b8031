/* Chooses and opens the file that a world starts from. */
#include "kernel/store/origin.h"

#include "kernel/server.h"
#include "kernel/store/files.h"
#include "kernel/store/swap.h"
#include "kernel/store/workfile.h"

#include <errno.h>
#include <unistd.h>

static Database *open_world(const char *path, DatabaseMode mode, World *world)
{
    Database *database = database_open(path, mode);
    if (database != NULL && !world_read(database, world)) {
        database_close(database);
        return NULL;
    }
    return database;
}

static Database *open_snapshot(const char *path, World *world)
{
    bool usable = database_check_file(path) &&
                  (files_absorb_log(path) || fault("%s is damaged, or in use by a server", path));
    return usable ? open_world(path, DATABASE_FROZEN, world) : NULL;
}

static Database *open_checkpoint(const char *path, World *world)
{
    return database_check_file(path) ? open_world(path, DATABASE_READER, world) : NULL;
}

/* A hotboot's snapshot is a copy of the checkpoint, which then need not be made anew. */
static Database *prefer_checkpoint(Origin *origin, Database *snapshot, const char *path)
{
    World world = {0};
    Database *checkpoint = open_checkpoint(path, &world);
    bool is_same = checkpoint != NULL && world.cut == origin->world.cut;
    VECTOR_FREE(world.connected);
    database_close(is_same ? snapshot : checkpoint);
    origin->kind = is_same ? ORIGIN_CHECKPOINT : ORIGIN_SNAPSHOT;
    return is_same ? checkpoint : snapshot;
}

static bool restore(Origin *origin, Database *database)
{
    swap_use(database);
    if (!world_restore(database, &origin->world)) {
        return false;
    }
    if (origin->kind == ORIGIN_CHECKPOINT) {
        workfile_resume(&origin->world);
        return true;
    }
    Database *second = database_open(database_path(database), DATABASE_FROZEN);
    workfile_start_from(second, &origin->world);
    return second != NULL;
}

static bool restore_from(Origin *origin, const char *snapshot, const char *checkpoint, bool hotboot)
{
    Database *database = NULL;
    if (snapshot != NULL) {
        origin->kind = ORIGIN_SNAPSHOT;
        database = open_snapshot(snapshot, &origin->world);
        if (database != NULL && checkpoint != NULL && hotboot) {
            database = prefer_checkpoint(origin, database, checkpoint);
        }
    } else if (checkpoint != NULL) {
        origin->kind = ORIGIN_CHECKPOINT;
        database = open_checkpoint(checkpoint, &origin->world);
    }
    if (origin->kind == ORIGIN_COLD || (database != NULL && restore(origin, database))) {
        return true;
    }
    return origin->kind == ORIGIN_CHECKPOINT &&
           fault("%s; name a snapshot or give --cold to start otherwise, which keeps that file",
                 fault_text());
}

static bool lock_files(const Config *config)
{
    if (config->checkpoint_interval != 0 && strcmp(config->swap_file, config->dump_file) == 0) {
        return fault("`swap_file` and `dump_file` must differ");
    }
    return (config->checkpoint_interval == 0 && config->memory_limit == 0) ||
           files_lock(config->swap_file);
}

bool origin_restore(Origin *origin, const char *snapshot, bool cold, const uint64_t *hotboot_cut)
{
    const Config *config = server_config;
    bool has_checkpoints = config->checkpoint_interval != 0;
    char *checkpoint = files_name(config->swap_file, "");
    workfile_init(config->swap_file, has_checkpoints);
    bool done = lock_files(config);
    bool resumable = has_checkpoints && !cold && (access(checkpoint, F_OK) == 0 || errno != ENOENT);
    done =
        done && restore_from(origin, snapshot, resumable ? checkpoint : NULL, hotboot_cut != NULL);
    free(checkpoint);
    if (done && hotboot_cut != NULL &&
        (origin->kind == ORIGIN_COLD || origin->world.cut != *hotboot_cut)) {
        done = fault("the `hotboot` command must name the snapshot that `dump_file` does");
    }
    return done;
}

static bool verify_objects(Database *database, uint32_t extent)
{
    Task *task = tasks[0];
    Decoder decoder = {.pool = task->vm.pool};
    uint32_t damaged = 0;
    for (uint32_t slot = 1; slot < extent; slot++) {
        if ((PEEK(lives[slot].word) & LIFE_ALIVE) && PEEK(objects[slot].variables) == NULL) {
            decoder_aim(&decoder, slot);
            if (!swap_read(database, &decoder)) {
                swap_blame("", slot);
                server_log("%s", fault_text());
                damaged++;
            }
            swap_out(task, slot);
            pool_reclaim(task->vm.pool);
        }
    }
    VECTOR_FREE(decoder.numbered);
    return damaged == 0 || fault("%s is damaged: %u of its objects cannot be loaded",
                                 database_path(database), damaged);
}

bool origin_verify(const char *path)
{
    World world = {0};
    Database *database = NULL;
    if (database_check_file(path)) {
        database = database_open(path, database_has_log(path) ? DATABASE_READER : DATABASE_FROZEN);
    }
    bool sound = database != NULL && database_begin(database) && world_read(database, &world);
    if (sound) {
        server_set_up_bare((int)world.typechecking, (uint32_t)world.extent);
        sound = world_restore(database, &world) &&
                verify_objects(database, (uint32_t)world.extent) && database_check_pages(database);
    }
    VECTOR_FREE(world.connected);
    database_close(database);
    return sound;
}
