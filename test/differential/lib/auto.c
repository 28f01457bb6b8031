/* What generated programs call: printing that shows aliases, and the chain of their tasks. */

#include <status.h>
#include <type.h>

#define DRIVER "/driver"
#define TASKS 3
#define PLENTY 1000000000

private object *watched;

/* Hides a value's type, and that it is constant, from the compiler. */
static mixed opaque(mixed value)
{
    return value;
}

private string render_string(string text)
{
    int i;

    for (i = 0; i < strlen(text); i++) {
        if (i > 60 || text[i] < ' ' || text[i] > '~') {
            return "<" + strlen(text) + " bytes, crc " + hash_crc32(text) + ">";
        }
    }
    return "\"" + text + "\"";
}

/* `seen` numbers what has an identity; a second meeting is written #number. */
private string render(mixed value, mapping seen)
{
    string text;
    mixed *parts;
    int i;

    switch (typeof(value)) {
    case T_NIL:
        return "nil";
    case T_INT:
        return (string) value;
    case T_FLOAT:
        return (string) value + "f";
    case T_STRING:
        return render_string(value);
    case T_OBJECT:
        if (sscanf(object_name(value), "%*s#%d", i) != 2) {
            return "master";
        }
        if (i >= 0) {
            return "clone";
        }
    }
    if (seen[value]) {
        return "#" + seen[value];
    }
    seen[value] = i = map_sizeof(seen) + 1;
    text = i + "=";
    switch (typeof(value)) {
    case T_OBJECT:
        return text + "light " + render(value->state(), seen);
    case T_ARRAY:
        for (text += "({", i = 0; i < sizeof(value); i++) {
            text += render(value[i], seen) + ",";
        }
        return text + "})";
    default:
        for (text += "([", parts = map_indices(value), i = 0; i < sizeof(parts); i++) {
            text += render(parts[i], seen) + ":";
            text += render(value[parts[i]], seen) + ",";
        }
        return text + "])";
    }
}

static void show(mixed values...)
{
    rlimits (0; -1) {
        DRIVER->print(render(values, ([ ])));
    }
}

/* Calls a function, and reports the ticks that it took. */
static mixed metered(string function)
{
    mixed result;
    int left;

    rlimits (0; PLENTY) {
        catch(result = call_other(this_object(), function));
        left = status()[ST_TICKS];
    }
    DRIVER->spent(PLENTY - left);
    return result;
}

void begin(object left)
{
    watched = ({ this_object(), left, clone_object(left) });
    this_object()->meet(left, watched[2], new_object(left));
    call_out("step", 0, 0);
}

/* Shows all state, in which no two objects may share anything now, and runs one task. */
void step(int task)
{
    mapping seen;
    int i;

    seen = ([ ]);
    catch {
        for (i = 0; task > 0 && i < sizeof(watched); i++) {
            DRIVER->print(watched[i] ? render(watched[i]->state(), seen) : "destructed");
        }
    }
    if (task == TASKS) {
        DRIVER->finished();
    } else {
        metered("task" + task);
        call_out("step", 0, task + 1);
    }
}

void later(mixed values...)
{
    show(values...);
}
