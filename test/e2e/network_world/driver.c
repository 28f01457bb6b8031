/* Gives each connection a clone of /user. Port 1 gets nil instead, and port 2 a greedy one. */

static void initialize()
{
    compile_object("/user");
    send_message("ready\n");
}

static void restored(varargs int hotboot)
{
    send_message("ready\n");
}

static void interrupt()
{
    shutdown();
}

private object user(string kind, int port)
{
    object user;

    send_message(kind + " port " + port + "\n");
    if (port == 1) {
        return nil;
    }
    user = clone_object(find_object("/user"));
    user->set_kind(kind);
    if (port == 2) {
        user->make_greedy();
    }
    return user;
}

static object telnet_connect(int port)
{
    return user("telnet", port);
}

static object binary_connect(int port)
{
    return user("binary", port);
}

static object datagram_connect(int port)
{
    return user("datagram", port);
}

static string runtime_error(string error, int caught, int ticks)
{
    send_message("error: " + error + "\n");
    return error;
}

static string atomic_error(string error, int atom, int ticks)
{
    return error;
}

static void compile_error(string file, int line, string error)
{
    send_message(file + ":" + line + ": " + error + "\n");
}

void log(string line)
{
    send_message(line + "\n");
}
