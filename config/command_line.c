/*
 * Reads the command line. Options and operands may come in any order, except that all that follows
 * `--run FILE.c` or `--check CONFIG` belongs to that option.
 */
#include "config/command_line.h"

#include "config/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum OptionId {
    OPTION_COLD,
    OPTION_PROFILE,
    OPTION_VERIFY,
    OPTION_RUN,
    OPTION_CHECK,
    OPTION_INIT,
    OPTION_KFUNS,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

typedef struct Option {
    const char *name;
    const char *argument; /* or NULL if it takes none */
    const char *help;
    CommandMode mode;
} Option;

static const Option options[OPTION_COUNT] = {
    [OPTION_COLD] = {"--cold", NULL, "start afresh instead of resuming from the last checkpoint",
                     COMMAND_SERVE},
    [OPTION_PROFILE] = {"--profile", "FILE", "write sampled LPC stacks to FILE, for flame graphs",
                        COMMAND_SERVE},
    [OPTION_VERIFY] = {"--verify", "FILE", "check a whole snapshot or checkpoint for damage",
                       COMMAND_VERIFY},
    [OPTION_RUN] = {"--run", "FILE.c", "compile one LPC file and call its main()", COMMAND_RUN},
    [OPTION_CHECK] = {"--check", "CONFIG", "compile files of a world and report their errors",
                      COMMAND_CHECK},
    [OPTION_INIT] = {"--init", "DIR", "create a new world in DIR", COMMAND_INIT},
    [OPTION_KFUNS] = {"--kfuns", NULL, "print the reference of the kfuns", COMMAND_KFUNS},
    [OPTION_HELP] = {"--help", NULL, "show this text", COMMAND_DONE},
    [OPTION_VERSION] = {"--version", NULL, "show the version", COMMAND_DONE},
};

typedef struct Reader {
    char *const *next;
    char *const *end;
    FILE *output;
    FILE *faults;
    const char *mode_option; /* the option that chose the mode, or NULL */
    CommandLine line;
} Reader;

static void print_help(FILE *output)
{
    const char *name = program_invocation_short_name;
    fprintf(output,
            "Usage: %s [-N] [--cold] [--profile FILE] CONFIG [SNAPSHOT [OLDER]]\n"
            "       %s [-N] [--profile FILE] --run FILE.c [ARG...]\n"
            "       %s --check CONFIG FILE...\n"
            "       %s --verify FILE\n"
            "       %s --init DIR\n\n"
            "Runs the LPC world that CONFIG describes, restored from SNAPSHOT if there is one.\n\n"
            "  %-16sthe number of executors, 1 to %d (default: the cores available)\n",
            name, name, name, name, name, "-N", COMMAND_LINE_MAX_EXECUTORS);
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        fprintf(output, "  %s %-*s%s\n", option->name, 15 - (int)strlen(option->name),
                option->argument != NULL ? option->argument : "", option->help);
    }
}

__attribute__((format(printf, 2, 3))) static void fault(Reader *reader, const char *format, ...)
{
    fputs("hydra: ", reader->faults);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(reader->faults, format, arguments);
    va_end(arguments);
    fprintf(reader->faults, "\nTry '%s --help'.\n", program_invocation_short_name);
    reader->line.mode = COMMAND_INVALID;
}

int command_line_cores(void)
{
    cpu_set_t set;
    int cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                            : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return cores < COMMAND_LINE_MAX_EXECUTORS ? cores : COMMAND_LINE_MAX_EXECUTORS;
}

static void read_executors(Reader *reader, const char *word)
{
    char *end = NULL;
    long count = strtol(word + 1, &end, 10);
    if (*end != '\0' || count < 1 || count > COMMAND_LINE_MAX_EXECUTORS) {
        fault(reader, "%s: the number of executors must be between 1 and %d", word,
              COMMAND_LINE_MAX_EXECUTORS);
    } else {
        reader->line.executors = (int)count;
    }
}

static void choose_mode(Reader *reader, const Option *option, const char *argument)
{
    CommandLine *line = &reader->line;
    if (reader->mode_option != NULL) {
        fault(reader, "%s cannot be combined with %s", option->name, reader->mode_option);
        return;
    }
    if (line->config != NULL) {
        fault(reader, "unexpected argument '%s' before %s", line->config, option->name);
        return;
    }
    reader->mode_option = option->name;
    line->mode = option->mode;
    line->file = argument;
    line->config = option->mode == COMMAND_CHECK ? argument : NULL;
    if (option->mode == COMMAND_RUN || option->mode == COMMAND_CHECK) {
        line->arguments = reader->next;
        line->argument_count = (int)(reader->end - reader->next);
        reader->next = reader->end;
    }
}

static void apply_option(Reader *reader, const Option *option, const char *argument)
{
    switch (option - options) {
    case OPTION_COLD:
        reader->line.cold = true;
        break;
    case OPTION_PROFILE:
        reader->line.profile = argument;
        break;
    case OPTION_HELP:
        print_help(reader->output);
        reader->line.mode = COMMAND_DONE;
        break;
    case OPTION_VERSION:
        fputs("hydra " HYDRA_VERSION "\n", reader->output);
        reader->line.mode = COMMAND_DONE;
        break;
    default:
        choose_mode(reader, option, argument);
    }
}

static const Option *find_option(Reader *reader, const char *word, size_t length)
{
    Spelling spelling = {.word = word, .length = length};
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        if (strlen(option->name) == length && strncmp(word, option->name, length) == 0) {
            return option;
        }
        spelling_offer(&spelling, option->name);
    }
    if (spelling.nearest != NULL) {
        fault(reader, "unknown option %s; did you mean %s?", word, spelling.nearest);
    } else {
        fault(reader, "unknown option %s", word);
    }
    return NULL;
}

/* An argument is the next word, or follows an equals sign. */
static void read_option(Reader *reader, const char *word)
{
    size_t length = strcspn(word, "=");
    const Option *option = find_option(reader, word, length);
    if (option == NULL) {
        return;
    }
    const char *argument = word[length] == '=' ? word + length + 1 : NULL;
    if (option->argument != NULL && argument == NULL && reader->next < reader->end &&
        strncmp(*reader->next, "--", 2) != 0) {
        argument = *reader->next++;
    }
    if (option->argument == NULL && argument != NULL) {
        fault(reader, "%s takes no argument", option->name);
    } else if (option->argument != NULL && (argument == NULL || *argument == '\0')) {
        fault(reader, "%s needs its %s", option->name, option->argument);
    } else {
        apply_option(reader, option, argument);
    }
}

static void read_operand(Reader *reader, const char *word)
{
    CommandLine *line = &reader->line;
    if (line->mode != COMMAND_SERVE || line->older != NULL) {
        fault(reader, "unexpected argument '%s'", word);
    } else if (line->config == NULL) {
        line->config = word;
    } else if (line->snapshot == NULL) {
        line->snapshot = word;
    } else {
        line->older = word;
    }
}

static void check_whole(Reader *reader)
{
    const CommandLine *line = &reader->line;
    if (line->mode == COMMAND_SERVE && line->config == NULL) {
        fault(reader, "name a configuration file, or create a world with --init DIR");
    } else if (line->mode == COMMAND_CHECK && line->argument_count == 0) {
        fault(reader, "--check needs at least one FILE after its CONFIG");
    } else if (line->cold && line->mode != COMMAND_SERVE) {
        fault(reader, "--cold cannot be combined with %s", reader->mode_option);
    } else if (line->cold && line->snapshot != NULL) {
        fault(reader, "--cold starts afresh, so it cannot restore '%s'", line->snapshot);
    } else if (line->profile != NULL && line->mode != COMMAND_SERVE && line->mode != COMMAND_RUN) {
        fault(reader, "--profile cannot be combined with %s", reader->mode_option);
    }
}

CommandLine command_line_parse(int argc, char *const argv[], FILE *output, FILE *faults)
{
    Reader reader = {.next = argv + (argc > 0),
                     .end = argv + argc,
                     .output = output,
                     .faults = faults,
                     .line = {.mode = COMMAND_SERVE, .executors = command_line_cores()}};
    bool options_ended = false;
    while (reader.next < reader.end) {
        const char *word = *reader.next++;
        if (options_ended || word[0] != '-') {
            read_operand(&reader, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (isdigit((unsigned char)word[1])) {
            read_executors(&reader, word);
        } else {
            read_option(&reader, strcmp(word, "-h") == 0 ? "--help" : word);
        }
        if (reader.line.mode == COMMAND_DONE || reader.line.mode == COMMAND_INVALID) {
            return reader.line;
        }
    }
    check_whole(&reader);
    return reader.line;
}
