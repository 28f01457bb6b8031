/* The kfuns that make, find and destruct objects. Part of the auto object. */

static object find_object(string name)
{
    name = resolve_path(name);
    return (is_library(name) && own_domain() != SYSTEM) ? nil : ::find_object(name);
}

/* Finds an object, compiling it first if need be. Anyone may do this to any but a library. */
static object load_object(string name)
{
    return ::find_object(PROGRAMS)->load(resolve_path(name));
}

/* To compile is to decide what code has a name, and so it takes the right to write there. */
static object compile_object(string name, string source...)
{
    return PROGRAMS->compile(writable(name), source...);
}

/* A copy of a system object would have the system's rights. */
private object copyable(mixed master)
{
    string name;

    if (typeof(master) == T_STRING) {
        master = load_object(master);
    }
    name = object_name(master);
    if (is_library(name) || (domain_of(name) == SYSTEM && own_domain() != SYSTEM)) {
        deny("clone " + name);
    }
    return master;
}

/* Takes an object or its name, as new_object does. */
static object clone_object(mixed master)
{
    string domain;
    object clone;

    domain = own_domain();
    clone = ::clone_object(copyable(master));
    if (clone && is_home(domain)) {
        CLONES->add(clone, domain);
    }
    return clone;
}

static object new_object(mixed master)
{
    return ::new_object(copyable(master));
}

/* Whether an object runs the code of a domain, or was cloned for it. */
static int belongs_to(object target, string domain)
{
    return domain_of(object_name(target)) == domain || CLONES->was_cloned_for(target, domain);
}

static void destruct_object(object target)
{
    if (own_domain() != SYSTEM && !belongs_to(target, own_domain())) {
        deny("destruct " + object_name(target));
    }
    ::destruct_object(target);
}
