"""The shipped world across a restart, a kill -9, a cold start and a hotboot."""

import shutil
import signal
import time
import unittest

from world import PATIENCE, World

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
