/*
 * A builder's commands for code and objects.
 *
 * This object has the system's rights, so each command asks the player what is allowed.
 */

#include <status.h>
#include <system.h>

inherit COMMANDS;
inherit "/sys/lib/render";

#define LABEL_WIDTH 12
#define LINE_ONE    "\n#line 1\n"
#define EVAL_HEAD   "#include <status.h>\n#include <trace.h>\n#include <type.h>" + LINE_ONE + \
                    "mixed evaluate(object me, object here) { mixed a, b, c; "

int query_rank()
{
    return RANK_BUILDER;
}

string *query_help()
{
    return ({
        "eval CODE", "Runs LPC, which can use me, here, a, b and c",
        "update [OBJECT]", "Recompiles an object, or a library and all its heirs",
        "clone FILE", "Makes a copy of an object",
        "destruct OBJECT", "Removes an object of yours. FILE#* is all your clones",
        "goto FILE", "Takes you to a room",
        "status [OBJECT]", "Describes the server or an object",
        "conflicts", "Shows which objects make tasks retry",
    });
}

/* The name of the object that a builder means by "here", "me", a thing's name or a path. */
private string name_meant(object player, string words)
{
    object thing;

    if (words == "here") {
        thing = player->find_room();
    } else {
        thing = (words == "me") ? player : find_thing(words, within_reach(player));
    }
    if (thing) {
        return object_name(thing);
    }
    words = resolve_path(words, player->query_home());
    return ends_with(words, ".c") ? words[.. strlen(words) - 3] : words;
}

private string program_meant(object player, string words)
{
    string name;

    name = name_meant(player, words);
    sscanf(name, "%s#", name);
    return name;
}

/* The code is compiled in the builder's home, and so has exactly the rights of their objects. */
static string cmd_eval(object player, string code)
{
    string name, failure, reply;
    object program;
    mixed *result;

    if (code == "") {
        return "Evaluate what?";
    }
    name = player->query_home() + "_eval";
    if (find_object(name)) {
        destruct_object(find_object(name));
    }
    /* An expression, or else statements. */
    if (catch(program = compile_object(name, EVAL_HEAD, "return (", code, LINE_ONE, "); }"))) {
        failure = catch(program = compile_object(name, EVAL_HEAD, code, LINE_ONE, "; }"));
        if (failure) {
            return failure;
        }
    }
    result = sandbox(program, "evaluate", player, player->find_room());
    reply = result ? render(result[0]) : "";
    if (program) {
        destruct_object(program);
    }
    return reply;
}

static string cmd_update(object player, string words)
{
    string name, failure, *updated;

    name = program_meant(player, (words == "") ? "here" : words);
    if (!player->may_write(name + ".c")) {
        return "Permission denied: update " + name;
    }
    failure = catch(updated = PROGRAMS->update(name));
    return failure ? failure + "\nNothing was updated."
                   : wrap("Updated " + join_words(updated) + ".");
}

static object make_clone(object player, string name)
{
    object clone;

    clone = clone_object(name);
    if (clone) {
        CLONES->add(clone, player->query_home());
        if (clone <- THING && !(clone <- ROOM)) {
            clone->move((clone <- ITEM) ? player : player->find_room());
        }
    }
    return clone;
}

static string cmd_clone(object player, string words)
{
    mixed *result;
    string name;

    if (words == "") {
        return "Clone what?";
    }
    name = program_meant(player, words);
    if (domain_of(name) == SYSTEM) {
        return "Permission denied: clone " + name;
    }
    result = sandbox(this_object(), "make_clone", player, name);
    return (result && result[0]) ? "Cloned " + object_name(result[0]) + "."
                                 : "Could not clone " + name + ".";
}

private string destruct_clones(object player, string program)
{
    object *clones;
    int i, count;

    clones = CLONES->query_clones(player->query_home());
    for (i = 0; i < sizeof(clones); i++) {
        if (starts_with(object_name(clones[i]), program + "#")) {
            destruct_object(clones[i]);
            count++;
        }
    }
    return "Destructed " + count + ((count == 1) ? " clone of " : " clones of ") + program + ".";
}

/* Not even an administrator destructs a system object: it holds what nothing else has. */
static string cmd_destruct(object player, string words)
{
    object target;
    string name;

    if (words == "") {
        return "Destruct what?";
    }
    if (ends_with(words, "#*")) {
        return destruct_clones(player, program_meant(player, words[.. strlen(words) - 3]));
    }
    name = name_meant(player, words);
    target = find_object(name);
    if (!target) {
        return "There is no object " + name + ".";
    }
    if (domain_of(name) == SYSTEM ||
        (player->query_rank() < RANK_ADMIN && !belongs_to(target, player->query_home()))) {
        return "Permission denied: destruct " + name;
    }
    destruct_object(target);
    return "Destructed " + name + ".";
}

static string cmd_goto(object player, string words)
{
    mixed *loaded;
    string name;

    if (words == "") {
        return "Go to which room?";
    }
    name = name_meant(player, words);
    loaded = sandbox(this_object(), "load_room", name);
    if (!loaded) {
        return "Could not go to " + name + ".";
    }
    player->walk(loaded[0], "vanishes.");
    return EXPLORE->describe_room(player);
}

private string row(string label, mixed value)
{
    return pad(label, LABEL_WIDTH) + value + "\n";
}

private string server_status()
{
    mixed *fields;

    fields = status();
    return row("Server", fields[ST_VERSION]) +
           row("Created", ctime(fields[ST_STARTTIME])) +
           row("Started", ctime(fields[ST_BOOTTIME])) +
           row("Connections", fields[ST_NUSERS] + " of " + fields[ST_UTABSIZE]) +
           row("Objects", fields[ST_NOBJECTS] + " of " + fields[ST_OTABSIZE]) +
           row("Callouts", ((int) fields[ST_NCOSHORT] + (int) fields[ST_NCOLONG]) + " of " +
                               fields[ST_COTABSIZE]);
}

static string cmd_status(object player, string words)
{
    mixed *fields;
    string name;

    if (words == "") {
        return server_status();
    }
    name = name_meant(player, words);
    if (!find_object(name)) {
        return "There is no object " + name + ".";
    }
    fields = status(find_object(name));
    return row("Object", name) +
           row("Compiled", ctime(fields[O_COMPILETIME])) +
           row("Program", fields[O_PROGSIZE] + " bytes") +
           row("Variables", fields[O_DATASIZE]) +
           row("Callouts", sizeof(fields[O_CALLOUTS]));
}

static string cmd_conflicts(object player, string unused)
{
    return conflict_report();
}
