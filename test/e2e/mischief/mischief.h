/* Random deeds, for every hook and callback to do. Both the auto and the driver object include this. */

#include "/trial.h"

#define DEEDS 50
#define GRAMMAR "w = /./ S: S w ? parsed S: w ? parsed"

static int mischief();

private string some_name(int n)
{
    return ({ "/a", "/b", "/c", "/lib1", "/lib2", "/a", "/lib1", "/b", "/c", "/lib2", "/sys/driver", "/lib/auto" })[n % 12];
}

/* Each version has other variables, and may inherit, include, name a type, or not compile. */
private string some_source(string name, int n)
{
    return ((n & 1) && name != "/lib2" ? "inherit \"/lib2\";" : "") +
           ((n & 2) && name[1] != 'l' ? "private inherit \"/lib1\";" : "") +
           ((n & 4) ? "\n#include \"/empty.h\"\n" : "") +
           ((n & 8) ? "private int one; private string two;" : "private mixed *two;") +
           ((n & 16) ? "private object \"/lib2\" typed;" : "") +
           ((n & 32) ? "private void limited() { rlimits (0; 0) { mischief(); } }" : "") +
           ((n % 13 == 0) ? "int broken() { return nowhere + nothing; }" : "") +
           "mixed use() { two = nil; mischief(); return two; }";
}

private void keep(mixed thing, int n) { find_object("/dice")->keep(thing, n); }
private atomic void atomically(int fails) { mischief(); mischief(); if (fails) error("atomic"); }
private void dive(int depth) { if (depth > 0) dive(depth - 1); else mischief(); }
private void litter() { int i; for (i = 0; i < 40; i++) allocate(500); }

private void deed(int kind, int n)
{
    mixed thing;
    string name;

    name = some_name(n);
    thing = (n & 1) ? find_object(some_name(n >> 1)) : find_object("/dice")->kept(n >> 1);
    if (kind >= 24 && typeof(thing) != typeof(find_object("/dice"))) {
        thing = name->self();
    }
    switch (kind) {
    case 0 .. 3:
        if (name == "/sys/driver" || name == "/lib/auto") {
            compile_object(name);
        } else {
            compile_object(name, some_source(name, n >> 4));
        }
        break;
    case 4:  error("mischief");
    case 5:  catch(mischief()); mischief(); break;
    case 6:  atomically(0); break;
    case 7:  catch(atomically(1)); break;
    case 8:  atomically(1); break;
    case 9:  rlimits (n % 6; 0) { mischief(); } break;
    case 10: rlimits (0; 1 + n % 300) { mischief(); mischief(); } break;
    case 11: litter(); break;
    case 12: if (this_object() != find_object("/dice")) destruct_object(this_object()); break;
    case 13: name->use(); break;
    case 14: keep(call_out("later", (n & 1) ? 0 : 100, ({ n, this_object() })), 0); break;
    case 15: remove_call_out(find_object("/dice")->kept(0)); break;
    case 16: call_out_summand("later", 0, 1.0); break;
    case 17: keep(call_trace(), n); break;
    case 18: parse_string(GRAMMAR, "ab", n & 1); break;
    case 19: editor(({ "r /empty.h", "w! /edited", "q!", "e! /edited", "g/^/w! /edited" })[n % 5]); break;
    case 20: save_object("/saved"); break;
    case 21: restore_object("/saved"); break;
    case 22: preprocess_file("/file.c", "#include \"/empty.h\"\n#error\n"); break;
    case 23: dive(n % 4); break;
    case 24 .. 26: if (thing != find_object("/dice")) destruct_object(thing); break;
    case 27 .. 29: keep(clone_object(name->self()), n >> 4); break;
    case 30 .. 32: keep(new_object((n & 2) ? thing : name->self()), n >> 4); break;
    case 33 .. 35: thing->use(); break;
    case 36: call_touch(thing); thing->use(); break;
    case 37: keep(status(thing), n >> 4); break;
    case 38: instanceof(thing, name); object_name(thing); function_object("use", thing); break;
    case 39: keep(new_object(thing) + n, n >> 4); break;
    case 40: thing = new_object(thing); thing[0] = thing[1]; thing[0] += thing; break;
    case 41: keep(([ thing : ({ thing }), n : this_object() ]), n >> 4); break;
    case 42: thing->hold_on(this_object()); break;
    case 43: thing->atomic_use(); break;
    case 44: if (n % 32 == 0) swapout(); else if (n % 64 == 1) dump_state(); break;
    case 45 .. 46: clone_object(name->self())->dial(); break;
    case 47 .. 48: if (sizeof(users()) != 0) users()[n % sizeof(users())]->talk(n >> 4); break;
    case 49: if (sizeof(users()) != 0) destruct_object(users()[n % sizeof(users())]); break;
    }
}

/* One roll decides two deeds, since an object that the first has destructed cannot roll again. */
static int mischief()
{
    object dice;
    mixed n;

    dice = find_object("/dice");
    n = (dice) ? dice->roll(sizeof(call_trace())) : nil;
    if (!n) {
        return 0;
    }
    deed(n % DEEDS, n >> 8 & 0xffff);
    if (n & 1 << 24) {
        deed((n >> 25) % DEEDS, n >> 32 & 0xffff);
    }
    return n >> 48 & 1;
}

static void later(mixed argument) { mischief(); }
static mixed *parsed(mixed *parts) { mischief(); return parts; }
