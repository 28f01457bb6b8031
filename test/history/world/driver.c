/* Sets the stage, starts the actors when the clients are there, and prints all records at the end. */

#include <status.h>

private object *actors, *cells, *users, scribe;
private int busy;

void print(string line)
{
    send_message(line + "\n");
}

static void initialize()
{
    string *names;
    int i;

    names = ({ "/journal", "/worker", "/light", "/cell", "/mortal", "/till", "/ledger", "/actor", "/user" });
    for (i = 0; i < sizeof(names); i++) {
        compile_object(names[i]);
    }
    compile_object("/named", "int version() { return 0; }");
    scribe = find_object("/journal");
    for (cells = ({ }); sizeof(cells) < CELLS; ) {
        cells += ({ clone_object(find_object("/cell")) });
    }
    for (actors = ({ }); sizeof(actors) < ACTORS; ) {
        actors += ({ clone_object(find_object("/actor")) });
    }
    for (users = ({ }); sizeof(users) < CLIENTS; ) {
        users += ({ clone_object(find_object("/user")) });
    }
    for (i = 0; i < ACTORS + CLIENTS; i++) {
        (actors + users)[i]->set_up(i + 1, SEED * 1000 + i, actors, cells, users);
    }
    "/ledger"->replace(0, actors, cells, users);
    print("ready");
    if (CLIENTS == 0) {
        call_out("start", 0);
    }
}

static void restored(varargs int hotboot)
{
    print("ready");
}

static object telnet_connect(int port)
{
    if (++busy == CLIENTS) {
        call_out("start", 0);
    }
    return users[busy - 1];
}

static void start()
{
    int i;

    busy += ACTORS;
    for (i = 0; i < ACTORS; i++) {
        actors[i]->start();
    }
    for (i = 0; i < CLIENTS; i++) {
        users[i]->start();
    }
}

void finished()
{
    call_out("count_down", 0);
}

static void count_down()
{
    if (--busy == 0) {
        call_out("finish", 0);
    }
}

static void finish()
{
    object *journals;
    int i;

    if (status()[ST_NCOSHORT] != 0) {
        call_out("finish", 0.005);
        return;
    }
    actors[0]->audit();
    journals = actors + users + ({ scribe }) + "/ledger"->all();
    for (i = 0; i < sizeof(journals); i++) {
        while ((journals[i] = journals[i]->print_journal()));
    }
    print("end " + implode(explode(conflict_report(), "\n")[1 + EXECUTORS .. 1 + EXECUTORS], ""));
    shutdown();
}

static int touch(object cell, string function)
{
    cell->touched();
    return 0;
}

static object call_object(string path)
{
    return find_object(path);
}

static object inherit_program(string from, string path, int is_private)
{
    return find_object(path);
}

static mixed include_file(string from, string path)
{
    return path;
}

static void compile_error(string file, int line, string message)
{
    print("error " + file + ":" + line + ": " + message);
}

static string runtime_error(string message, int caught, int ticks)
{
    mixed *frame;

    if (message != "planned") {
        frame = call_trace()[sizeof(call_trace()) - 2];
        print("error " + frame[1] + ":" + frame[3] + ": " + message);
        shutdown();
    }
    return message;
}
