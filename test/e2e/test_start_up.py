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
