/* Each line of the input is typed into a new editor, which must then be possible to leave. */

void feed(string input)
{
    string *lines;
    int i;

    remove_file("odd");
    remove_file("even");
    write_file(
        "even",
        "int main(string s)\n{\n\tif (s) {\nreturn 1; /* one */\n}\r\n\n  case 'a': x(\"}\");\n}");
    lines = explode(input, "\n");
    for (i = 0; i < sizeof(lines); i++) {
        catch (editor(lines[i]));
    }
}

string check()
{
    if (query_editor(this_object()) == "insert") {
        editor(".");
    }
    if (query_editor(this_object())) {
        editor("q!");
    }
    return (query_editor(this_object())) ? "the editor cannot be left" : nil;
}
