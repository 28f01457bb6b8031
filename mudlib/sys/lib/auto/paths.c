/* Paths, and what a path says about a file or object. Part of the auto object and the driver. */

static int starts_with(string text, string start)
{
    return strlen(text) >= strlen(start) && text[.. strlen(start) - 1] == start;
}

static int ends_with(string text, string end)
{
    return strlen(text) >= strlen(end) && text[strlen(text) - strlen(end) ..] == end;
}

/*
 * The one spelling of a path: "/a/b", with no empty, "." or ".." part. A relative path starts in
 * `folder`, or at the top. Every check is made on this form, and the kfun is given the same.
 */
static string resolve_path(string path, varargs string folder)
{
    string *parts;
    int i, kept;

    if (sscanf(path, "%*s\0") != 0 || sscanf(path, "%*s\\") != 0) {
        error("A path cannot hold a zero byte or a backslash");
    }
    if (folder && !starts_with(path, "/")) {
        path = folder + "/" + path;
    }
    parts = explode(path, "/") - ({ "", "." });
    for (i = 0; i < sizeof(parts); i++) {
        if (parts[i] != "..") {
            parts[kept++] = parts[i];
        } else if (kept > 0) {
            kept--;
        }
    }
    return "/" + implode(parts[.. kept - 1], "/");
}

/* Whose a file or object is: the system's, a builder's, or else the world's. */
static string domain_of(string path)
{
    string name;

    if (starts_with(path, SYSTEM)) {
        return SYSTEM;
    }
    return (sscanf(path, "/home/%s/", name) == 1) ? HOME(name) : WORLD;
}

static int is_home(string path)
{
    return starts_with(path, "/home/");
}

/* A library can be inherited, and nothing else. It has no state, so it can always be replaced. */
static int is_library(string path)
{
    return sscanf(path, "%*s/lib/") != 0;
}

static int is_secret(string path)
{
    return starts_with(path + "/", "/data/");
}
