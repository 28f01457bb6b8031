/*
 * The file kfuns. Part of the auto object.
 *
 * The system may do anything. Others read all but /data, and a builder's objects write in that
 * builder's home.
 */

private string readable(string path)
{
    path = resolve_path(path);
    if (is_secret(path) && own_domain() != SYSTEM) {
        deny("read " + path);
    }
    return path;
}

private string writable(string path)
{
    string domain;

    path = resolve_path(path);
    domain = own_domain();
    if (domain != SYSTEM && (domain == WORLD || domain != domain_of(path))) {
        deny("write " + path);
    }
    return path;
}

static string read_file(string path, varargs int offset, int size)
{
    return ::read_file(readable(path), offset, size);
}

static mixed **get_dir(string pattern)
{
    return ::get_dir(readable(pattern));
}

static int restore_object(string path)
{
    return ::restore_object(readable(path));
}

static int write_file(string path, string text, varargs int offset)
{
    return ::write_file(writable(path), text, offset);
}

static void save_object(string path)
{
    ::save_object(writable(path));
}

static int remove_file(string path)
{
    return ::remove_file(writable(path));
}

static int rename_file(string from, string to)
{
    return ::rename_file(writable(from), writable(to));
}

static int make_dir(string path)
{
    return ::make_dir(writable(path));
}

static int remove_dir(string path)
{
    return ::remove_dir(writable(path));
}
