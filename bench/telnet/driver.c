/* The world of bench/connections: a clone of /user for each telnet client. */

static void initialize()
{
    compile_object("/user");
    send_message("ready\n");
}

static object telnet_connect(int port)
{
    return clone_object(find_object("/user"));
}

static string runtime_error(string error, int caught, int ticks)
{
    send_message("error: " + error + "\n");
    shutdown();
    return error;
}

static void compile_error(string file, int line, string error)
{
    send_message(file + ":" + line + ": " + error + "\n");
}
