"""The shipped world across a restart, a kill -9, a cold start and a hotboot."""

import re
import shutil
import signal
import socket
import time
import unittest

from world import CONFIG, PASSWORD, PATIENCE, WILL_ECHO, WONT_ECHO, World, edit

BELL = """inherit ITEM;
int rings;
string query_name() { return "a bell"; }
string do_ring(object player, string words) { return "Ring " + ++rings + "."; }
"""


class Survival(unittest.TestCase):
    def setUp(self):
        """Ann has made a bell, rung it once and carried it to the inn. Bob is in the square."""
        self.world = World(WANDER_DELAY=3600.0)
        self.addCleanup(self.world.close)
        self.ann = self.world.start().register("ann")
        self.bob = self.world.register("bob")
        self.ann.do("ed bell.c", ": ")
        for line in ("a", *BELL.splitlines()):
            self.ann.do(line, "* ")
        self.ann.do(".", ": ")
        for line in ("x", "promote bob", "clone bell", "north"):
            self.ann.do(line)
        self.ann.catch_up("ann")
        self.bob.catch_up("bob")
        self.assertEqual(self.ann.do("ring"), "Ring 1.")

    def assert_world_goes_on(self, ann):
        self.assertIn("The Nine Heads", ann.do("look"))
        self.assertEqual(ann.do("ring"), "Ring 2.")
        self.assertRegex(ann.do("status /world/cat"), "Callouts +1")
        self.world.write("/home/ann/bell.c", BELL.replace("Ring", "Peal"))
        self.assertIn("/home/ann/bell", ann.do("update /lib/thing"))
        self.assertEqual(ann.do("ring"), "Peal 3.")
        self.assertNotIn("Error", self.world.log())

    def assert_resumed(self):
        self.assertIn("has resumed", self.world.log())
        ann = self.world.login("ann")
        self.assertIn("Bob has lost the link", ann.do("tell bob hello"))
        self.assert_world_goes_on(ann)
        self.assertEqual(self.world.login("bob").eval("1 + 1"), "2")

    def test_shutdown_and_restart(self):
        self.ann.send("shutdown")
        self.assertIn("The world is shutting down.", self.bob.rest())
        self.assertEqual(self.world.stop(None), 0)
        self.world.start()
        self.assert_resumed()

    def test_sigterm_and_restart_from_the_snapshot(self):
        self.assertEqual(self.world.stop(), 0)
        self.world.start("state/snapshot")
        self.assert_resumed()

    def test_the_snapshot_command_keeps_that_moment(self):
        self.ann.do("snapshot")
        self.assertEqual(self.ann.do("ring"), "Ring 2.")
        deadline = time.monotonic() + PATIENCE
        while not (self.world.root / "state/snapshot").exists():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        shutil.copy(self.world.root / "state/snapshot", self.world.root / "state/kept")
        self.world.stop()
        self.world.start("state/kept")
        self.assert_resumed()

    def test_kill_9(self):
        time.sleep(2.5)  # at most two checkpoint intervals are lost
        self.world.register("late")
        self.world.stop(signal.SIGKILL)
        self.world.start()
        self.assert_resumed()
        self.assertIn("Late", self.world.login("late").do("who"))

    def test_accounts_and_files_outlive_a_cold_start(self):
        self.world.stop(signal.SIGKILL)
        self.world.start("--cold")
        self.assertNotIn("promote", self.world.register("cy").do("help"))
        ann = self.world.login("ann")
        self.assertIn("Use: promote", ann.do("promote"))
        ann.do("clone bell")
        self.assertIn("Ring 1.", ann.do("ring"))

    def test_hotboot_keeps_every_connection(self):
        newcomer = self.world.connect()
        newcomer.do("cy", "Choose a password: ")
        self.ann.do("hotboot")
        for client in (self.ann, self.bob, newcomer):
            client.expect("The hotboot is over.\n")
        self.ann.do("tell bob still there?")
        self.bob.hears("Ann tells you: still there?")
        newcomer.do("a password", "Repeat the password: ")
        self.assertIn("Welcome, Cy.", newcomer.do("a password"))
        self.assert_world_goes_on(self.ann)

    def test_hotboot_keeps_input_that_has_not_been_read(self):
        self.ann.socket.sendall("hotboot\r\nring\r\nring\r\nsay gr\xfc".encode()[:-1])
        self.ann.expect("The hotboot is over.\n")
        self.assertEqual(self.ann.expect("Ring 3.\n> "), "Ring 2.\n> ")
        self.assertEqual(self.ann.do("\xfc\xdfe".encode()[1:]), "You say: gr\xfc\xdfe")

    def test_hotboot_keeps_a_password_hidden(self):
        client = self.world.connect()
        client.do("bob", "Password: ")
        self.ann.do("hotboot")
        client.expect("The hotboot is over.\n")
        self.assertGreater(client.raw.rindex(WILL_ECHO), client.raw.rindex(WONT_ECHO))
        self.assertIn("You are back, Bob.", client.do(PASSWORD))
        self.assertLess(client.raw.rindex(WILL_ECHO), client.raw.rindex(WONT_ECHO))

    def test_talk_across_hotboots_is_heard_once_and_in_order(self):
        cy = self.world.register("cy")
        for first in range(0, 1500, 500):
            cy.socket.sendall(b"".join(b"say %d\r\n" % number for number in range(first, first + 500)))
            self.ann.send("hotboot")
            self.ann.expect("The hotboot is over.\n")
        for client, form in ((self.bob, "Cy says: "), (cy, "You say: ")):
            client.hears(form + "1499\n")
            self.assertEqual(re.findall(form + r"(\d+)", client.text()), [str(number) for number in range(1500)])

    def test_a_hotboot_that_cannot_be_made_is_called_off(self):
        server = self.world.root / "build/hydra"
        server.rename(server.with_name("elsewhere"))
        self.ann.send("hotboot")
        for client in (self.ann, self.bob):
            client.expect("The hotboot has failed")
        self.assertIn("cannot hotboot into ../build/hydra: No such file", self.world.log())
        server.with_name("elsewhere").rename(server)
        self.ann.send("hotboot")
        self.ann.expect("The hotboot is over.\n")
        self.assert_world_goes_on(self.ann)
        self.assertEqual(self.ann.text().count("has failed"), 1)

    def start_editing(self):
        self.bob.do("ed poem", ": ")
        self.bob.do("a", "* ")
        self.bob.do("not yet saved", "* ")

    def test_hotboot_keeps_an_editor_session(self):
        self.start_editing()
        self.ann.do("hotboot")
        self.bob.expect("The hotboot is over.\n")
        self.bob.do(".", ": ")
        self.bob.do("x")
        self.assertEqual(self.bob.do("cat poem"), "not yet saved")

    def test_a_restart_says_that_an_editor_session_is_lost(self):
        self.start_editing()
        self.world.stop()
        self.world.start("state/snapshot")
        self.assertIn("not saved in the editor is lost", self.world.login("bob").text())


class SlowReader(unittest.TestCase):
    def test_hotboot_keeps_output_that_has_not_been_sent(self):
        world = World(WANDER_DELAY=3600.0)
        self.addCleanup(world.close)
        edit(world.root / CONFIG, r"^users ", "string_size = 16000000;\nusers ")
        ann, bob = world.start().register("ann"), world.register("bob")
        ann.do("promote bob")
        page = "".join(f"{number:63}\n" for number in range(1000))
        world.write("/home/bob/page", page)
        copies = 100  # more than the operating system holds for a socket
        bob.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        bob.socket.sendall(b"cat page\r\n" * copies + b"tell ann all asked for\r\n")
        ann.hears("all asked for")
        ann.send("hotboot")
        ann.expect("The hotboot is over.\n")
        bob.send("quit")
        text = bob.rest()
        self.assertEqual(text.count(page), copies)
        self.assertRegex(text[-200:], r"(?s)hold on\.\nThe hotboot is over\.\nFarewell\.\n$")
