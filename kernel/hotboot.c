/* The hand-over is a file in memory, whose descriptor an environment variable names. */
#include "kernel/hotboot.h"

#include "kernel/connection.h"
#include "kernel/editors.h"
#include "kernel/server.h"
#include "kernel/store/wire.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HANDOVER_VERSION = 1
};

static const char variable[] = "HYDRA_HOTBOOT";

static bool complain(void)
{
    server_log("cannot hotboot into %s: %s", server_config->hotboot.items[0], strerror(errno));
    return false;
}

bool hotboot_is_possible(void)
{
    return access(server_config->hotboot.items[0], X_OK) == 0 || complain();
}

static void put_part(Buffer *out, void (*export)(Buffer *part))
{
    Buffer part = {0};
    export(&part);
    wire_put_text(out, buffer_text(&part), part.count);
    VECTOR_FREE(part);
}

void hotboot_execute(uint64_t cut)
{
    Buffer state = {0};
    wire_put(&state, HANDOVER_VERSION);
    wire_put(&state, cut);
    put_part(&state, connections_export);
    put_part(&state, editors_export);
    char number[16];
    int file = memfd_create("hotboot", 0);
    snprintf(number, sizeof number, "%d", file);
    if (file >= 0 && write(file, state.items, state.count) == (ssize_t)state.count &&
        setenv(variable, number, 1) == 0) {
        fflush(NULL);
        execv(server_config->hotboot.items[0], server_config->hotboot.items);
    }
    complain();
    VECTOR_FREE(state);
}

static void take_part(Wire *in, Buffer *part)
{
    uint32_t length;
    const char *bytes = wire_take_text(in, &length);
    buffer_append(part, bytes, length);
}

bool hotboot_receive(Hotboot *hotboot)
{
    const char *number = getenv(variable);
    if (number == NULL) {
        return true;
    }
    int file = (int)strtol(number, NULL, 10);
    unsetenv(variable);
    struct stat status;
    Buffer state = {0};
    if (fstat(file, &status) == 0) {
        VECTOR_RESERVE(state, status.st_size);
        state.count =
            pread(file, state.items, status.st_size, 0) == status.st_size ? status.st_size : 0;
        close(file);
    }
    Wire in = wire_over(&state);
    wire_expect(&in, wire_take(&in) == HANDOVER_VERSION);
    hotboot->cut = wire_take(&in);
    take_part(&in, &hotboot->connections);
    take_part(&in, &hotboot->editors);
    hotboot->happened = wire_is_done(&in);
    VECTOR_FREE(state);
    if (!hotboot->happened) {
        server_log("cannot read what the server before this hotboot handed over");
    }
    return hotboot->happened;
}
