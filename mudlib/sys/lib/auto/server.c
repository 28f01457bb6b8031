/*
 * The kfuns that only the system may call. Part of the auto object.
 *
 * send_message() and its kin need no guard: they act on the caller's own connection, and only the
 * system can get one.
 */

private void privileged(string kfun)
{
    if (own_domain() != SYSTEM) {
        deny(kfun + "()");
    }
}

static void shutdown(varargs int hotboot)
{
    privileged("shutdown");
    ::shutdown(hotboot);
}

static void dump_state(varargs int incremental)
{
    privileged("dump_state");
    ::dump_state(incremental);
}

static void swapout()
{
    privileged("swapout");
    ::swapout();
}

static int call_touch(object target)
{
    privileged("call_touch");
    return ::call_touch(target);
}

/* The server checks no #include in text that is given the name of the driver or auto object. */
static string *preprocess_file(string path, string source...)
{
    privileged("preprocess_file");
    return ::preprocess_file(path, source...);
}

static string editor(string command...)
{
    privileged("editor");
    return ::editor(command...);
}

static void connect(string address, int port, string challenge...)
{
    privileged("connect");
    ::connect(address, port, challenge...);
}

static void connect_datagram(int index, string address, int port, string challenge...)
{
    privileged("connect_datagram");
    ::connect_datagram(index, address, port, challenge...);
}

static object *users()
{
    privileged("users");
    return ::users();
}

static string query_ip_number(object connection)
{
    privileged("query_ip_number");
    return ::query_ip_number(connection);
}

static string query_ip_name(object connection)
{
    privileged("query_ip_name");
    return ::query_ip_name(connection);
}
