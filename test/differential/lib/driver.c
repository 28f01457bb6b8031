/* Runs the programs named in /batch one after another. Lines that start with "@ " or "~ " are compared. */

#include <trace.h>

string *programs;
int reported; /* only the first compile error of a program is compared */
int narrates; /* the program has asked for the hooks about objects to be shown */

void print(string line)
{
    send_message("@ " + line + "\n");
}

void spent(int ticks)
{
    send_message("~ " + ticks + "\n");
}

static void initialize()
{
    programs = explode(read_file("/batch"), "\n");
    call_out("announce", 0);
}

/* A task of its own, so that the name is printed even if the program brings the server down. */
static void announce()
{
    if (sizeof(programs) == 0) {
        send_message("=\n");
        shutdown();
    } else {
        send_message("= " + programs[0] + "\n");
        call_out("start", 0, programs[0]);
        programs = programs[1 ..];
    }
}

void narrate()
{
    narrates = 1;
}

void finished()
{
    narrates = 0;
    call_out("announce", 0);
}

static void start(string folder)
{
    reported = 0;
    catch {
        compile_object(folder + "/base");
        compile_object(folder + "/left");
        compile_object(folder + "/right");
        compile_object(folder + "/main")->begin(find_object(folder + "/left"));
    } : finished();
}

static object inherit_program(string from, string path, int is_private)
{
    path = from + "/../" + path;
    return (narrates && !find_object(path)) ? compile_object(path) : find_object(path);
}

static object call_object(string path)
{
    return find_object(path);
}

static string object_type(string from, string path)
{
    return from + "/../" + path;
}

static string include_file(string from, string path)
{
    return path;
}

static int compile_rlimits(string path)
{
    return 1;
}

static void compile_error(string file, int line, string message)
{
    send_message(file + ":" + line + ": " + message + "\n");
    if (!reported) {
        reported = 1;
        print("does not compile");
    }
}

/* DGD turns comparisons round, and checks the operands of a chain of + in an order of its own. */
private string blur(string error)
{
    string name;

    if (sscanf(error, "Bad argument %*d for kfun %s", name) == 2) {
        switch (name) {
        case "+":
            return "Bad argument for kfun +";
        case "<": case "<=": case ">": case ">=":
            return error[.. strlen(error) - strlen(name) - 1] + "<=>";
        }
    }
    return error;
}

static string runtime_error(string error, int caught, int ticks)
{
    mixed *frame;
    string place;

    frame = call_trace()[sizeof(call_trace()) - 2];
    place = frame[TRACE_FUNCTION] + ":" + frame[TRACE_LINE];
    error = blur(error);
    if (!reported) {
        print("error in " + place + ": " + error);
    }
    return error;
}

static string atomic_error(string error, int atom, int ticks)
{
    print("rolled back to frame " + atom);
    return error;
}

private void tell(string hook, string name)
{
    if (narrates) {
        sscanf(name, "%s#", name);
        print(hook + " " + name);
    }
}

static void remove_program(string path, int timestamp, int index)
{
    tell("remove_program", path);
}

static void recompile(object outdated)
{
    tell("recompile", object_name(outdated));
    destruct_object(outdated);
}

static int touch(object marked, string function)
{
    tell("touch for " + function, object_name(marked));
    return function == "missing";
}

static void interrupt()
{
    shutdown();
}
