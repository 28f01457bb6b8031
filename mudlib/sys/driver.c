/*
 * The driver object: the server's questions, and who answers each.
 *
 * Nearly every task passes through here, so it has no variables. It does not inherit the auto
 * object, and its kfuns are the real ones.
 */

#include <system.h>
#include <trace.h>

#include "/sys/lib/auto/paths.c"

/* Writes to the server's standard output. */
void log(string text)
{
    if (starts_with(object_name(previous_object()), SYSTEM)) {
        send_message(ctime(time())[4 .. 18] + " " + text + "\n");
    }
}

/* Starting and stopping */

static void initialize()
{
    compile_object(PROGRAMS);
    PROGRAMS->load(ERRORS);
    LIFECYCLE->start();
}

static void restored(varargs int hotboot)
{
    LIFECYCLE->resume(hotboot);
}

static void interrupt()
{
    LIFECYCLE->stop();
}

static object telnet_connect(int port)
{
    return clone_object(PROGRAMS->load(CONNECTION));
}

/* Names */

static object call_object(string name)
{
    object found;

    found = find_object(name);
    if (found && !is_library(object_name(found))) {
        return found;
    }
    return find_object(PROGRAMS)->load(resolve_path(name));
}

/* While the heir is being compiled, nothing but this function may start another compilation. */
static object inherit_program(string heir, string name, int is_private)
{
    name = resolve_path(name, heir + "/..");
    PROGRAMS->admit_library(name, heir);
    return find_object(name) ? find_object(name) : compile_object(name);
}

static mixed include_file(string from, string path)
{
    path = resolve_path(path, from + "/..");
    return is_secret(path) ? nil : path;
}

static string object_type(string from, string name)
{
    return resolve_path(name, from + "/..");
}

static string path_read(string path)
{
    return previous_object()->path_to_read(path);
}

static string path_write(string path)
{
    return previous_object()->path_to_write(path);
}

/* Programs */

/* The kfun itself, which no heir of the auto object can reach. */
object run_compiler(string name, string source...)
{
    return (previous_program() == PROGRAMS) ? compile_object(name, source...) : nil;
}

/* A library that inherits a replaced one is compiled again before anything new inherits it. */
static void recompile(object library)
{
    destruct_object(library);
}

static void remove_program(string name, int compile_time, int index)
{
    PROGRAMS->forget(name);
}

static int touch(object target, string function)
{
    return 0;
}

/* Limits: only the system sets them. */

static int compile_rlimits(string name)
{
    return domain_of(name) == SYSTEM;
}

static int runtime_rlimits(object target, int stack, int ticks)
{
    return 0;
}

/* Errors. Until ERRORS is compiled they go straight to the console. */

static void compile_error(string file, int line, string message)
{
    if (find_object(ERRORS)) {
        ERRORS->note_complaint(file + ":" + line + ": " + message);
    } else {
        send_message(file + ":" + line + ": " + message + "\n");
    }
}

static string atomic_error(string message, int atom, int ticks)
{
    return find_object(ERRORS) ? ERRORS->before_rollback(message, call_trace()[atom ..]) : message;
}

/* `caught` is one more than the index of the frame that catches the error, or 0. */
static string runtime_error(string message, int caught, int ticks)
{
    if (!find_object(ERRORS)) {
        send_message(message + "\n");
        return message;
    }
    if (caught && call_trace()[caught - 1][TRACE_PROGNAME] != SANDBOX) {
        return ERRORS->handle(message);
    }
    return ERRORS->handle(message, call_trace());
}
