/* The command line decides what the program does. */
#include "kernel/kfun/manual.h"
#include "kernel/kfun/registry.h"
#include "kernel/server.h"
#include "kernel/store/files.h"
#include "kernel/store/origin.h"
#include "kernel/workbench/workbench.h"
#include "kernel/world_init.h"

static int serve(const CommandLine *line)
{
    const Config *config = config_load(line->config, stderr);
    return config != NULL ? server_run(config, line) : CONFIG_EXIT_STATUS;
}

static int verify(const char *file)
{
    char *path = files_name(file, "");
    bool sound = origin_verify(path);
    if (sound) {
        printf("%s is sound\n", file);
    } else {
        server_log("%s", fault_text());
    }
    free(path);
    return sound ? EXIT_SUCCESS : CONFIG_EXIT_STATUS;
}

int main(int argc, char *argv[])
{
    CommandLine line = command_line_parse(argc, argv, stdout, stderr);
    kfun_registry_init();
    switch (line.mode) {
    case COMMAND_SERVE:
        return serve(&line);
    case COMMAND_RUN:
        return workbench_run(&line);
    case COMMAND_CHECK:
        return workbench_check(&line);
    case COMMAND_VERIFY:
        return verify(line.file);
    case COMMAND_INIT:
        return world_init(line.file) ? EXIT_SUCCESS : CONFIG_EXIT_STATUS;
    case COMMAND_KFUNS:
        kfun_manual_write(stdout);
        return EXIT_SUCCESS;
    case COMMAND_DONE:
        return EXIT_SUCCESS;
    default:
        return CONFIG_EXIT_STATUS;
    }
}
