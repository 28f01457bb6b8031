"""`hydra --run` and `hydra --check`, as docs/scripts.md describes them."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from world import CHECKOUT, PATIENCE

HYDRA = Path(os.environ["HYDRA"]).resolve()


class ScratchTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="hydra-workbench-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def hydra(self, *arguments, cwd=None):
        result = subprocess.run([HYDRA, *arguments], cwd=cwd or self.folder, capture_output=True, timeout=PATIENCE)
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    def contents(self):
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
                for path in [self.folder, *self.folder.rglob("*")]}


class RunTest(ScratchTest):
    def run_source(self, source, *arguments):
        self.write("a.c", source)
        return self.hydra("--run", "a.c", *arguments)

    def test_the_example_of_the_manual(self):
        page = (CHECKOUT / "docs/scripts.md").read_text()
        self.write("hello.c", re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
        command, output = re.search(r"\$ hydra (.*?)\n(.*?)```", page, re.DOTALL).groups()
        before = self.contents()
        self.assertEqual(self.hydra(*command.split()), (0, output, ""))
        self.assertEqual(self.contents(), before)

    def test_arguments_and_exit_status(self):
        source = "int main(string status, string rest...) { print(rest); return (int) status; }"
        self.assertEqual(self.run_source(source, "7", "--help", "é"), (7, '({ "--help", "é" })\n', ""))
        self.assertEqual(self.run_source(source, "256")[0], 1)

    def test_print(self):
        source = r'''void main() {
            mixed *a;
            a = ({ nil, 1.5, "\"\n\\", this_object(), ([ 1: ({ }) ]), 0 });
            a[5] = a;
            print("a", a);
        }'''
        self.assertEqual(self.run_source(source)[1], r'a ({ nil, 1.5, "\"\n\\", </a>, ([ 1: ({ }) ]), ... })' "\n")

    def test_it_waits_for_callouts_on_all_executors(self):
        self.write("a.c", """int left;
            void main() { for (; left < 20; left++) clone_object(this_object())->start(); }
            void start() { call_out("spin", 0.01, 3); }
            void finish() { if (--left == 0) print("done"); }
            static void spin(int n) {
                int i;
                for (; i < 20000; i++);
                if (n) call_out("spin", 0, n - 1); else "/a"->finish();
            }""")
        self.assertEqual(self.hydra("-4", "--run", "a.c"), (0, "done\n", ""))

    def test_shutdown_drops_pending_callouts(self):
        self.assertEqual(self.run_source('int main() { call_out("main", 1000); shutdown(); return 5; }'), (5, "", ""))

    def test_it_waits_for_a_connection(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            self.write("a.c", """void main(string port) { connect("127.0.0.1", (int) port); }
                static int open() { send_message("ping"); return 0; }
                static void receive_message(string text) { print(text); }""")
            with subprocess.Popen([HYDRA, "--run", "a.c", str(listener.getsockname()[1])], cwd=self.folder,
                                  stdout=subprocess.PIPE) as script:
                with listener.accept()[0] as peer:
                    self.assertEqual(peer.recv(4), b"ping")
                    peer.sendall(b"pong")
                self.assertEqual((script.communicate(timeout=PATIENCE)[0], script.returncode), (b"pong\n", 0))

    def test_includes_inherits_and_files(self):
        self.write("src/a.c", """#include <type.h>
            #include "b.h"
            inherit "../lib/base";
            void main(string file) { print(T_INT, B, base(), "/lib/base"->base(), read_file(file)); }""")
        self.write("src/b.h", "#define B 2\n")
        self.write("lib/base.c", "int base() { return 3; }")
        self.write("notes", "text")
        self.assertEqual(self.hydra("--run", "src/a.c", "notes"), (0, "1 2 3 3 text\n", ""))

    def test_a_file_outside_the_working_directory_gets_its_own(self):
        self.write("src/a.c", 'void main() { write_file("out", "x"); error("No"); }')
        self.write("other/empty", "")
        status, _, errors = self.hydra("--run", "../src/a.c", cwd=self.folder / "other")
        self.assertEqual((status, errors.splitlines()[0]), (1, f"{self.folder}/src/a.c:1: error: No"))
        self.assertEqual((self.folder / "src/out").read_text(), "x")

    def test_an_uncaught_error_gives_a_trace(self):
        source = """int ratio(int n) { return 1 / n; }
            void later() { print("before"); catch(ratio(0)); call_out("later", 0); ratio(0); }
            void main() { call_out("later", 0); }"""
        self.assertEqual(self.run_source(source), (
            1, "before\n", "a.c:1: error: Division by zero\n    in ratio() at a.c:1\n    in later() at a.c:2\n"))

    def test_the_trace_of_a_runaway_recursion_is_short(self):
        status, _, errors = self.run_source("void f() { f(); } void main() { rlimits (1000; -1) { f(); } }")
        self.assertEqual((status, len(errors.splitlines())), (1, 42))
        self.assertRegex(errors, r"^a.c:1: error: Stack overflow\n(.*\n){20}    \.\.\. 9\d\d more calls\n")

    def test_a_compile_error_has_its_line_and_a_caret(self):
        self.assertEqual(self.run_source('\ufeffvoid main() {\r\n\tprint("é\x1b", nothing);\r\n}'), (
            1, "", 'a.c:2:15: error: variable nothing is not declared\n\tprint("é?", nothing);\n\t            ^\n'))

    def test_what_cannot_run_is_named(self):
        self.write("a.txt", "")
        self.assertEqual(self.run_source("int x;"), (1, "", "hydra: a.c has no function main()\n"))
        for file, cause in (("b.c", "cannot read b.c: No such file"), ("a.txt", "does not end in .c")):
            status, _, errors = self.hydra("--run", file)
            self.assertEqual(status, 2)
            self.assertIn(cause, errors)

    def test_a_closed_pipe_or_a_signal_ends_it(self):
        self.write("a.c", 'void main() { for (;;) print("y"); }')
        for stop, status in ((lambda: script.stdout.close(), 1), (lambda: script.terminate(), -signal.SIGTERM)):
            with subprocess.Popen([HYDRA, "--run", "a.c"], cwd=self.folder, stdout=subprocess.PIPE) as script:
                self.assertEqual(script.stdout.readline(), b"y\n")
                stop()
                self.assertEqual(script.wait(PATIENCE), status)


# Its hooks need the storage in the second frame, and only the driver object may compile.
DRIVER = """
private mapping storage() { return call_trace()[1][5]; }
object build(string name, string source...) { storage()["name"] = name; return compile_object(name, source...); }
private void start(mapping storage) { build("/auto"); %s }
static void initialize() { start(([ ])); }
static object call_object(string name) { return find_object(name); }
static void restored(varargs int hotboot) { send_message("up\\n"); }
static mixed include_file(string from, string path) {
    return (path == "SELF") ? ({ "#define SELF \\"" + storage()["name"] + "\\"\\n" }) : path;
}
static object inherit_program(string from, string name, int is_private) {
    name = sscanf(name, "/lib/%%*s") ? name : "/lib/" + name;
    return find_object(name) ? find_object(name) : read_file(name + ".c") ? build(name) : nil;
}
"""
AUTO = """
static object compile_object(string name, string source...) {
    if (sscanf(name, "/lib/%*s") || sscanf(name, "/banned/%*s")) error("Not an object");
    return "/driver"->build(name, source...);
}
"""


class CheckTest(ScratchTest):
    def make_world(self, start="", settings=""):
        self.write("world.conf", f'directory = "w"; driver_object = "/driver"; auto_object = "/auto"; {settings}')
        self.write("w/include/std.h", "")
        self.write("w/driver.c", DRIVER % start)
        self.write("w/auto.c", AUTO)
        self.write("w/lib/thing.c", '#include "SELF"\nstring self() { return SELF; }\n')
        self.write("w/good.c", '#include <status.h>\ninherit "thing";\nint f() { return ST_VERSION; }\n')

    def check(self, *files):
        before = self.contents()
        status, output, errors = self.hydra("--check", "world.conf", *files)
        self.assertEqual((output, self.contents()), ("", before))
        return status, errors

    def test_the_shipped_world_is_sound(self):
        self.assertEqual(self.hydra("--init", self.folder)[0], 0)
        shutil.move(self.folder / "hydra.conf", self.folder / "world.conf")
        files = [path for path in self.folder.rglob("*.c") if path.parent.name != "auto"]
        self.assertGreater(len(files), 30)
        self.assertEqual(self.check(*files), (0, ""))

    def test_a_world_can_be_checked_while_it_runs(self):
        self.make_world('send_message("up\\n");', "checkpoint_interval = 3600;")
        for _ in ("cold", "resumed"):
            with subprocess.Popen([HYDRA, "world.conf"], cwd=self.folder, stdout=subprocess.PIPE) as server:
                try:
                    self.assertEqual(server.stdout.readline(), b"up\n")
                    self.assertEqual(self.hydra("--check", "world.conf", "w/good.c"), (0, "", ""))
                finally:
                    server.terminate()
            self.assertTrue((self.folder / "swap").exists())
            self.assertEqual(self.check("w/good.c"), (0, ""))

    def test_the_hooks_of_the_world_are_used(self):
        self.make_world()
        self.assertEqual(self.check("w/lib/thing.c", "/good.c", "w/auto.c", "w/driver.c"), (0, ""))

    def test_every_file_is_checked_and_an_error_is_shown_once(self):
        self.make_world()
        self.write("w/lib/bad.c", "int f() { return x; }\n")
        self.write("w/one.c", 'inherit "bad";\n')
        self.write("w/two.c", '\ninherit "absent";\n')
        self.assertEqual(self.check("w/one.c", "w/good.c", "w/lib/bad.c", "w/two.c"), (1, (
            "w/lib/bad.c:1:18: error: variable x is not declared\nint f() { return x; }\n                 ^\n"
            'w/two.c:2:17: error: Cannot inherit "absent"\ninherit "absent";\n                ^\n')))

    def test_a_file_that_the_world_refuses(self):
        self.make_world()
        self.write("w/banned/good.c", "int x;")
        self.write("w/banned/bad.c", "int;")
        status, errors = self.check("w/banned/good.c", "w/banned/bad.c")
        self.assertEqual(status, 1)
        self.assertRegex(errors, r"^w/banned/bad.c:1:4: error: .*\n.*\n.*\n.* refuses /banned/bad: Not an object\n$")

    def test_the_start_reaches_no_port_and_saves_nothing(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
            self.make_world(
                f'build("/dialler", "void go() {{ connect(\\"127.0.0.1\\", {port}); }}")->go(); dump_state();',
                f'telnet_port = ([ "127.0.0.1" : {port} ]); checkpoint_interval = 1;')
            self.assertEqual(self.check("w/good.c"), (0, ""))
            listener.setblocking(False)
            self.assertRaises(BlockingIOError, listener.accept)

    def test_the_start_sees_its_own_changes_to_files(self):
        claims = [
            'write_file("/old/log", "b")', 'read_file("/old/log") == "ab"', '!remove_dir("/old")',
            'make_dir("/new")', '!make_dir("/new")', '!make_dir("/no/such")', '!write_file("/no/file", "x")',
            '!write_file("/new", "x")', '!rename_file("/old/log", "/good.c")', '!rename_file("/old", "/older")',
            'rename_file("/old/log", "/new/log")', '!read_file("/old/log")', 'remove_dir("/old")',
            '!remove_file("/new")', '!remove_dir("/")', '(save_object("/new/saved"), save_object("/new/saved"), 1)',
            'implode(get_dir("/new/*")[0], " ") == "log saved"', 'get_dir("/new/log")[1][0] == 2',
            'implode(get_dir("/[gno]*")[0], " ") == "good.c new"', 'remove_file("/new/log")',
            'write_file("/include/made.h", "#define MADE 1\\n")',
        ]
        self.make_world("".join(f'if (!({claim})) error("claim {i}");\n' for i, claim in enumerate(claims)))
        self.write("w/old/log", "a")
        self.write("w/user.c", "#include <made.h>\nint f() { return MADE; }\n")
        self.assertEqual(self.check("w/user.c"), (0, ""))

    def test_a_world_that_does_not_start(self):
        self.make_world('send_message("starting\\n"); error("No luck");')
        status, errors = self.check("w/good.c")
        self.assertEqual(status, 1)
        self.assertRegex(errors, r"^starting\nw/driver.c:4: error: No luck\n(.*\n){2}.*does not start")
        self.write("w/auto.c", "int;")
        self.assertRegex(self.check("w/good.c")[1], r"^w/auto.c:1:4: error: .*\nint;\n   \^\n.*does not start")

    def test_an_error_that_the_start_catches_is_shown_only_as_a_possible_cause(self):
        self.make_world('catch(build("/broken"));')
        self.write("w/broken.c", "int;")
        self.write("w/bad.c", "\nint;")
        self.assertEqual(self.check("w/good.c"), (0, ""))
        self.assertEqual(self.check("w/broken.c")[1].count("error:"), 1)
        self.assertRegex(self.check("w/bad.c")[1], r"may be the cause:\nw/broken.c:1:4")

    def test_what_cannot_be_checked_is_named(self):
        self.make_world()
        self.write("outside.c", "")
        status, errors = self.check("w/absent.c", "outside.c", "w/include/std.h")
        self.assertEqual(status, 2)
        self.assertRegex(errors, r"absent.c: No such file.*\n.*outside the world's directory\n.*does not end in .c\n")
