/* The world in the stored samples. It holds one of everything, and describes it when restored. */

#include <status.h>

object *clones, gone, orphan, untouched, light;
mixed *values;
mapping large;
int handle;

void say(string line)
{
    send_message(line + "\n");
}

static void second_task()
{
    clones += ({clone_object(find_object("/thing"))});
    clones[2]->set(3);
    call_touch(clones[1]);
    handle = call_out("never", 100000, values);
    call_out("first", 0, values, "text");
    call_out_summand("second", 0, 1.5);
    call_out("third", 0.01, 1, 2.5, nil);
    dump_state();
    shutdown();
}

static void initialize()
{
    object thing, old;
    string long;
    int i;

    thing = compile_object("/thing", "inherit \"/base\"; int number;",
                           "void set(int n) { number = n; name = \"thing \" + n; }");
    clones = ({clone_object(thing), clone_object(thing)});
    clones[0]->set(1);
    clones[1]->set(2);
    light = new_object(thing);
    light->set(4);
    gone = clone_object(thing);
    destruct_object(gone);
    old = compile_object("/old", "string hello() { return \"from a destructed master\"; }");
    orphan = clone_object(old);
    destruct_object(old);
    untouched = compile_object("/late", "static void create() { \"/driver\"->say(\"created\"); }");

    for (long = "long"; strlen(long) < 2000; long += long)
        ;
    values = ({nil, -9223372036854775807 - 1, 0.1, "caf\xc3\xa9\0", long, long, light, nil});
    values[7] = values;
    large = ([values:"array", light:"light", thing:"object", 1.5:"float"]);
    for (i = 0; i < 100; i++) {
        large[i] = large["key " + i] = allocate_int(i);
    }
    compile_object("/thing", "inherit \"/base\"; float added; int number;",
                   "void set(int n) { number = n; name = \"new \" + n; }",
                   "string show() { return name + \" \" + number + \" \" + added; }");
    call_out("second_task", 0);
}

static void restored(varargs int hotboot)
{
    say(clones[0]->show() + ", " + clones[1]->show() + ", " + clones[2]->show() + ", " +
        light->show());
    say(orphan->hello() + "; " + !gone + " " + !find_object("/old"));
    untouched->anything();
    say(!values[0] + " " + values[1] + " " + values[2] + " " + (values[3] == "caf\xc3\xa9\0") +
        " " + strlen(values[5]) + " " + (values[6] == light) + " " + (values[7] == values));
    say(large[values] + " " + large[light] + " " + large[find_object("/thing")] + " " + large[1.5] +
        " " + map_sizeof(large) + " " + sizeof(large[99]) + " " + (large[70] == large["key 70"]));
}

static void first(mixed *sent, string text)
{
    say("first " + (sent == values) + " " + text);
}
static void second(float sum)
{
    say("second " + sum);
}

static void third(int one, float half, mixed none)
{
    say("third " + one + " " + half + " " + !none + " " + (remove_call_out(handle) > 99000));
    shutdown();
}

static int touch(object thing, string function)
{
    say("touch " + (thing == clones[1]));
    return 0;
}

static object inherit_program(string from, string path, int priv)
{
    return find_object(path) ? find_object(path) : compile_object(path, "string name;");
}

static object call_object(string path)
{
    return find_object(path);
}
static mixed include_file(string from, string path)
{
    return path;
}
static void compile_error(string file, int line, string text)
{
    say(file + ":" + line + ": " + text);
}
