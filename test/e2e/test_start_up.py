"""What the server says, and how it exits, when it is started wrongly."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

REQUIRED = 'directory = "src"; auto_object = "/auto"; driver_object = "/driver";\n'


class StartUpTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="hydra-start-"))
        self.addCleanup(shutil.rmtree, self.root)
        (self.root / "src/include").mkdir(parents=True)
        (self.root / "src/include/std.h").touch()
        (self.root / "src/auto.c").touch()
        (self.root / "src/driver.c").write_text('void initialize() { send_message("up"); shutdown(); }')

    def start(self, settings, *arguments):
        (self.root / "world.conf").write_text(REQUIRED + settings)
        return subprocess.run([os.environ["HYDRA"], *arguments, self.root / "world.conf"], cwd="/",
                              capture_output=True, text=True, timeout=60)

    def test_three_keys_are_enough(self):
        result = self.start("")
        self.assertEqual((result.returncode, result.stdout), (0, "up"), result.stderr)

    def test_the_largest_limits_start(self):
        result = self.start("users = 1000000; datagram_users = 1000000; editors = 1000000; objects = 1000000000;"
                            "call_outs = 2147483647; array_size = 16777215; string_size = 1073741824;"
                            "task_memory = 1048576;")
        self.assertEqual((result.returncode, result.stdout), (0, "up"), result.stderr)

    def test_a_bad_configuration_names_every_fault(self):
        result = self.start("usres = 1;\ntypechecking = 3;\n")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("world.conf:2: usres: unknown key; did you mean users?", result.stderr)
        self.assertIn("world.conf:3: typechecking: 3 is not between 0 and 2", result.stderr)

    def test_a_bad_option(self):
        result = self.start("", "--clod")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("did you mean --cold?", result.stderr)

    def test_a_missing_include_folder(self):
        result = self.start('include_dirs = ({ "/absent" });')
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn('include_dirs: cannot write "/absent/status.h"', result.stderr)

    def test_only_headers_that_differ_are_written(self):
        self.start("")
        right, wrong = self.root / "src/include/type.h", self.root / "src/include/trace.h"
        text = wrong.read_text()
        wrong.write_text(text + "#define STALE")
        os.utime(right, (1, 1))
        self.start("")
        self.assertEqual(wrong.read_text(), text)
        self.assertEqual(right.stat().st_mtime, 1)

    def test_errors_are_logged_if_the_driver_object_has_no_hooks_for_them(self):
        (self.root / "src/bad.c").write_text("\nint;")
        (self.root / "src/driver.c").write_text("""
            void initialize() { catch(compile_object("/bad")); call_out("fail", 0); call_out("call", 0); }
            void fail() { error("One\\nline"); }
            void call() { shutdown(); "/other"->f(); }""")
        result = self.start("", "-1")
        self.assertEqual((result.returncode, result.stderr.splitlines()), (0, [
            "hydra: /bad.c:2:4: error: expected a name before ';'",
            "hydra: uncaught error: One\\x0aline",
            "hydra: uncaught error: Missing function call_object() in driver object /driver"]))

    def test_a_missing_standard_include_or_an_auto_object_that_inherits(self):
        self.assertIn("cannot read /absent.h, the include_file", self.start('include_file = "/absent.h";').stderr)
        (self.root / "src/auto.c").write_text('inherit "/driver";')
        (self.root / "src/driver.c").write_text('void initialize() { compile_object("/auto"); }')
        result = self.start("")
        self.assertEqual(result.returncode, 2)
        self.assertIn("/auto.c:1:1: error: the auto object cannot inherit", result.stderr)

    def test_megabytes_on_the_console_come_once(self):
        (self.root / "src/driver.c").write_text("""
            void initialize() { call_out("shout", 0); }
            void shout() { int i; for (; i < 300000; i++) send_message(i + "\\n"); shutdown(); }""")
        self.assertTrue(self.start("", "-2").stdout.split() == [str(i) for i in range(300000)])
