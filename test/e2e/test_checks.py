"""The project's own checks can fail: the harness, the layout and the links."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CASE = 'A case.\n-- /main.c --\nvoid main() { say("yes"); }\n-- expect --\n%s\n'
UNITTESTS = """import os, unittest
class T(unittest.TestCase):
    def test_one(self):
        %s
"""


class ChecksTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="hydra-checks-"))
        self.addCleanup(shutil.rmtree, self.root)
        for folder in ("test/harness", "test/conformance/lib"):
            shutil.copytree(CHECKOUT / folder, self.root / folder)
        for script in ("test/run", "test/conformance/run", "bench/run"):
            self.write(script, (CHECKOUT / script).read_text())
        self.write("test/cases/good.case", CASE % "yes")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def run_tests(self):
        build = Path(os.environ["HYDRA"]).resolve().parent
        result = subprocess.run([sys.executable, "test/run", build, "test"], cwd=self.root,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode == 0, result.stdout.endswith(" 0 failed\n"), result.stderr)
        return result.stdout

    def test_a_failing_case_counts(self):
        self.write("test/cases/bad.case", CASE % "no")
        self.assertIn("3 passed, 3 failed", self.run_tests())

    def test_a_program_fails_in_every_way(self):
        self.write("test/e2e/test_good.py", UNITTESTS % "self.assertTrue(1)")
        self.write("test/e2e/test_wrong.py", UNITTESTS % "with self.subTest(1): self.fail()")
        self.write("test/e2e/test_vanishes.py", UNITTESTS % "os._exit(0)")
        self.write("test/e2e/test_malformed.py", "(")
        self.write("test/e2e/test_empty.py", "")
        self.assertIn("4 passed, 4 failed", self.run_tests())

    def test_an_include_against_the_layout(self):
        self.write("vm/a.c", '#include "vm/a.h"\n#include "kernel/b.h"\n#include "vm/../net/c.h"\n#include <uv.h>\n')
        self.write("kernel/b.c", '#include "vm/a.h"\n')
        result = subprocess.run([sys.executable, CHECKOUT / "tools/check-layout", self.root],
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertEqual([line.split()[0] for line in result.stderr.splitlines()],
                         ["vm/a.c:2:", "vm/a.c:3:", "vm/a.c:4:"])

    def test_a_link_that_leads_nowhere(self):
        self.write("README.md", "[a](docs/a.md#one-two) [b](docs/a.md#three) [c](docs/c.md) `f[0](x)`\n")
        self.write("docs/a.md", "# One, two\n")
        result = subprocess.run([sys.executable, CHECKOUT / "tools/check-links", self.root],
                                capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stderr.splitlines()), (1, [
            "README.md: a.md has no heading #three", "README.md: there is no docs/c.md",
            "README.md: docs/a.md is not listed"]))
