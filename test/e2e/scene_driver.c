/* Starts what /scene.c, which each test writes, has in start(). */

static void initialize()
{
    compile_object("/scene")->start();
    send_message("ready\n");
}

void print(string text)
{
    send_message(text + "\n");
}

static void interrupt()
{
    shutdown();
}

static object call_object(string path)
{
    return find_object(path) ? find_object(path) : compile_object(path);
}

static void compile_error(string file, int line, string message)
{
    print(file + ":" + line + ": " + message);
}

static string runtime_error(string message, int caught, int ticks)
{
    print("error: " + message);
    return message;
}
