/*
 * The input is a set of files, each opened by "-- /path --" as in a case. /main is compiled, and
 * its main() is run under rlimits. What it has made is destructed afterwards.
 */

#define MOST_CALLOUTS 20

mapping files;
mapping made; /* the objects of this input, as keys */
int callouts;

object note(object subject)
{
    if (subject) {
        made[subject] = 1;
    }
    return subject;
}

object if_made(object subject)
{
    return (subject && made && made[subject]) ? subject : nil;
}
string text_of(string path)
{
    return (files) ? files[path] : nil;
}
int may_go_on()
{
    return ++callouts <= MOST_CALLOUTS;
}

object compile(string name, string *source)
{
    if (sizeof(explode("/" + name + "/", "/") & ({"auto", "driver", "targets"})) != 0) {
        error("Not the input's to compile");
    }
    return note(this_object()->compile_unchecked(
        name, (sizeof(source) != 0) ? source : ({files[name + ".c"]})));
}

object load(string name)
{
    object found;

    found = find_object(name);
    return (found) ? found : compile(name, ({}));
}

void feed(string input)
{
    string *sections, path, text;
    int i;

    files = (["/main.c":input]);
    made = ([]);
    callouts = 0;
    sections = explode("\n" + input, "\n-- ");
    for (i = 0; i < sizeof(sections); i++) {
        if (sscanf(sections[i], "%s --\n%s", path, text) == 2) {
            files[path] = text;
        }
    }
    catch (preprocess_file("/main.c", files["/main.c"]));
    load("/main")->main();
}

string check()
{
    object *all;
    string *names;
    int i;

    all = map_indices(made);
    for (i = 0; i < sizeof(all); i++) {
        destruct_object(all[i]);
    }
    names = get_dir("/scratch/*")[0];
    for (i = 0; i < sizeof(names); i++) {
        remove_file(names[i]);
    }
    return nil;
}
