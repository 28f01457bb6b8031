"""The commands of builders and administrators in the shipped world."""

import re
import subprocess
import unittest

from world import CHECKOUT, World

COUNTER = 'inherit "lib/base";\nint count;\nstring next() { return word() + " " + ++count; }\n'


class Building(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.world = World(WANDER_DELAY=3600.0)
        cls.addClassCleanup(cls.world.close)
        cls.admin = cls.world.start().register("root")
        cls.admin.do("north")
        cls.ann = cls.world.register("ann")
        cls.admin.do("promote ann")
        cls.ann.expect("Your rank is now builder. Type help for your commands.\n")

    def setUp(self):
        self.ann.catch_up("ann")
        self.admin.catch_up("root")

    def write(self, name, content):
        self.world.write("/home/ann/" + name, content)

    def test_eval_shows_values_in_lpc_notation(self):
        for code, value in (("6 * 7", "42"), ("1.0", "1.0"), ("nil", "nil"), (r'"é\n\"\\"', r'"é\n\"\\"'),
                            ('({ 1, ([ "k" : ({ }) ]) })', '({ 1, ([ "k": ({ }) ]) })'),
                            ("a = 2; b = a * a; return b;", "4"), ("1 // one", "1"),
                            ("a = ({ 0 }); a[0] = a; return a;", "({ <cycle> })"),
                            ("me->query_name()", '"Ann"')):
            self.assertEqual(self.ann.eval(code), value)

    def test_a_compile_error_names_its_place(self):
        self.assertIn("/home/ann/_eval:1: ", self.ann.do("eval 1 +"))
        self.write("typo.c", "int f()\n{\n    return missing;\n}\n")
        self.assertRegex(self.ann.do("update typo"), r"/home/ann/typo\.c:3: .*missing")
        self.assertRegex(self.ann.do("clone typo"), r"/home/ann/typo\.c:3: .*missing")

    def test_an_error_has_a_trace_that_includes_atomic_frames(self):
        self.write("fails.c", 'atomic void inner() { error("Oops"); }\nvoid outer() { inner(); }\n')
        self.assertEqual(self.ann.do('eval "/home/ann/fails"->outer()'),
                         "Error: Oops\n    /home/ann/fails.c:1 in inner()\n    /home/ann/fails.c:2 in outer()\n"
                         "    /home/ann/_eval.c:1 in evaluate()")
        self.assertEqual(self.ann.do('eval catch("/home/ann/fails"->outer())'), '"Oops"')
        self.assertIn("/home/ann/fails.c:1 in inner()", self.world.log())

    def test_an_error_in_a_callout_reaches_its_author(self):
        self.write("later.c", 'void start() { call_out("fail", 0, 0); }\nstatic int fail(int n) { return 1 / n; }\n')
        self.ann.eval('"/home/ann/later"->start()')
        self.ann.expect("Error: Division by zero\n    /home/ann/later.c:2 in fail()\n"
                        "    a callout of /home/ann/later\n")

    def test_callouts_and_summands_keep_their_arguments(self):
        self.write("sums.c", """
            void start(object player) {
                call_out_summand("total", 0, 1.5, player);
                call_out_summand("total", 0, 2.0, player);
                call_out("never", 1000, "a", 2);
            }
            static void total(float sum, object player) { player->hear("The sum is " + sum + "."); }
        """)
        self.ann.eval('"/home/ann/sums"->start(me)')
        self.ann.expect("The sum is 3.5.\n")
        self.assertRegex(self.ann.eval('status(find_object("/home/ann/sums"))[O_CALLOUTS]'),
                         r'^\(\{ \(\{ \d+, "never", \d+, "a", 2 \}\) \}\)$')

    def test_ls_cat_mkdir_and_rm(self):
        self.assertEqual(self.ann.do("mkdir notes"), "Made /home/ann/notes.")
        self.assertEqual(self.ann.do("ls notes"), "/home/ann/notes is empty.")
        self.write("notes/día 1.txt", "one\n")
        self.assertIn("notes/", self.ann.do("ls"))
        self.assertRegex(self.ann.do("ls notes"), r"^día 1\.txt +4$")
        self.assertEqual(self.ann.do("cat notes/../notes/día 1.txt"), "one")
        self.assertIn("Cannot remove", self.ann.do("rm notes"))
        self.assertIn("Removed", self.ann.do("rm notes/día 1.txt"))
        self.assertIn("Removed", self.ann.do("rm notes"))
        self.assertEqual(self.ann.do("ls notes"), "There is no /home/ann/notes.")
        self.assertEqual(self.ann.do("cat notes"), "There is no file /home/ann/notes.")

    def test_a_file_as_another_editor_saves_it_reads_and_compiles(self):
        source = 'inherit ITEM;\n\nstring query_name() { return "a café sign"; }'
        self.write("sign.c", "\ufeff" + source.replace("\n", "\r\n"))
        self.assertEqual(self.ann.do("cat sign.c"), source)
        self.assertNotIn(b"\r\r", self.ann.raw)
        self.assertEqual(self.ann.eval('"/home/ann/sign"->query_name()'), '"a café sign"')

    def test_cat_says_where_it_cuts_a_long_file(self):
        self.write("long.txt", "é" * 1000000)
        self.assertEqual(self.ann.do("cat long.txt"), "é" * 32768 + " [cut at 65536 bytes]")

    def test_the_editor_outlives_a_lost_link(self):
        client = self.world.register("eddy")
        self.admin.do("promote eddy")
        client.do("ed poem", ": ")
        for line in ("a", "  indented", "", "quit"):
            client.do(line, "* ")
        client.close()
        self.ann.expect("Eddy has lost the link.\n")
        client = self.world.connect()
        client.do("eddy", "Password: ")
        client.do("open sesame", "* ")
        client.do(".", ": ")
        client.do("x")
        self.assertEqual((self.world.mudlib / "home/eddy/poem").read_text(), "  indented\n\nquit\n")
        client.send("quit")
        self.ann.expect("Eddy leaves the world.\n")

    def test_update_of_a_library_reaches_every_heir_or_none(self):
        self.write("lib/word.c", 'string word() { return "old"; }')
        self.write("lib/base.c", 'inherit "word";')
        self.write("first.c", COUNTER)
        self.write("second.c", COUNTER)
        clone = re.search(r"/home/ann/first#\d+", self.ann.do("clone first"))[0]
        both = f'"{clone}"->next() + ", " + "/home/ann/second"->next()'
        self.assertEqual(self.ann.eval(both), '"old 1, old 1"')

        self.write("lib/word.c", 'string word() { return "new"; }')
        self.write("second.c", COUNTER + "broken")
        self.assertRegex(self.ann.do("update lib/word"), r"(?s)/home/ann/second\.c:4: .*Nothing was updated")
        self.assertEqual(self.ann.eval(both), '"old 2, old 2"')

        self.write("second.c", COUNTER)
        self.assertEqual(re.findall(r"/home/ann/([\w/]+)", self.ann.do("update lib/word.c")),
                         ["lib/word", "lib/base", "first", "second"])
        self.assertEqual(self.ann.eval(both), '"new 3, new 3"')

    def test_the_system_itself_can_be_updated_while_in_use(self):
        self.admin.do("get mug")
        reply = self.admin.do("update /sys/lib/auto")
        for name in ("/sys/player", "/sys/connection", "/sys/programs", "/world/heath"):
            self.assertIn(name, reply)
        self.assertEqual(self.admin.do("update /sys/driver"), "Updated /sys/driver.")
        self.assertIn("/world/items/mug", self.admin.do("update /lib/thing"))
        self.assertEqual(self.admin.do("drop mug"), "You drop a pewter mug.")

    def test_clone_status_and_destruct(self):
        name = re.search(r"/world/items/lantern#\d+", self.ann.do("clone /world/items/lantern.c"))[0]
        self.assertIn("a brass lantern", self.ann.do("inventory"))
        self.assertRegex(self.ann.do("status lantern"), rf"^Object +{name}\n")
        self.assertEqual(self.ann.do("destruct lantern"), f"Destructed {name}.")
        self.assertEqual(self.ann.do("inventory"), "You carry nothing.")
        self.assertEqual(self.ann.do("status " + name), f"There is no object {name}.")
        self.assertIn("There is no file /home/ann/nothing.c", self.ann.do("clone nothing"))

    def test_a_player_in_a_destructed_room_is_back_in_the_square(self):
        self.write("hut.c", 'inherit ROOM; string query_name() { return "A hut"; }')
        self.assertIn("A hut", self.ann.do("goto hut"))
        self.assertEqual(self.ann.do("destruct here"), "Destructed /home/ann/hut.")
        self.assertIn("The village square", self.ann.do("look"))
        self.assertIn("/world/moor is not a room", self.ann.do("goto /world/moor"))

    def test_status_describes_the_server(self):
        self.assertRegex(self.ann.do("status"), r"(?s)Server +DGD .*Connections +\d+ of \d+\nObjects +\d+ of")

    def test_conflicts_shows_the_servers_report(self):
        self.assertRegex(self.ann.do("conflicts"), "commits +retries")

    def test_a_cloned_room_is_a_place_to_go(self):
        name = re.fullmatch(r"Cloned (\S+)\.", self.ann.do("clone /world/rooms/garden"))[1]
        self.assertIn("The walled garden", self.ann.do("goto " + name))
        self.ann.do("east")

    def test_promote_explains_what_it_cannot_do(self):
        for line, reply in (("promote", "Use: promote"), ("promote ann king", "Use: promote"),
                            ("promote nobody", "no account"), ("promote ../accounts/ann", "no account"),
                            ("promote root player", "your own rank")):
            self.assertIn(reply, self.admin.do(line))

    def test_the_manual_lists_every_command(self):
        manual = (CHECKOUT / "docs/mudlib.md").read_text()
        forms = re.findall(r"^(\S.*?)  +\S", self.admin.do("help"), re.MULTILINE)
        self.assertGreater(len(forms), 20)
        self.assertLess(max(map(len, self.admin.do("help").splitlines())), 80)
        for form in forms:
            self.assertIn(f"| `{form}` |", manual)

    def write_examples(self, page):
        blocks = re.findall(r"^```c\n(.*?)^```", (CHECKOUT / f"docs/{page}.md").read_text(), re.MULTILINE | re.DOTALL)
        for number, source in enumerate(blocks):
            self.write(f"{page}{number}.c", source)
            self.assertEqual(self.ann.do(f"update {page}{number}"), f"Updated /home/ann/{page}{number}.")
        return len(blocks)

    def test_the_parrot_of_the_manual_repeats_what_it_hears(self):
        self.assertEqual(self.write_examples("mudlib"), 1)
        self.ann.do("clone mudlib0")
        self.addCleanup(self.ann.do, "destruct parrot")
        self.ann.do("say Pieces of eight")
        replies = (self.ann.do("feed parrot") for _ in range(10000))  # it hears in a task of its own
        self.assertIn("It squawks: Pieces of eight", replies)

    def test_the_examples_on_concurrency_compile(self):
        self.assertEqual(self.write_examples("concurrency"), 3)


class Checkout(unittest.TestCase):
    def test_running_the_world_leaves_the_git_tree_clean(self):
        world = World()
        self.addCleanup(world.close)

        def git(*arguments):
            return subprocess.run(["git", "-C", world.root, *arguments], check=True, capture_output=True).stdout

        git("init")
        git("add", "mudlib", "state")
        ann = world.start().register("ann")
        self.assertEqual(ann.eval('write_file("/home/ann/work", "done")'), "1")
        self.assertEqual(world.stop(), 0)
        self.assertEqual(git("ls-files", "--others", "--modified", "--exclude-standard", "mudlib", "state"), b"")
