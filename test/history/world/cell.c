/* Shared state, with a place in each kind of storage. A place holds the token of its last writer. */

#ifndef VERSION
#define VERSION 0
#endif
#if VERSION % 2
private string padding;
#endif

private int plain;
private int *small, *large, *alias; /* `large` has pages, and `alias` is the same array */
private mapping table;              /* one place, among keys that come and go */
private int keys, key_sum;
private object light;
private string text;                /* long enough to be shared between objects */
private int awaits_touch;
private mixed *mortal;              /* ({ object, id, its name, ([ object: 1 ]) }) */
private mixed *ticket;              /* ({ worker, handle, id }) of a callout that was started */

static void create()
{
    small = allocate_int(2);
    large = alias = allocate_int(200);
    table = ([ "place": 0 ]);
    light = new_object(find_object("/light"));
    text = "0,0";
}

int version() { return VERSION; }
int *array(int place) { return place < 3 ? small : alias; }
object light() { return light; }
string text() { return text; }

mixed *mortal() { return mortal; }
void set_mortal(mixed *entry) { mortal = entry; }
mixed *ticket() { return ticket; }
void set_ticket(mixed *entry) { ticket = entry; }

/* -1, which no task wrote, stands for state that no serial order could show. */
int get(int place)
{
    int token;

    if (awaits_touch || alias != large) {
        return -1;
    }
    switch (place) {
    case 0:
        return plain;
    case 1 .. 2:
        return small[place - 1];
    case 3 .. 5:
        return large[(place - 3) * 90];
    case 6:
        return table["place"];
    case 7:
        return light->get();
    default:
        sscanf(text, "%d", token);
        return text[strlen(text) - strlen("," + token) ..] == "," + token ? token : -1;
    }
}

void set(int place, int token)
{
    switch (place) {
    case 0:
        plain = token;
        break;
    case 1 .. 2:
        small[place - 1] = token;
        break;
    case 3 .. 5:
        large[(place - 3) * 90] = token;
        break;
    case 6:
        table["place"] = token;
        break;
    case 7:
        light->set(token);
        break;
    default:
        for (text = "," + token; token % 2 && strlen(text) < 1024; text += text);
        text = token + text;
    }
}

/* The same places in new storage, which makes garbage of the old. */
void renew()
{
    small = small[..];
    large = alias = large[..];
    table = table[..];
    light = new_object(light);
}

void toggle_key(int key)
{
    int sign;

    sign = table[key] ? -1 : 1;
    table[key] = sign > 0 ? "k" + key : nil;
    keys += sign;
    key_sum += sign * key;
}

int keys_agree()
{
    mixed *all;
    int i, sum;

    all = map_indices(table) - ({ "place" });
    for (i = sizeof(all); --i >= 0; ) {
        sum += all[i];
    }
    return sum == key_sum && sizeof(all) == keys && map_sizeof(table) == keys + 1;
}

void await_touch()
{
    awaits_touch = 1;
    call_touch(this_object());
}

void touched()
{
    awaits_touch = 0;
}
