"""A world of boxes that takes orders through a file, and the base class of the store's tests."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from network_server import PATIENCE, eventually

SERVER = os.environ["HYDRA"]
CHECKPOINTS = "checkpoint_interval = 1;"
CONFIG = """
directory = "world"; auto_object = "/auto"; driver_object = "/driver"; include_file = "/include/std.h";
include_dirs = ({ "/include" }); swap_file = "../checkpoint"; dump_file = "../snapshot";
"""
BOX = "mixed held; void put(mixed value) { held = value; } mixed get() { return held; }"
# /order holds LPC statements. Each order is run once, in a task of its own, and then "done" is said.
DRIVER = """
mapping boxes;
void say(mixed line) { send_message(line + "\\n"); }
object box(mixed name) { return boxes[name] ? boxes[name] : (boxes[name] = clone_object(find_object("/box"))); }
static void poll() {
    string order;
    call_out("poll", 0.01);
    if (order = read_file("/order")) {
        remove_file("/order");
        if (find_object("/order")) destruct_object(find_object("/order"));
        order = catch(compile_object("/order", "#include <status.h>\\n",
            "void say(mixed line) { \\"/driver\\"->say(line); }",
            "object box(mixed name) { return \\"/driver\\"->box(name); }",
            "void run() { int i; mixed a;", order, "}")->run());
        say(order ? order + "\\ndone" : "done");
    }
}
static void initialize() { boxes = ([ ]); compile_object("/box"); call_out("poll", 0); say("cold"); }
static void restored(varargs int hotboot) { say("restored " + hotboot); }
static void interrupt() { shutdown(); }
static object call_object(string path) { return find_object(path); }
static mixed include_file(string from, string path) { return path[0] == '/' ? path : "/include/" + path; }
static void compile_error(string file, int line, string text) { say(text); }
static void runtime_error(string text, int caught, int ticks) { }
"""


class StoreTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="hydra-store ?%#é-"))
        self.addCleanup(shutil.rmtree, self.root)
        (self.root / "world/include").mkdir(parents=True)
        for name, text in {"auto.c": "", "include/std.h": "", "box.c": BOX, "driver.c": DRIVER}.items():
            (self.root / "world" / name).write_text(text + "\n")
        self.configure("")

    def configure(self, settings):
        (self.root / "world.conf").write_text(CONFIG + settings)

    def output(self):
        return (self.root / "output").read_text().splitlines()

    def log(self):
        return (self.root / "log").read_text()

    def start(self, *arguments):
        """Returns the first line that the world says."""
        with (self.root / "output").open("wb") as output, (self.root / "log").open("wb") as log:
            self.server = subprocess.Popen(
                [SERVER, "-2", "world.conf", *arguments], cwd=self.root, stdout=output, stderr=log)
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.kill)
        eventually(lambda: self.output() or self.server.poll() is not None)
        self.assertTrue(self.output(), self.log())
        return self.output()[0]

    def order(self, statements):
        """Returns the lines that they say."""
        before = len(self.output())
        (self.root / "order").write_text(statements)
        (self.root / "order").rename(self.root / "world/order")
        eventually(lambda: "done" in self.output()[before:] or self.server.poll() is not None)
        said = self.output()[before:]
        self.assertIn("done", said, self.log())
        return said[:said.index("done")]

    def stop(self, status=0):
        self.server.send_signal(signal.SIGTERM)
        self.assertEqual(self.server.wait(PATIENCE), status, self.log())

    def limit_file_size(self, size):
        resource.prlimit(self.server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def command(self, *arguments):
        return subprocess.run(
            [SERVER, *arguments], cwd=self.root, capture_output=True, text=True, timeout=PATIENCE, check=False)

    def assert_refused(self, arguments, *words):
        result = self.command(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)

    def make_snapshot(self, statements='box("a")->put("a marker in the first box"); box("b")->put("second");'):
        self.start()
        self.assertEqual(self.order(statements + "dump_state();"), [])
        self.stop()
        return self.root / "snapshot"
