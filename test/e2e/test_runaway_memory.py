"""A task that allocates without end, in any way, gets an LPC error, and the server goes on."""

import unittest

import capped

CONFIG = "task_memory = 4; editors = 3;"
MEMORY = "Out of task memory"
PROGRAM = """
mixed kept;
object small, large;
string kilobyte, declarations;

string numbered(string before, int first, int count, string after)
{
    string text;
    for (text = ""; count > 0; count--) { text += before + first++ + after; }
    return text;
}
void nothing() { }
atomic void touch_self() { call_touch(this_object()); }
atomic void undone(int i) { %(undone)s; error("undone"); }
atomic void within_atomic() { mixed x; int i; for (i = 0; ; i++) { %(atomic)s; } }
atomic void destruct_atomically(object victim) { destruct_object(victim); }
void run() { mixed x; int i; %(start)s; for (i = 0; ; i++) { %(step)s; } }
void main()
{
    kilobyte = numbered("", 1000, 256, "");
    declarations = numbered("int v", 0, 2000, ";");
    small = compile_object("/small", "mixed next; void link(mixed n) { next = n; } ",
        "void fill(string s) { int i; editor(\\"a\\"); for (i = 0; i < 200; i++) editor(s); editor(\\".\\"); }");
    large = compile_object("/large", declarations);
    hold();
    call_out("run", 0);
    call_out("after", 0);
}
void after() { say("the server goes on"); done(); }
"""


class RunawayMemoryTest(unittest.TestCase):
    def check(self, step="within_atomic()", error=MEMORY, start="", atomic="", undone="", config=""):
        with self.subTest(step=step, atomic=atomic, undone=undone):
            source = PROGRAM % {"start": start, "step": step, "atomic": atomic, "undone": undone}
            said = capped.run({"/main.c": source}, CONFIG + config).said
            self.assertEqual([line for line in said if not line.startswith(("touch", "compile error"))],
                             [f"uncaught: {error}", "the server goes on"])

    def test_strings(self):
        self.check("x += x", "String too long", start='x = "x"')
        self.check("x += x", start='x = "x"', config="string_size = 1073741824;")
        self.check("x = ({ x, i + kilobyte })")

    def test_arrays(self):
        self.check("x += x", "Array too large", start="x = ({ 1 })", config="array_size = 1000;")
        self.check("x += x", start="x = ({ 1 })", config="array_size = 16777215;")
        self.check("kept = ({ kept })")
        self.check("catch(x = ({ x, allocate(1000) }))")

    def test_mappings(self):
        self.check("x[i] = i", "Mapping too large to grow", start="x = ([ ])", config="array_size = 1000;")
        self.check("x[i] = i", start="x = ([ ])")
        self.check("x = ([ i : x ])")

    def test_light_weight_objects(self):
        self.check("x = ({ x, new_object(large) })")
        self.check("kept = new_object(small); kept->link(x); x = kept")

    def test_clones(self):
        self.check("clone_object(small)", "Too many objects", config="objects = 100;")
        self.check("clone_object(large)")
        self.check("destruct_object(clone_object(large))")
        self.check("catch { clone_object(large); nothing(); }")
        self.check("catch(undone(i))", undone="clone_object(large)")

    def test_callouts(self):
        self.check('call_out("nothing", 100)', "Too many callouts", config="call_outs = 100;")
        self.check('call_out("nothing", 0)')
        self.check('call_out("nothing", 100, i + kilobyte)')
        self.check('remove_call_out(call_out("nothing", 100))')

    def test_what_atomic_functions_must_remember(self):
        self.check(start="kept = ([ ])", atomic="kept[i] = 1; kept[i] = nil")
        self.check(atomic="call_touch(this_object())")
        self.check(atomic='call_out_summand("nothing", 100, 1.0)')
        self.check("touch_self()")
        self.check("catch(undone(i))", start='kept = call_out("nothing", 100)', undone="remove_call_out(kept)")

    def test_compiles(self):
        self.check('compile_object("/p" + i, declarations)')
        self.check('destruct_object(compile_object("/p", declarations))')
        self.check("catch(undone(i))", undone='compile_object("/p", declarations)')
        self.check('catch(compile_object("/p", numbered("int v", i * 500, 500, kilobyte[.. 99] + ";"), "!"))')

    def test_editors(self):
        self.check("clone_object(small)->fill(kilobyte)", "Too many editor instances")
        self.check("x = clone_object(small); x->fill(kilobyte); destruct_atomically(x)")
        self.check('editor(); editor("q")')

    def test_parse_string(self):
        self.check('x += x; parse_string("w = /./ S: S S S: w", x)', MEMORY + " in parse_string()", start='x = "x"')

    def test_open_blocks(self):
        source = "void f() { %s f(); %s } void main() { say(catch(f())); }" % ("rlimits (0; 0) {" * 200, "}" * 200)
        self.assertEqual(capped.run({"/main.c": source}, CONFIG).said, [MEMORY])

    def test_console_output_does_not_pile_up(self):
        source = """void main() {
            string s; int i;
            for (s = "x"; strlen(s) < 60000; s += s) ;
            for (i = 0; i < 200; i++) DRIVER->print(s);
        }"""
        self.assertEqual(len(capped.run({"/main.c": source}, "task_memory = 1;").said), 200)

    def test_a_commit_that_would_multiply_a_value_is_undone(self):
        source = """object *all; int changed;
        void link(mixed value) { all = value; }
        void spread() { int i; mixed big; changed = 1; big = allocate(100000);
                        for (i = 0; i < 5000; i++) all[i]->link(big); }
        void after() { say("changed " + changed); done(); }
        void main() {
            int i;
            for (all = allocate(5000), i = 0; i < 5000; i++) all[i] = clone_object(this_object());
            hold(); call_out("spread", 0); call_out("after", 0);
        }"""
        outcome = capped.run({"/main.c": source}, CONFIG)
        self.assertEqual(outcome.said, ["changed 0"])
        self.assertIn("a task was undone", outcome.log)
