#include "/mischief.h"

private object load(string path)
{
    if (find_object(path)) {
        return find_object(path);
    }
    return (strlen(path) > 5) ? compile_object(path) : compile_object(path, "mixed use() { return mischief(); }");
}

static void initialize() { compile_object("/dice")->start(); }
object self() { return this_object(); }
void finish(int rounds) { send_message("@ " + rounds + " rounds\n"); shutdown(); }

static void create() { mischief(); }
static object call_object(string path) { mischief(); return load(path); }
static object inherit_program(string from, string path, int priv) { object o; o = load(path); mischief(); return o; }
static mixed include_file(string from, string path) { return (mischief() && path == "/empty.h") ? ({ "\n" }) : path; }
static string object_type(string from, string type) { mischief(); return type; }
static string path_read(string path) { mischief(); return path; }
static string path_write(string path) { mischief(); return path; }
static int touch(object subject, string name) { return mischief(); }
static void recompile(object subject) { if (!mischief()) destruct_object(subject); }
static void remove_program(string path, int timestamp, int index) { mischief(); }
static void compile_error(string file, int line, string message) { mischief(); }
static string runtime_error(string error, int caught, int ticks) { return (mischief()) ? nil : error + "!"; }
static string atomic_error(string error, int atom, int ticks) { return (mischief()) ? nil : error + "!"; }
static object telnet_connect(int port) { object user; user = clone_object(load("/b")); mischief(); return user; }
static int compile_rlimits(string path) { return mischief(); }
static int runtime_rlimits(object subject, int stack, int ticks) { return !mischief(); }
