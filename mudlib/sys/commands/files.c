/*
 * A builder's commands for files. A relative path starts at the builder's home.
 *
 * This object has the system's rights, so each command asks the player what is allowed.
 */

#include <system.h>

inherit COMMANDS;

#define FOLDER_SIZE     -2 /* what get_dir() gives as the size of a folder */
#define NAME_WIDTH      32
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int query_rank()
{
    return RANK_BUILDER;
}

string *query_help()
{
    return ({
        "ls [PATH]", "Lists a folder. Paths start at your home",
        "cat FILE", "Shows a file",
        "ed FILE", "Edits a file: a adds lines up to a lone dot, x saves",
        "mkdir FOLDER", "Makes a folder",
        "rm PATH", "Removes a file or an empty folder",
    });
}

private int is_folder(string path)
{
    int *sizes;

    sizes = get_dir(path)[1];
    return sizeof(sizes) == 1 && sizes[0] == FOLDER_SIZE;
}

static string cmd_ls(object player, string path)
{
    string *names, text;
    int *sizes, i;

    path = resolve_path(path, player->query_home());
    if (!player->may_read(path)) {
        return "Permission denied: read " + path;
    }
    ({ names, sizes }) = get_dir(is_folder(path) ? path + "/*" : path);
    if (sizeof(names) == 0) {
        return is_folder(path) ? path + " is empty." : "There is no " + path + ".";
    }
    text = "";
    for (i = 0; i < sizeof(names); i++) {
        text += (sizes[i] == FOLDER_SIZE) ? names[i] + "/" : pad(names[i], NAME_WIDTH) + sizes[i];
        text += "\n";
    }
    return text;
}

static string cmd_cat(object player, string path)
{
    string text;

    if (path == "") {
        return "Show which file?";
    }
    path = resolve_path(path, player->query_home());
    if (!player->may_read(path)) {
        return "Permission denied: read " + path;
    }
    text = read_file(path, 0, OUTPUT_LIMIT + 1 + strlen(BYTE_ORDER_MARK));
    if (!text) {
        return "There is no file " + path + ".";
    }
    return starts_with(text, BYTE_ORDER_MARK) ? text[strlen(BYTE_ORDER_MARK) ..] : text;
}

static string cmd_ed(object player, string path)
{
    object session;
    string output, note;

    if (path == "") {
        return "Edit which file?";
    }
    path = resolve_path(path, player->query_home());
    if (!player->may_read(path)) {
        return "Permission denied: read " + path;
    }
    if (is_folder(path)) {
        return path + " is a folder.";
    }
    if (sscanf(path, "%*s ") != 0) {
        return "The editor cannot open a path with a space in it.";
    }
    session = clone_object(EDITOR);
    if (note = catch(output = session->start(player, path))) {
        destruct_object(session);
        return note;
    }
    player->set_session(session);
    note = player->may_write(path) ? "x saves and leaves" : "You may not save it here";
    return (read_file(path, 0, 1) && output ? output : path + " is a new file.\n") + note +
           "; q! leaves without saving.";
}

static string cmd_mkdir(object player, string path)
{
    if (path == "") {
        return "Make which folder?";
    }
    path = resolve_path(path, player->query_home());
    if (!player->may_write(path)) {
        return "Permission denied: write " + path;
    }
    return make_dir(path) ? "Made " + path + "."
                          : "Cannot make " + path + ": it exists, or the folder above does not.";
}

static string cmd_rm(object player, string path)
{
    if (path == "") {
        return "Remove what?";
    }
    path = resolve_path(path, player->query_home());
    if (!player->may_write(path)) {
        return "Permission denied: write " + path;
    }
    return (remove_file(path) || remove_dir(path))
               ? "Removed " + path + "."
               : "Cannot remove " + path + ": it is missing, or a folder with files in it.";
}
