/*
 * A command in progress, as the editor's own files see it.
 *
 * A mistake leaves by longjmp, so a rope or a buffer that is being built hangs from the Command,
 * and the session is whole whenever command_fail() or command_work() is called.
 */
#ifndef KERNEL_KFUN_EDITOR_COMMAND_H
#define KERNEL_KFUN_EDITOR_COMMAND_H

#include "kernel/kfun/editor/session.h"

#include <setjmp.h>

enum {
    NO_ADDRESS = -1,
    NUMBER_LIMIT = INT32_MAX, /* a larger number reads as this one */

    /* In units of work. */
    LOOKUP_WORK = 30,
    EDIT_WORK = 1000,
};

struct Command {
    EditorSession *session;
    EditorHost *host;
    jmp_buf landing;
    Buffer output;

    char *text;
    const char *next; /* what is still to be read of it */
    int64_t first;
    int64_t last;
    int64_t target; /* the address after the name */
    char letter;    /* of the register after the name, or 0 */
    bool forced;    /* by "!" */
    bool listed;    /* the flag l */
    bool numbered;  /* the flag # */
    int64_t offset; /* the flags + and - */

    /* While "g" runs: the lines that it has yet to look at, which every change keeps up to date. */
    bool in_global;
    int64_t unseen;
    int64_t unseen_count;

    Rope *built;
    Buffer scratch;
    Pattern pattern;
    Pattern global_pattern;
    Matcher matcher;
};

/* command.c */
_Noreturn void command_fail(Command *command, const char *format, ...) PRINTF_LIKE(2, 3);
void command_work(Command *command, size_t units);
void command_skip_blanks(Command *command);
bool command_accept(Command *command, char byte);

static inline int64_t command_lines(const Command *command)
{
    return (int64_t)rope_lines(command->session->now.text);
}

/* Where the bounds cross, as they do in an empty buffer, `high` wins. */
static inline int64_t clamp(int64_t number, int64_t low, int64_t high)
{
    int64_t raised = number < low ? low : number;
    return raised > high ? high : raised;
}

/* address.c: each reads from `next`, and takes nothing if it is not there. */
int64_t address_read(Command *command);
void address_read_range(Command *command);
void address_read_count(Command *command);

/* search.c */
void search_read_pattern(Command *command, char delimiter, char text[static PATTERN_SIZE]);
void search_compile(Command *command, Pattern *pattern, const char *text);
void search_for(Command *command, const char *text);
bool search_line(Command *command, const Pattern *pattern, int64_t number);
int64_t search_address(Command *command);

/* text.c: all changes to the text. Those that take lines take them from `built`. */
Line text_line(Command *command, int64_t number);
Rope *text_range(const Command *command);
void text_build_line(Command *command, const char *text, size_t length);
void text_check_size(Command *command, size_t lines, size_t bytes);
void text_begin_change(Command *command, int64_t landing);
void text_add(Command *command, int64_t after);
void text_delete(Command *command);
void text_replace(Command *command, int64_t first, int64_t last);
void text_move(Command *command);
void text_set_indent(Command *command, int64_t number, int64_t columns);

/* The width of the blanks that a line starts with. Unless NULL, `ink` gets what follows them. */
int64_t text_indent_of(Line line, const char **ink);

/* display.c */
void display_printf(Command *command, const char *format, ...) PRINTF_LIKE(2, 3);
void display_after_change(Command *command);

/* edit.c: a line typed in insert mode. */
void edit_insert_line(Command *command);

/* The commands. Each finds its range checked, and reads what else it takes from `next`. */
typedef void Action(Command *command);
Action display_print, display_list, display_number, display_page, display_line_number;
Action edit_append, edit_insert, edit_change, edit_delete, edit_copy, edit_move, edit_join;
Action edit_yank, edit_put, edit_mark, edit_shift_left, edit_shift_right, text_undo;
Action file_edit, file_read, file_write, file_write_quit, file_exit, file_quit, file_status;
Action substitute_run, indent_run, options_run;

#endif
