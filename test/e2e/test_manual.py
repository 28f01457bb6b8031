"""Runs the examples of docs/lpc.md, as one conformance case. It reports by the manual's line numbers."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLAIM = re.compile(r"\s*(.*?);\s*// (=>|raises) (.*)")
REJECTED = "// compile error"
RUNNER = """
mapping verdicts;

void check(int line, mixed got, mixed expected)
{
    verdicts[line] = dump(got) == dump(expected) ? "holds" : "gives " + dump(got);
}

void main()
{
    verdicts = ([ ]);
    %s
    hold();
    call_out("report", 0, 100);
}

/* Some examples go on in a callout. */
static void report(int patience)
{
    int i, *lines;

    if (map_sizeof(verdicts) < %d && patience > 0) {
        call_out("report", 0.05, patience - 1);
        return;
    }
    for (lines = map_indices(verdicts); i < sizeof(lines); i++) {
        say("line " + lines[i] + " " + verdicts[lines[i]]);
    }
    done();
}
"""


def examples(manual):
    """Each example's file name, or None, and its lines by their numbers."""
    for match in re.finditer(r"^```c\n(.*?)^```", manual, re.MULTILINE | re.DOTALL):
        name = re.match(r"// (/\S+)\.c\n", match[1])
        first = manual.count("\n", 0, match.start(1)) + 1
        yield name and name[1], dict(enumerate(match[1].splitlines(), first))


def source(is_file, lines, kept=None):
    """The example with its claims turned into checks, and without its rejected lines but `kept`."""
    text = f"#line {min(lines)}\n"
    for number, line in lines.items():
        if claim := CLAIM.fullmatch(line):
            # A compiler may drop an operation whose value is not used; a call may be void.
            used = claim[1] if claim[1].endswith(")") else f"dump({claim[1]})"
            got = f"({claim[1]})" if claim[2] == "=>" else f"catch({used})"
            line = f'"/main"->check({number}, {got}, {claim[3]});'
        text += "\n" if line.endswith(REJECTED) and number != kept else line + "\n"
    return text if is_file else f"void main() {{\n{text}}}\n"


class ManualTest(unittest.TestCase):
    def test_examples(self):
        manual = (ROOT / "docs/lpc.md").read_text("utf-8")
        files, calls, rejections, verdicts = "", "", "", []
        for name, lines in examples(manual):
            path = name or f"/example{min(lines)}"
            files += f"-- {path}.c --\n{source(name, lines)}"
            calls += f'compile_object("{path}")->main();\n'
            for number, line in lines.items():
                if line.endswith(REJECTED):
                    files += f"-- /rejected{number}.c --\n{source(name, lines, number)}"
                    calls += f'catch(compile_object("/rejected{number}"));\n'
                    rejections += f"compile error /rejected{number}.c:{number}\n"
                elif CLAIM.fullmatch(line):
                    verdicts.append(f"line {number} holds\n")
        self.assertEqual(len(verdicts), len(re.findall(r"[^`]// (=>|raises) ", manual)))

        with tempfile.TemporaryDirectory() as scratch:
            case = Path(scratch, "manual.case")
            runner = RUNNER % (calls, len(verdicts))
            case.write_text(f"{files}-- /main.c --{runner}-- expect --\n{rejections}{''.join(verdicts)}", "utf-8")
            ran = subprocess.run([ROOT / "test/conformance/run", os.environ["HYDRA"], case],
                                 capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
