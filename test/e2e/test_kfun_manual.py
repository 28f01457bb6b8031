"""docs/kfuns.md is what the kfuns' declarations say, and its examples give what it claims."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

PROGRAM = """The examples of one kfun.
-- /main.c --
#include <status.h>
#include <trace.h>
#include <type.h>

void same(string example, mixed got, mixed claimed)
{
    if (dump(got) != dump(claimed)) {
        say(example + " gave " + dump(got));
    }
}

void main()
{
    mixed a, b;

%s
    say("done");
}
-- expect --
done
"""


def manual():
    return subprocess.run([os.environ["HYDRA"], "--kfuns"], capture_output=True, text=True, check=True).stdout


def statement(example):
    expression, arrow, claim = example.partition(" => ")
    if not arrow:
        return example
    if claim.startswith("error "):
        expression, claim = f"catch({expression})", claim.removeprefix("error ")
    quoted = example.replace("\\", "\\\\").replace('"', '\\"')
    return f'same("{quoted}", ({expression}), ({claim}));'


class KfunManualTest(unittest.TestCase):
    def test_the_page_has_not_drifted(self):
        self.assertTrue((CHECKOUT / "docs/kfuns.md").read_text() == manual(), "run `make docs`")

    def test_the_examples_hold(self):
        text = re.sub(r"(?ms)^```.*?^```", "", manual())
        with tempfile.TemporaryDirectory() as folder:
            for name, entry in re.findall(r"(?ms)^### (\w+)\n(.*?)(?=^##|\Z)", text):
                if examples := re.findall(r"(?m)^    (.*)$", entry):
                    Path(folder, f"{name}.case").write_text(PROGRAM % "\n".join(map(statement, examples)))
            self.assertGreater(len(os.listdir(folder)), 50)
            result = subprocess.run(
                [sys.executable, CHECKOUT / "test/conformance/run", os.environ["HYDRA"], "--timeout=60", folder],
                capture_output=True, text=True,
            )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
