/* Keeps mutated programs within limits and away from the world's own files, and notes what they
 * make. */

private
string place(string path)
{
    return "/scratch/" + implode(explode(path, "/") - ({".."}), "/");
}

static void say(string line)
{
}
static string dump(mixed value)
{
    return "" + typeof(value);
}
static void hold()
{
}
static void done()
{
}

static object compile_object(string name, string source...)
{
    return ::find_object(SOURCE)->compile(name, source);
}

nomask object compile_unchecked(string name, string *source)
{
    return (previous_program() == SOURCE) ? ::compile_object(name, source...) : nil;
}

static object find_object(string name)
{
    return ::find_object(SOURCE)->if_made(::find_object(name));
}

static object clone_object(object master)
{
    return ::find_object(SOURCE)->note(::clone_object(master));
}

static void destruct_object(object subject)
{
    if (previous_program() == SOURCE || ::find_object(SOURCE)->if_made(subject)) {
        ::destruct_object(subject);
    }
}

static int call_out(string name, mixed delay, mixed args...)
{
    return ::call_out("limited_call", delay, name, args);
}

static int call_out_summand(string name, mixed delay, float amount, mixed args...)
{
    return ::call_out_summand("limited_summand", delay, amount, name, args);
}

nomask void limited_call(string name, mixed *args)
{
    if (!previous_program() && ::find_object(SOURCE)->may_go_on()) {
        rlimits(DEPTH; TICKS / 10)
        {
            call_other(this_object(), name, args...);
        }
    }
}

nomask void limited_summand(float amount, string name, mixed *args)
{
    if (!previous_program() && ::find_object(SOURCE)->may_go_on()) {
        rlimits(DEPTH; TICKS / 10)
        {
            call_other(this_object(), name, amount, args...);
        }
    }
}

static string read_file(string path, int range...)
{
    return ::read_file(place(path), range...);
}
static int write_file(string path, string text, varargs int at)
{
    return ::write_file(place(path), text, at % 100000);
}
static int remove_file(string path)
{
    return ::remove_file(place(path));
}
static int rename_file(string from, string to)
{
    return 0;
}
static int make_dir(string path)
{
    return 0;
}
static int remove_dir(string path)
{
    return 0;
}
static void save_object(string path)
{
    ::save_object(place(path));
}
static int restore_object(string path)
{
    return ::restore_object(place(path));
}
