/*
 * Compiles every program, and so knows which inherit which. That lets it replace a library
 * together with all its heirs.
 *
 * Its table changes only in tasks that compile or drop a program, which run alone in any case.
 */

#include <system.h>

private mapping parents; /* a program's name : the libraries it inherits directly */

static void create()
{
    parents = ([ PROGRAMS : ({ AUTO }) ]);
}

/* Opens a program's entry, which admit_library() fills as the compiler meets each `inherit`. */
private void begin(string name, int from_file)
{
    if (from_file && (is_secret(name) || !read_file(name + ".c", 0, 1))) {
        error("There is no file " + name + ".c");
    }
    parents[name] = (name == DRIVER || name == AUTO) ? ({ }) : ({ AUTO });
}

/* Atomic, so that a failure leaves the table as it was. */
atomic object compile(string name, string source...)
{
    require_system_program();
    begin(name, sizeof(source) == 0);
    return DRIVER->run_compiler(name, source...);
}

private object find_or_compile(string name)
{
    return find_object(name) ? find_object(name) : compile(name);
}

object load(string name)
{
    require_system_program();
    if (is_library(name)) {
        error(name + " is a library, which can only be inherited");
    }
    return find_or_compile(name);
}

/* Inherited code runs with the heir's rights, so no builder may supply another's. */
void admit_library(string name, string heir)
{
    require_system_caller();
    if (!is_library(name)) {
        error(heir + " cannot inherit " + name + ", which is not in a lib folder");
    }
    if (domain_of(name) != WORLD && domain_of(name) != domain_of(heir)) {
        deny("inherit " + name + " in " + heir);
    }
    parents[heir] |= ({ name });
    if (!find_object(name)) {
        begin(name, 1);
    }
}

void forget(string name)
{
    require_system_caller();
    if (!find_object(name) && !is_library(name)) {
        parents[name] = nil;
    }
}

/* A program, then all that inherit it, however indirectly. */
private string *with_heirs(string name)
{
    string *family, *others, *heirs;
    int i;

    family = ({ name });
    do {
        others = map_indices(parents) - family;
        heirs = ({ });
        for (i = 0; i < sizeof(others); i++) {
            if (sizeof(parents[others[i]] & family) != 0) {
                heirs += ({ others[i] });
            }
        }
        family += heirs;
    } while (sizeof(heirs) != 0);
    return family;
}

/*
 * Compiles a program and its loaded heirs from their files, and returns their names. Either all
 * change or none does. The server upgrades objects in place, but not a library: that is destructed,
 * and compiled again when the first heir asks for it.
 */
atomic string *update(string name)
{
    string *family, *updated;
    int i;

    require_system_caller();
    rlimits (0; -1) {
        family = with_heirs(name);
        updated = ({ });
        for (i = 0; i < sizeof(family); i++) {
            if (i == 0 || find_object(family[i])) {
                updated += ({ family[i] });
            }
            if (is_library(family[i]) && find_object(family[i])) {
                destruct_object(find_object(family[i]));
            }
        }
        for (i = 0; i < sizeof(updated); i++) {
            if (is_library(updated[i]) || !find_object(updated[i])) {
                find_or_compile(updated[i]);
            } else {
                compile(updated[i]);
            }
        }
        return updated;
    }
}
