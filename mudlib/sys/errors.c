/*
 * Turns an error into a report, and sends it to the console and to the builders whose code was
 * running. Players never see a trace.
 *
 * A rollback undoes everything that could be noted here, so what is known before it travels in the
 * error's text, after a zero byte.
 */

#include <system.h>
#include <trace.h>

inherit TEXT;

#define TRACE_LIMIT 12 /* lines */

private string complaints; /* from the compiler, until the error that ends the compilation */

void note_complaint(string complaint)
{
    require_system_caller();
    complaints = (complaints ? complaints : "") + "\n" + complaint;
}

private string with_complaints(string message)
{
    if (complaints) {
        message += complaints;
        complaints = nil;
    }
    return message;
}

/* A line for each frame, innermost first. */
private string *describe(mixed **frames)
{
    string *lines, program, name;
    int i;

    lines = ({ });
    for (i = sizeof(frames) - 1; i >= 0; i--) {
        program = frames[i][TRACE_PROGNAME];
        name = frames[i][TRACE_OBJNAME];
        if (program == AUTO && i == 0) {
            lines += ({ "a callout of " + name });
        } else if (program != AUTO && program != SANDBOX && program != DRIVER) {
            lines += ({ program + ".c:" + frames[i][TRACE_LINE] + " in " +
                        frames[i][TRACE_FUNCTION] + ((name == program) ? "()" : "() of " + name) });
        }
    }
    return lines;
}

private string format(string message, string *lines)
{
    if (sizeof(lines) > TRACE_LIMIT) {
        lines = lines[.. TRACE_LIMIT - 1] + ({ "and " + (sizeof(lines) - TRACE_LIMIT) + " more" });
    }
    return implode(({ "Error: " + message }) + lines, "\n    ");
}

/* The builders whose code was running or, if there are none, the one who typed the command. */
private object *recipients(string *lines)
{
    string *authors, name;
    object *players;
    int i;

    authors = ({ });
    for (i = 0; i < sizeof(lines); i++) {
        if (sscanf(lines[i], "%*s/home/%s/", name) == 2) {
            authors |= ({ name });
        }
    }
    players = ({ });
    for (i = 0; i < sizeof(authors); i++) {
        players += ({ ROSTER->find(authors[i]) });
    }
    if (sizeof(authors) == 0 && this_user()) {
        players = ({ this_user()->query_handler() });
    }
    return players - ({ nil });
}

private void report(string message, string *lines)
{
    object *players;
    int i;

    DRIVER->log(printable(format(message, lines)));

    /* The frames that read and dispatch a command say nothing to a builder. */
    i = sizeof(lines);
    while (i > 0 && starts_with(lines[i - 1], SYSTEM)) {
        i--;
    }
    message = format(message, lines[.. i - 1]) + "\n";
    players = recipients(lines);
    for (i = 0; i < sizeof(players); i++) {
        if (players[i] <- PLAYER && players[i]->query_rank() >= RANK_BUILDER) {
            players[i]->write(message);
        }
    }
}

string before_rollback(string message, mixed **frames)
{
    require_system_caller();
    return shorten(with_complaints(message), ERROR_LIMIT) + "\0" + implode(describe(frames), "\n");
}

/*
 * Returns the error's own text, and reports it if `frames` are given. Nobody is charged for the
 * ticks of this, so it looks at a bounded part of the message.
 */
string handle(string message, varargs mixed **frames)
{
    string undone;

    require_system_caller();
    undone = "";
    if (sscanf(shorten(message, 2 * ERROR_LIMIT), "%s\0%s", message, undone) == 0) {
        message = shorten(with_complaints(message), ERROR_LIMIT);
    }
    if (frames) {
        report(message, explode(undone, "\n") + describe(frames));
    }
    return message;
}
