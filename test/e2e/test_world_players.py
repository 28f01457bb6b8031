"""The shipped world as players meet it: accounts, rooms, items, talk and lost links."""

import time
import unittest

from world import PASSWORD, WILL_ECHO, WONT_ECHO, World

REPLACEMENT = "\ufffd"


class Accounts(unittest.TestCase):
    DELAY = 0.2

    @classmethod
    def setUpClass(cls):
        cls.world = World(LOGIN_DELAY=cls.DELAY)
        cls.addClassCleanup(cls.world.close)
        cls.admin = cls.world.start().register("root")

    def account_file(self, name):
        return self.world.mudlib / f"data/accounts/{name}.account"

    def test_only_the_first_account_is_an_administrator(self):
        self.assertIn("promote", self.admin.do("help"))
        self.assertNotIn("promote", self.world.register("second").do("help"))

    def test_passwords_are_stored_as_salted_yescrypt_hashes(self):
        self.world.register("twin")
        hashes = {self.account_file(name).read_text().split('"')[1] for name in ("root", "twin")}
        self.assertEqual([text[:3] for text in hashes], ["$y$", "$y$"])
        for path in self.world.root.rglob("*"):
            if path.is_file() and not path.is_symlink():
                self.assertNotIn(PASSWORD.encode(), path.read_bytes(), path)

    def test_echo_is_off_for_passwords_only(self):
        for client in (self.world.register("shy"), self.world.login("shy")):
            name, off, on = (client.raw.rindex(mark) for mark in (b"Name: ", WILL_ECHO, WONT_ECHO))
            self.assertLess(name, off)
            self.assertLess(client.raw.rindex(b"assword: "), on)
            self.assertEqual(client.raw.count(WILL_ECHO), 1)

    def test_wrong_passwords_are_delayed_and_then_end_the_connection(self):
        self.world.register("locked")
        client = self.world.connect()
        client.do("locked", "Password: ")
        start = time.monotonic()
        client.socket.sendall(b"guess one\r\nguess two\r\nguess three\r\n" + PASSWORD.encode() + b"\r\n")
        rest = client.rest()
        self.assertGreaterEqual(time.monotonic() - start, 2 * self.DELAY - 0.01)
        self.assertEqual(rest.count("Wrong password."), 3)
        self.assertIn("Too many failures.", rest)
        self.assertNotIn("Locked", rest)

    def test_the_right_password_works_after_a_wrong_one(self):
        self.world.register("clumsy", "pässwörd ünï")
        client = self.world.connect()
        client.do("Clumsy", "Password: ")
        self.assertEqual(client.do("passwort", "Password: "), "Wrong password.")
        self.assertIn("You are back, Clumsy.", client.do("pässwörd ünï"))

    def test_an_operator_can_edit_or_delete_an_accounts_file(self):
        self.world.register("edited")
        path = self.account_file("edited")
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\nrank 1")
        self.assertEqual(self.world.login("edited").eval('write_file("/home/edited/note", "x")'), "1")
        path.unlink()
        self.assertNotIn("eval", self.world.register("edited", "a new password").do("help"))

    def test_bad_names_are_explained(self):
        client = self.world.connect()
        for name in ("x", "a" * 17, "../root", "Zoë", "two words", "9lives"):
            self.assertIn("2 to 16 letters", client.do(name, "Name: "), name)
        self.assertEqual(client.do("lib", "Name: "), "That name is reserved.")
        self.assertEqual(client.do("", "Name: "), "")

    def test_a_new_password_must_be_long_enough_and_repeated(self):
        client = self.world.connect()
        client.do("  Careful ", "Choose a password: ")
        for password in ("short", "x" * 129):
            self.assertIn("8 to 128 bytes", client.do(password, "Choose a password: "))
        client.do(PASSWORD, "Repeat the password: ")
        self.assertEqual(client.do("something else", "Choose a password: "), "The passwords differ.")
        client.do("", "Name: ")
        self.assertFalse(self.account_file("careful").exists())

    def test_passwords_that_keep_differing_end_the_connection(self):
        client = self.world.connect()
        client.socket.sendall(b"fickle\r\n" + b"one password\r\nanother one\r\n" * 10)
        self.assertRegex(client.rest(), r"(?s)^((?!differ).)*(differ((?!differ).)*){3}Too many failures\.\n$")

    def test_of_two_who_register_one_name_the_first_has_it(self):
        slow = self.world.connect()
        slow.do("wanted", "Choose a password: ")
        slow.do("another password", "Repeat the password: ")
        self.world.register("wanted")
        self.assertIn("just taken", slow.do("another password", "Name: "))
        self.assertIn("You are back", self.world.login("wanted").text())

    def test_a_second_login_takes_over(self):
        first = self.world.register("double")
        second = self.world.login("double")
        self.assertIn("logged in from somewhere else", first.rest())
        self.assertEqual(second.do("who").count("Double"), 1)

    def test_a_lost_link_is_taken_up_where_it_was(self):
        client = self.world.register("flaky")
        client.do("north")
        client.do("get mug")
        client.do("south")
        client.close()
        self.admin.hears("Flaky has lost the link.")
        self.assertIn("cannot hear you", self.admin.do("tell flaky hello"))
        client = self.world.login("flaky")
        self.admin.hears("Flaky has reconnected.")
        self.assertIn("a pewter mug", client.do("inventory"))

    def test_quit_leaves_the_world_and_keeps_the_place(self):
        client = self.world.register("leaver")
        client.do("east")
        client.send("quit")
        self.assertIn("Farewell.", client.rest())
        self.assertNotIn("Leaver", self.admin.do("who").split("In the world")[1])
        self.assertIn("Builders' Lane", self.world.login("leaver").text())


class Timers(unittest.TestCase):
    def start(self, **settings):
        world = World(**settings)
        self.addCleanup(world.close)
        return world.start()

    def test_a_new_connection_does_not_escape_the_login_delay(self):
        world = self.start(LOGIN_DELAY=3600.0)
        world.register("ann")
        for password, reply in (("a bad guess", "Wrong password."), (PASSWORD, "too soon")):
            client = world.connect()
            client.do("ann", "Password: ")
            client.send(password)
            self.assertIn(reply, client.read(r"\.$") + ".")

    def test_an_idle_login_is_closed(self):
        self.assertIn("too long", self.start(LOGIN_TIMEOUT=0.05).connect().rest())

    def test_a_player_without_a_link_leaves_in_the_end(self):
        world = self.start(LINK_GRACE=0.05)
        ann = world.register("ann")
        world.register("bob").close()
        ann.hears("Bob leaves the world.")
        self.assertIn("In the world (1): Ann.", ann.do("who"))

    def test_the_cat_wanders(self):
        ann = self.start(WANDER_DELAY=0.01).register("ann")
        ann.expect("A grey cat arrives.")
        self.assertRegex(ann.expect("A grey cat arrives."), r"A grey cat pads (north|east|south|west)\.")


class Playing(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.world = World(WANDER_DELAY=3600.0)
        cls.addClassCleanup(cls.world.close)
        cls.ann = cls.world.start().register("ann")
        cls.bob = cls.world.register("bob")

    def setUp(self):
        self.ann.do("recall")
        self.bob.do("recall")
        self.ann.catch_up("ann")
        self.bob.catch_up("bob")

    def tearDown(self):
        self.assertNotIn("Error", self.world.log())

    def test_every_exit_of_the_village_leads_there_and_back(self):
        for there, title, back in (("north", "Nine Heads", "s"), ("e", "Builders' Lane", "go west"),
                                   ("W", "walled garden", "east"), ("s", "south gate", "n")):
            self.assertIn(title, self.ann.do(there))
            self.assertIn("The village square", self.ann.do(back))
        self.assertIn("You cannot go that way.", self.ann.do("up"))

    def test_the_moor_has_edges_and_a_way_home(self):
        for step in "ss" + "e" * 15 + "s" * 14:
            self.ann.do(step)
        corner = self.ann.do("s")
        self.assertIn("15 east and 15 south", corner)
        self.assertIn("Exits: north, west.", corner)
        for step in "w" * 15 + "n" * 15:
            self.ann.do(step)
        self.assertIn("The south gate", self.ann.do("n"))

    def test_others_see_a_player_come_and_go(self):
        self.assertIn("Also here: Bob.", self.ann.do("look"))
        self.bob.do("north")
        self.bob.do("south")
        self.ann.expect("Bob leaves north.")
        self.ann.expect("Bob arrives.")

    def test_items_are_taken_used_and_dropped(self):
        self.ann.do("n")
        self.ann.do("d")
        self.assertEqual(self.ann.do("get Brass Lantern"), "You take a brass lantern.")
        self.assertEqual(self.ann.do("i"), "You carry a brass lantern.")
        self.assertEqual(self.ann.do("light lantern"), "You light the lantern.")
        self.assertIn("burns", self.ann.do("look at lantern"))
        self.assertEqual(self.ann.do("get lantern"), "You see no lantern here.")
        self.assertEqual(self.ann.do("drop lantern"), "You drop a brass lantern.")
        self.assertEqual(self.ann.do("drop lantern"), "You carry no lantern.")
        self.assertIn("You see a brass lantern.", self.ann.do("l"))

    def test_one_can_look_at_oneself_and_at_scenery(self):
        for line, reply in (("look me", "Ann is a traveller like you."), ("look Well", "You see nothing special."),
                            ("look crooked houses", "You see nothing special."), ("look ell", "You see no ell here.")):
            self.assertIn(reply, self.ann.do(line))

    def test_characters_cannot_be_taken(self):
        self.assertIn("You cannot take Bob.", self.ann.do("take bob"))

    def test_of_two_who_grab_at_once_one_gets_the_item(self):
        for _ in range(30):
            self.ann.send("get pebble")
            self.bob.send("get pebble")
            winners = [client for client in (self.ann, self.bob) if "You take" in client.read("^> ")]
            self.assertEqual(len(winners), 1)
            winners[0].do("drop pebble")

    def test_say_and_emote_reach_the_room_and_tell_reaches_further(self):
        self.assertIn("You say: good day", self.ann.do("say good day"))
        self.assertIn("Ann bows.", self.ann.do("emote bows."))
        self.bob.expect("Ann says: good day\nAnn bows.\n")
        self.bob.do("north")
        self.ann.do("say behind your back")
        self.assertIn("You tell Bob: come back", self.ann.do("tell BOB come back"))
        self.assertNotIn("behind", self.bob.expect("Ann tells you: come back"))
        self.assertIn("Nobody called cy", self.ann.do("tell cy hello"))

    def test_what_one_player_says_arrives_once_and_in_order(self):
        self.ann.socket.sendall(b"".join(b"say number %d\r\n" % number for number in range(200)))
        self.ann.expect("You say: number 199\n> ")
        heard = self.bob.expect("Ann says: number 199")
        self.assertEqual([line for line in heard.splitlines() if "number" in line],
                         [f"Ann says: number {number}" for number in range(199)])

    def test_the_cat_listens(self):
        self.ann.do("west")
        self.ann.do("say Who wants a FISH?")
        self.assertNotIn("Error", self.ann.expect("A grey cat pricks up her ears."))

    def test_utf8_passes_intact(self):
        text = "Grüße, 世界, שלום, À ś ě 👩‍👩‍👧 100% %s \\n"
        self.assertIn("You say: " + text, self.ann.do("say " + text))
        self.bob.hears(f"Ann says: {text}\n")

    def test_control_sequences_do_not_reach_another_terminal(self):
        for command, heard in (("say", "Ann says:"), ("emote", "Ann"), ("tell bob", "Ann tells you:")):
            self.ann.do(command + " a\x1b[2Jb\x07c\u009b31md\x1b]0;title\x0e.")
            self.bob.expect(heard + " a?[2Jb?c?31md?]0;title?.\n".replace("?", REPLACEMENT))
        self.assertNotRegex(self.bob.text(), r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

    def test_text_that_is_not_utf8_is_refused_by_name(self):
        for text in (b"caf\xe9", b"\x9b2J", b"\xff\xff\xfb\x01", b"\xc0\x9b", b"\xed\xa0\x80", b"\xe4\xb8"):
            self.assertIn("not UTF-8", self.ann.do(b"say " + text))

    def test_a_line_past_the_limit_is_refused(self):
        self.assertIn("You say", self.ann.do("say " + "x" * 1996))
        for length in (2001, 2048, 4096, 100000):
            self.assertIn("longer than 2000 bytes", self.ann.do("say ".ljust(length, "x")))
        self.assertIn("longer than 2000 bytes", self.ann.do("say ".ljust(2048, "x") + "quit"))
        self.assertEqual(self.ann.do("say that was all"), "You say: that was all")

    def test_incomplete_and_unknown_commands_get_an_answer(self):
        for line, reply in (("say", "Say what?"), ("emote  ", "Emote what?"), ("tell bob", "Tell whom what?"),
                            ("get", "Get what?"), ("drop", "Drop what?"), ("go", "Go where?"),
                            ("look moon", "no moon"), ("xyzzy", "Type help"), ("help xyzzy", "no command")):
            self.assertIn(reply, self.bob.do(line))

    def test_who_and_help(self):
        self.assertIn("In the world (2): Ann and Bob.", self.bob.do("who"))
        self.assertRegex(self.bob.do("help tell"), r"(^|\n)tell NAME TEXT +Speaks to one player, anywhere$")
