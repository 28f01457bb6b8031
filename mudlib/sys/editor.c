/* One session of the server's line editor, with the file rights of the player who started it. */

#include <system.h>

private object player;

string input(string line)
{
    string output;

    require_system_caller();
    output = editor(line);
    if (!query_editor(this_object())) {
        destruct_object(this_object());
    }
    return output;
}

string start(object builder, string path)
{
    require_system_caller();
    player = builder;
    return editor("e " + path);
}

string query_prompt()
{
    return (query_editor(this_object()) == "insert") ? "* " : ": ";
}

/* The driver asks these two about each file that an editor command names. */

string path_to_read(string path)
{
    require_system_caller();
    path = resolve_path(path, player->query_home());
    return player->may_read(path) ? path : nil;
}

string path_to_write(string path)
{
    require_system_caller();
    path = resolve_path(path, player->query_home());
    return player->may_write(path) ? path : nil;
}
