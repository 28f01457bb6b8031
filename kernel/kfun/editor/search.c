/* Patterns in commands: reading them, and finding the lines that they match. */
#include "kernel/kfun/editor/command.h"

/* Reads through the closing delimiter, which may be missing at the end of the command. */
void search_read_pattern(Command *command, char delimiter, char text[static PATTERN_SIZE])
{
    size_t length = (size_t)(pattern_end(command->next, delimiter) - command->next);
    if (length >= PATTERN_SIZE) {
        command_fail(command, "Regular expression too large");
    }
    memcpy(text, command->next, length);
    text[length] = '\0';
    command->next += length;
    command_accept(command, delimiter);
}

void search_compile(Command *command, Pattern *pattern, const char *text)
{
    command_work(command, LOOKUP_WORK * strlen(text));
    const char *fault =
        pattern_compile(pattern, text, command->session->options[OPTION_IGNORE_CASE] != 0);
    if (fault) {
        command_fail(command, "%s", fault);
    }
}

/* Compiles the command's pattern, and makes it the one that "//" repeats. */
void search_for(Command *command, const char *text)
{
    command->session->search[0] = '\0';
    search_compile(command, &command->pattern, text);
    memcpy(command->session->search, text, strlen(text) + 1);
}

/* Leaves the match, if there is one, in the command's matcher. */
bool search_line(Command *command, const Pattern *pattern, int64_t number)
{
    matcher_start(&command->matcher, pattern, text_line(command, number));
    bool found = matcher_find(&command->matcher, 0);
    command_work(command, command->matcher.work);
    return found;
}

/* "/pattern/" or "?pattern?". The search goes round, and comes to the current line last. */
int64_t search_address(Command *command)
{
    EditorSession *session = command->session;
    int64_t lines = command_lines(command);
    char delimiter = *command->next++;
    char text[PATTERN_SIZE];
    search_read_pattern(command, delimiter, text);
    if (text[0] != '\0') {
        search_for(command, text);
    } else if (session->search[0] != '\0') {
        search_compile(command, &command->pattern, session->search);
    } else {
        command_fail(command, "No previous regular expression");
    }

    if (lines == 0) {
        return 1; /* which the command refuses */
    }
    int64_t number = clamp(session->current, 0, lines + 1);
    for (int64_t tried = 0; tried < lines; tried++) {
        if (delimiter == '/') {
            number = number >= lines ? 1 : number + 1;
        } else {
            number = number <= 1 ? lines : number - 1;
        }
        if (search_line(command, &command->pattern, number)) {
            return number;
        }
    }
    command_fail(command, "Pattern not found");
}
