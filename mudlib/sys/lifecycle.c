/* Starts, resumes and stops the world. */

#include <status.h>
#include <system.h>

inherit SANDBOX;

private int hotboot_watch; /* the callout that runs only if a hotboot does not come about */

/* Compiles an object and runs its create(), which the first call does, even of no function. */
private void wake(string name)
{
    name->wake_up();
}

private void wake_folder(string folder)
{
    string *files;
    int i;

    files = get_dir(folder + "/*.c")[0];
    for (i = 0; i < sizeof(files); i++) {
        wake(folder + "/" + files[i][.. strlen(files[i]) - 3]);
    }
}

/* Not by callout: no task runs after a shutdown. */
private void tell_everyone(string text)
{
    object *connections;
    int i;

    connections = users();
    for (i = 0; i < sizeof(connections); i++) {
        sandbox(connections[i], "write", text);
    }
}

private void make_folders()
{
    make_dir("/data");
    make_dir("/data/accounts");
    make_dir("/home");
}

private void log_ready(string how)
{
    int *ports;

    ports = status()[ST_TELNETPORTS];
    DRIVER->log("The world " + how + (sizeof(ports) ? ", on telnet port " + ports[0] : "") + ".");
}

/* Compiling stops every executor, so all that ships is compiled before the first player comes. */
void start()
{
    require_system_caller();
    make_folders();
    wake_folder("/sys");
    wake_folder("/sys/commands");
    wake_folder("/world/rooms");
    wake("/world/moor");
    wake("/world/cat");
    log_ready("is new");
}

/* Only a hotboot keeps the connections. */
void resume(int hotboot)
{
    object *players;
    int i;

    require_system_caller();
    make_folders();
    remove_call_out(hotboot_watch);
    hotboot_watch = 0;
    if (hotboot) {
        tell_everyone("The hotboot is over.\n");
    } else {
        players = ROSTER->query_players();
        for (i = 0; i < sizeof(players); i++) {
            sandbox(players[i], "lose_link");
        }
    }
    log_ready("has resumed");
}

static void report_failed_hotboot()
{
    hotboot_watch = 0;
    tell_everyone("The hotboot has failed, and the world goes on. The server's log says why.\n");
}

void stop(varargs int hotboot)
{
    require_system_caller();
    dump_state();
    shutdown(hotboot);
    if (hotboot) {
        hotboot_watch = call_out("report_failed_hotboot", 0);
    }
    tell_everyone(hotboot ? "Hotboot: hold on.\n" : "The world is shutting down.\n");
    DRIVER->log(hotboot ? "Hotboot." : "Shutting down.");
}
