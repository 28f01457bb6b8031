/* The command "set": `name` is name=1, `noname` is name=0. */
#include "kernel/kfun/editor/command.h"

#include <inttypes.h>

static const struct {
    const char *name;
    const char *abbreviation;
} options[OPTION_COUNT] = {
    [OPTION_IGNORE_CASE] = {"ignorecase", "ic"},
    [OPTION_SHIFT_WIDTH] = {"shiftwidth", "sw"},
    [OPTION_WINDOW] = {"window", "wi"},
};

static bool is_word(const char *word, size_t length, const char *text)
{
    return strlen(text) == length && memcmp(word, text, length) == 0;
}

static Option find_option(Command *command, const char *name, size_t length)
{
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (is_word(name, length, options[option].name) ||
            is_word(name, length, options[option].abbreviation)) {
            return option;
        }
    }
    command_fail(command, "No such option");
}

static void set_option(Command *command, const char *word, size_t length)
{
    int64_t *values = command->session->options;
    const char *equals = memchr(word, '=', length);
    if (!equals) {
        size_t prefix = strncmp(word, "no", 2) == 0 ? 2 : 0;
        values[find_option(command, word + prefix, length - prefix)] = prefix == 0;
        return;
    }
    Option option = find_option(command, word, (size_t)(equals - word));
    char *end;
    int64_t value = strtoll(equals + 1, &end, 10);
    if (end == equals + 1 || end > word + length || value < 0 || value > NUMBER_LIMIT) {
        command_fail(command, "Bad numeric value for option \"%s\"", options[option].name);
    }
    values[option] = value;
}

void options_run(Command *command)
{
    const int64_t *values = command->session->options;
    if (*command->next == '\0') {
        display_printf(command, "%signorecase\tshiftwidth=%" PRId64 "\twindow=%" PRId64 "\n",
                       values[OPTION_IGNORE_CASE] ? "" : "no", values[OPTION_SHIFT_WIDTH],
                       values[OPTION_WINDOW]);
    }
    while (*command->next != '\0') {
        size_t length = strcspn(command->next, " \t");
        set_option(command, command->next, length);
        command->next += length;
        command_skip_blanks(command);
    }
}
