"""Each security rule of the shipped world, tried by a builder at the keyboard."""

import re
import unittest

from world import CHECKOUT, World

DENIED = "Permission denied"
HASHES = "/data/accounts/root.account"

# Kfuns that the auto object leaves as they are: they compute, or act on the caller alone.
HARMLESS = """
    acos allocate allocate_float allocate_int asin asn_add asn_and asn_cmp asn_div asn_lshift asn_mod asn_modinv
    asn_mult asn_or asn_pow asn_rshift asn_sub asn_xor atan atan2 block_input ceil conflict_report cos cosh crypt
    ctime datagram_challenge decrypt encrypt error exp explode fabs floor fmod frexp function_object hash_crc16
    hash_crc32 hash_string implode instanceof isfinite isinf isnan ldexp log log10 map_indices map_sizeof map_values
    millitime modf object_name parse_string pow previous_object previous_program query_editor random remove_call_out
    send_close send_datagram send_message sin sinh sizeof sqrt sscanf tan tanh this_object this_user time typeof
""".split()


class Security(unittest.TestCase):
    """Root administers, Ann and Bob build, and Cy plays."""

    @classmethod
    def setUpClass(cls):
        cls.world = World(WANDER_DELAY=3600.0, TASK_TICKS=500000, CALLOUT_LIMIT=200, CLONE_LIMIT=50)
        cls.addClassCleanup(cls.world.close)
        cls.world.start()
        cls.root, cls.ann, cls.bob, cls.cy = map(cls.world.register, ("root", "ann", "bob", "cy"))
        cls.root.do("promote ann")
        cls.root.do("promote bob")
        cls.world.write("/home/bob/work.c", "inherit ITEM;")
        cls.world.write("/home/bob/lib/tool.c", "int n;")

    def setUp(self):
        for name in ("root", "ann", "bob", "cy"):
            getattr(self, name).catch_up(name)

    def refused(self, *codes):
        for code in codes:
            self.assertIn(DENIED, self.ann.do("eval " + code), code)

    def refused_commands(self, client, *lines):
        for line in lines:
            self.assertIn(DENIED, client.do(line), line)

    def run_program(self, name, source, call="run()"):
        self.world.write(f"/home/ann/{name}.c", source)
        return self.ann.do(f'eval "/home/ann/{name}"->{call}')

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.world.mudlib.rglob("*")}

    # Ranks

    def test_a_player_has_no_command_of_a_builder(self):
        for verb in "eval ls cat ed mkdir rm update clone destruct goto status conflicts".split():
            self.assertIn(f'no command "{verb}"', self.cy.do(verb + " 1"))

    def test_only_an_administrator_administers(self):
        for client in (self.cy, self.ann):
            for line in ("promote cy admin", "snapshot", "hotboot", "shutdown"):
                self.assertIn("There is no command", client.do(line))

    def test_a_rank_can_be_given_and_taken_away_at_once(self):
        dee = self.world.register("dee")
        self.root.do("promote dee admin")
        self.assertIn("Use: promote", dee.do("promote"))
        dee.do("ed notes", ": ")
        self.root.do("promote dee player")
        dee.do("w", ": ")
        dee.do("q!")
        self.assertFalse((self.world.mudlib / "home/dee/notes").exists())
        self.assertIn('no command "eval"', dee.do("eval 1"))

    # Files

    def test_a_builder_writes_at_home(self):
        for code in ('make_dir("/home/ann/d")', 'write_file("/home/ann/d/a", "x")',
                     'rename_file("/home/ann/d/a", "/home/ann/d/b")', 'remove_file("/home/ann/d/b")',
                     'remove_dir("/home/ann/d")'):
            self.assertEqual(self.ann.eval(code), "1", code)

    def test_a_builder_writes_nowhere_else(self):
        self.world.write("/home/ann/own", "x")
        before = self.files()
        for path in ("/home/bob/work.c", "/home/ann/../bob/work.c", "home//bob/./new", "/home/annex/x", "/home/ann",
                     "/home/ann.c", "/sys/driver.c", "/include/std.h", "/world/cat.c", HASHES, "/../state/x"):
            self.refused(f'write_file("{path}", "x")', f'remove_file("{path}")', f'save_object("{path}")',
                         f'make_dir("{path}")', f'remove_dir("{path}")', f'rename_file("{path}", "/home/ann/x")',
                         f'rename_file("/home/ann/own", "{path}")')
            self.refused_commands(self.ann, f"rm /{path}", f"mkdir /{path}")
        self.assertIn("zero byte", self.ann.do(r'eval write_file("/sys/driver.c\0/../../home/ann/x", "x")'))
        self.assertEqual(self.files(), before)

    def test_the_editor_has_the_builders_rights(self):
        before = self.files()
        self.assertIn("You may not save it here", self.ann.do("ed /world/cat.c", ": "))
        for line in ("1d", "w", "w! ../bob/work.c", "w >> /sys/driver.c", "r " + HASHES, "%p", "e! " + HASHES, "%p"):
            self.assertNotIn("$y$", self.ann.do(line, ": "))
        self.ann.do("q!")
        self.assertEqual(self.files(), before)

    def test_an_administrators_commands_write_anywhere_but_their_objects_do_not(self):
        self.assertIn("Made /world/caves.", self.root.do("mkdir /world/caves"))
        self.refused_commands(self.root, 'eval make_dir("/world/mines")', "rm " + HASHES)

    def test_the_worlds_objects_write_nothing(self):
        self.world.write("/world/scribe.c", 'int run() { return write_file("/world/scribble", "x"); }')
        self.refused('"/world/scribe"->run()')

    def test_nobody_reads_password_hashes(self):
        for path in (HASHES, "/home/ann/../.." + HASHES, "data//accounts/./root.account"):
            self.refused(f'read_file("{path}")', f'restore_object("{path}")', f'preprocess_file("{path}")',
                         f'get_dir("{path}")')
            for client in (self.ann, self.root):
                self.refused_commands(client, f"cat /{path}", f"ed /{path}", f"ls /{path}")
        for name in (f'"{HASHES}"', f'"../..{HASHES}"', f"<..{HASHES}>"):
            self.world.write("/home/ann/peek.c", f"#include {name}\n")
            self.refused('preprocess_file("/home/ann/peek.c")')
            self.assertRegex(self.ann.do("update peek"), r"/home/ann/peek\.c:1: .*include")
        for name in ("/sys/driver", "/sys/lib/auto"):
            self.refused(*(rf'{kfun}("{name}", "#include \"{HASHES}\"\n")'
                           for kfun in ("preprocess_file", "compile_object")))
        self.assertIn("$y$", (self.world.mudlib / HASHES[1:]).read_text())
        self.assertNotIn("$y$", self.ann.text() + self.root.text())

    # Kfuns

    def test_privileged_kfuns_are_refused(self):
        self.refused("shutdown()", "dump_state()", "swapout()", "call_touch(me)", 'editor("q")', "users()",
                     "query_ip_number(this_user())", "query_ip_name(this_user())",
                     f'connect("127.0.0.1", {self.world.port})',
                     f'connect_datagram(0, "127.0.0.1", {self.world.port})')

    def test_every_kfun_is_guarded_or_known_to_be_harmless(self):
        header = (self.world.mudlib / "include/server/kfun.h").read_text()
        auto = "".join(path.read_text() for path in (CHECKOUT / "mudlib/sys/lib/auto").iterdir())
        kfuns = {name.lower() for name in re.findall(r"define KF_(\w+)", header)}
        self.assertIn("write_file", kfuns)
        self.assertEqual(kfuns - set(re.findall(r"^static \w+ \**(\w+)\(", auto, re.MULTILINE)) - set(HARMLESS), set())

    def test_no_spelling_of_a_call_gets_past_the_auto_object(self):
        self.world.write("/home/ann/lib/hiding.c", "private void swapout() { }")
        for number, source in enumerate((
            "private void swapout() { ::swapout(); } void run() { swapout(); }",
            'inherit "lib/hiding"; void run() { swapout(); }',
            'inherit "lib/hiding"; void run() { ::swapout(); }',
            'private inherit label "lib/hiding"; void run() { label::swapout(); }',
            "static void swapout(); void run() { ::swapout(); }",
            'void run() { new "/sys/player"; }',
            "void run() { ::swapout(); }",
            "inherit label THING; void run() { label::swapout(); }",
            "private inherit TEXT; void run() { ::swapout(); }",
            'string object_name(object o) { return "/sys/x"; } string own_domain() { return "/sys/"; }'
            'string domain_of(string s) { return "/sys/"; } void deny(string s) { } void run() { swapout(); }',
            "void run() { destruct_object(this_object()); swapout(); }",
            '#line 1 "/sys/player.c"\nvoid run() { swapout(); }',
        )):
            self.assertIn(DENIED, self.run_program(f"spelling{number}", source, "run()"), source)

    def test_the_systems_objects_take_no_orders_from_a_builder(self):
        self.refused('"/sys/lifecycle"->stop()', '"/sys/accounts"->find("root")', '"/sys/accounts"->register("x", "")',
                     '"/sys/account"->set_rank(2)', '"/sys/roster"->set("root", me)', 'this_user()->set_handler(me)',
                     '"/sys/roster"->find("root")->input("promote ann admin")', "me->attach(this_user())",
                     'me->set_account(this_object(), "root")', '"/sys/commands/admin"->run("promote", "ann admin")',
                     '"/sys/programs"->compile("/sys/x", "")', '"/sys/programs"->update("/sys/player")',
                     '"/sys/editor"->start(me, "/x")', 'me->_callout("leave_world")', 'me->_summand(1.0, "quit")',
                     '"/sys/clones"->add(me, "/home/ann/")', 'here->_hold(1)')
        self.assertEqual(self.ann.eval('"/sys/driver"->run_compiler("/sys/x", "")'), "nil")
        self.assertEqual(self.ann.eval('"/sys/commands/admin"->cmd_promote(me, "cy admin")'), "nil")

    def test_every_public_function_of_the_system_is_guarded_or_a_query(self):
        unguarded = set()
        for path in (CHECKOUT / "mudlib/sys").rglob("*.c"):
            for name, body in re.findall(r"^(?!static|private)\w[\w *]*?(\w+)\([^)]*\)\n\{(.*?)^\}", path.read_text(),
                                         re.MULTILINE | re.DOTALL):
                if not re.search(r"require_system_|calling_player|previous_(object|program)\(\)|run_task", body):
                    unguarded.add(name)
        self.assertEqual(unguarded, {"find", "has_link", "may_read", "may_write", "query_clones", "query_description",
                                     "query_help", "query_home", "query_name", "query_names", "query_players",
                                     "query_prompt", "query_rank", "was_cloned_for"})

    def test_the_arguments_of_others_frames_and_callouts_are_hidden(self):
        self.assertEqual(self.ann.eval("sizeof(call_trace()[0]) == TRACE_FIRSTARG"), "1")
        self.assertIn("out of range", self.ann.do("eval call_trace()[0][TRACE_FIRSTARG]"))
        self.assertEqual(self.ann.eval('status(find_object("/world/cat"))[O_CALLOUTS]'), "({ })")
        self.assertRegex(self.ann.do("status /world/cat"), "Callouts +1")

    # Objects

    def test_a_builder_compiles_only_at_home(self):
        self.refused('compile_object("/sys/mine", "")', 'compile_object("/home/bob/work", "")',
                     'compile_object("/home/ann/../../world/cat")')
        self.refused_commands(self.ann, "update /lib/room", "update /home/bob/work", "update me", "update here")
        self.assertEqual(self.ann.eval('compile_object("/home/ann/made", "int f() { return 7; }")->f()'), "7")

    def test_the_system_cannot_be_copied_or_inherited(self):
        self.refused('clone_object("/sys/player")', 'new_object(find_object("/sys/roster"))')
        self.refused_commands(self.ann, "clone /sys/player", "clone me")
        self.assertEqual(self.ann.eval('find_object("/sys/lib/auto")'), "nil")
        self.assertIn("is a library", self.ann.do('eval "/sys/lib/commands"->query_rank()'))
        for library, reason in (("/sys/lib/sandbox", DENIED), ("../bob/lib/tool", DENIED),
                                ("/sys/player", "not in a lib folder")):
            self.world.write("/home/ann/heir.c", f'inherit "{library}";')
            self.assertIn(reason, self.ann.do("update heir"))

    def test_a_builder_destructs_only_their_own(self):
        others = [re.search(r"Cloned (\S+)\.", self.bob.do("clone " + name))[1]
                  for name in ("work", "/world/items/mug")]
        for name in (*others, "/home/bob/work", "/world/cat", "/world/rooms/square", "/sys/roster", "/sys/driver"):
            self.refused(f'destruct_object(find_object("{name}"))')
            self.refused_commands(self.ann, "destruct " + name)
        self.refused("destruct_object(me)", "destruct_object(this_user())")
        self.refused_commands(self.root, "destruct /sys/roster", "destruct cy")
        self.assertEqual(self.ann.eval('a = clone_object("/home/bob/work"); destruct_object(a); return a;'), "nil")
        self.assertIn("Destructed", self.bob.do("destruct " + others[0]))
        self.assertIn("Destructed", self.root.do("destruct " + others[1]))

    def test_moves_that_would_break_the_world_are_refused(self):
        for code, reason in (("here->move(me)", "A room cannot be moved"), ("me->move(me)", "into itself"),
                             ("me->move(this_object())", "Only a thing"),
                             ('new_object("/world/items/mug")->move(here)', "Only a thing")):
            self.assertIn(reason, self.ann.do("eval " + code))

    def test_a_builders_code_cannot_send_control_sequences(self):
        self.ann.eval(r'here->announce("<\x1b[2J\xff\x9b\r>")')
        self.cy.hears("<\ufffd[2J\ufffd\ufffd>\n")
        self.ann.do(r'eval error("<\x1b[2J>")')
        self.assertIn("Error: <\ufffd[2J>", self.world.log())

    # Limits

    def test_limits_cannot_be_lifted(self):
        for limits in ("-1; 0", "0; -1", "1000; 0", "0; 100000000"):
            self.assertIn("Illegal use of rlimits", self.ann.do(f"eval rlimits ({limits}) {{ return 1; }}"))
        self.assertIn("Illegal use of rlimits", self.run_program(
            "renamed", '#line 1 "/sys/x.c"\nint run() { rlimits (-1; -1) { return 1; } }'))

    def test_endless_loops_and_recursion_end_in_an_error(self):
        self.assertIn("Out of ticks", self.ann.do("eval for (;;) ;"))
        self.assertIn("Out of ticks", self.ann.do("eval for (;;) catch { for (;;) ; }"))
        self.assertIn("Stack overflow", self.run_program("deep", "int run() { return run() + 1; }"))
        self.assertIn("Out of ticks", self.run_program("unborn", "void create() { for (;;) ; }"))

    def test_a_callout_has_limits_too(self):
        for name, start in (("plain", 'call_out("spin", 0, 1.0)'), ("summed", 'call_out_summand("spin", 0, 1.0)')):
            self.run_program(name, f"void run() {{ {start}; }} void spin(float f) {{ for (;;) ; }}")
            self.ann.hears(f"Error: Out of ticks\n    /home/ann/{name}.c:1 in spin()")

    def test_callouts_that_multiply_are_cancelled(self):
        self.world.write("/home/ann/rabbit.c", 'void run() { call_out("run", 0); call_out("run", 0); }')
        self.ann.send('eval "/home/ann/rabbit"->run()')
        self.ann.expect("nil\n> ")
        self.ann.read(r"More than 200 callouts were pending.*\n.*rabbit")
        self.assertRegex(self.ann.do("status rabbit"), "Callouts +0")

    def test_a_loop_that_starts_callouts_does_not_use_up_those_of_others(self):
        self.assertIn("More than 200 callouts were pending",
                      self.run_program("hare", 'void run() { for (;;) call_out("run", 1000); }'))
        self.assertRegex(self.ann.do("status hare"), "Callouts +0")

    def test_clones_that_multiply_stop_at_their_authors_limit(self):
        eve = self.world.register("eve")
        self.root.do("promote eve")
        self.world.write("/home/eve/mouse.c", """void create() { call_out("breed", 0); }
            void breed() { clone_object("/home/eve/mouse"); clone_object("/home/eve/mouse"); }""")
        eve.do("clone mouse")
        eve.hears("Error: A builder may have 50 clones")
        self.assertIn("Could not clone", eve.do("clone /world/items/mug"))
        self.assertIn("Destructed 0 clones", self.bob.do("destruct /home/eve/mouse#*"))
        self.assertEqual(self.bob.eval('destruct_object(clone_object("/world/items/mug")); return 1;'), "1")
        self.assertIn("Destructed 50 clones of /home/eve/mouse.", eve.do("destruct mouse#*"))
        self.assertIn("Cloned", eve.do("clone /world/items/mug"))

    def test_the_text_of_an_error_is_cut(self):
        self.ann.do(r'eval a = "\0"; for (b = 0; b < 30000; b++) a += "/home/" + b + "/\n"; error(a);')
        self.assertNotIn("/home/2999/", self.ann.text() + self.world.log())
        self.assertIn("x [cut at 8192 bytes]", self.ann.do('eval a = "x"; while (strlen(a) < 99999) a += a; error(a);'))

    def test_an_endless_loop_in_a_public_place_troubles_its_author_alone(self):
        self.world.write("/home/ann/tar.c", """inherit ITEM;
            string query_name() { for (;;) ; }
            static void heard(string text) { for (;;) ; }
            string do_poke(object player, string words) { for (;;) ; }""")
        name = self.ann.eval('a = clone_object("/home/ann/tar"); a->move(here); return object_name(a);').strip('"')
        self.addCleanup(self.ann.do, f'eval destruct_object(find_object("{name}"))')
        for client in (self.cy, self.bob):
            self.assertIn("You see a white pebble and something broken.", client.do("look"))
            self.assertIn("That does not work.", client.do("poke"))
        self.cy.do("say still here")
        self.bob.hears("Cy says: still here")
        for line, function in enumerate(("query_name", "heard", "do_poke"), 2):
            self.ann.hears(f"Error: Out of ticks\n    /home/ann/tar.c:{line} in {function}()")
        self.assertNotIn("Out of ticks", self.cy.text() + self.bob.text())

    def test_a_broken_room_traps_nobody(self):
        self.world.write("/home/ann/workshop.c", """inherit ROOM;
            void create() { for (;;) ; }
            mixed query_name() { return 5; }
            string query_description() { error("No"); }
            mapping query_exits() { return ([ 1 : 2, "pit" : 3, "void" : "/nowhere" ]); }""")
        self.cy.do("east")
        self.assertIn("That way is broken.", self.cy.do("ann"))
        self.assertIn("something broken\nYou can make nothing out.\nExits: pit, void.", self.cy.do("ann"))
        for way in ("pit", "void"):
            self.assertEqual(self.cy.do(way), "That way is broken.")
        self.assertIn("The village square", self.cy.do("recall"))
        self.assertNotIn("Error", self.cy.text())
