/* Passes each input to its target, and the compiler's questions to the target for source code. */

static void initialize()
{
    string *names;
    int i;

    names = ({"source", "save", "grammar", "editor", "sscanf"});
    for (i = 0; i < sizeof(names); i++) {
        compile_object("/targets/" + names[i]);
    }
    make_dir("/scratch");
    shutdown(); /* the fuzzer takes it to mean "ready" */
}

static void feed(string target, string input)
{
    rlimits(DEPTH; TICKS)
    {
        catch (find_object(target)->feed(input));
    }
}

static string check(string target)
{
    string fault, error;

    error = catch (fault = find_object(target)->check());
    return (error) ? "check() failed: " + error : fault;
}

static void interrupt()
{
}
static object call_object(string path)
{
    return find_object(SOURCE)->load(path);
}
static object inherit_program(string from, string path, int priv)
{
    return call_object(path);
}
static string object_type(string from, string type)
{
    return type;
}
static string path_read(string path)
{
    return "/scratch/" + ((strlen(path) & 1) ? "odd" : "even");
}
static string path_write(string path)
{
    return path_read(path);
}
static int touch(object subject, string name)
{
    return strlen(name) & 1;
}
static void recompile(object subject)
{
}
static void remove_program(string path, int timestamp, int index)
{
}
static string runtime_error(string error, int caught, int ticks)
{
    call_trace();
    return error;
}
static string atomic_error(string error, int atom, int ticks)
{
    call_trace();
    return error;
}
static int compile_rlimits(string path)
{
    return path == "/auto";
}

static void compile_error(string file, int line, string message)
{
    if (sscanf(file, "/targets/%*s.c") != 0 && !find_object("/targets/sscanf")) {
        send_message(file + ":" + line + ": " + message + "\n");
    }
}

static int runtime_rlimits(object subject, int stack, int ticks)
{
    return stack >= 0 && stack <= DEPTH && ticks == 0;
}

static mixed include_file(string from, string path)
{
    object source;
    string text;

    source = find_object(SOURCE);
    text = (source) ? source->text_of(path) : nil;
    return (text) ? ({text}) : (path[0] == '/') ? path : from + "/../" + path;
}
