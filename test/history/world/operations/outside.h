/* Files and output. An atomic function may not change the first, nor undo what is printed. */

static int read_place(string file)
{
    string text;

    text = read_file(file);
    return !text ? 0 : text == "" ? -1 : (int) text;
}

static void op_read_file()
{
    string file;

    file = "/file" + pick(2);
    note("r " + file + " " + read_place(file));
}

static void op_write_file()
{
    string file;
    int line;

    if (in_atomic) {
        return;
    }
    if (pick(2)) {
        file = "/file" + pick(2);
        note("w " + file + " " + read_place(file));
        remove_file(file);
        write_file(file, (string) token);
    } else {
        note("o file " + (line = fresh()));
        write_file("/lines", line + "\n");
    }
}

static void op_print()
{
    int line;

    if (!in_atomic) {
        note("o console " + (line = fresh()));
        DRIVER->print("line " + line);
    }
}

static void op_tell()
{
    int user, line;

    user = pick(CLIENTS);
    note("o client" + user + " " + (line = fresh()));
    users[user]->tell(line + "\n");
}

static void op_swap()
{
    swapout();
}

static void op_snapshot()
{
    dump_state();
}
