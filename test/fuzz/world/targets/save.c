/* The input is a save file. What it restores to must be saved in a form that restores to the same.
 */

mixed a, b, c, v, value;
int i;
float f;
string s, *words;
mapping m;
object o;
static int restored;

void feed(string input)
{
    restored = 0;
    remove_file("input");
    write_file("input", input);
    restored = restore_object("input");
}

string check()
{
    string first;

    if (!restored) {
        return nil;
    }
    save_object("first");
    if (catch (first = read_file("first"))) {
        return nil; /* longer than a string */
    }
    restore_object("first");
    save_object("second");
    return (first == read_file("second")) ? nil : "a saved file changes when restored and saved";
}
