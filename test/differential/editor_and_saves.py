#!/usr/bin/env python3
"""Compare two servers on seeded random editor scripts and save files, whole and damaged.

The generators avoid the differences that docs/editor.md and docs/files.md list.
"""

import argparse
import random
import re
import runpy
import struct
import sys
import tempfile
from pathlib import Path
from typing import Callable

RUNNER = runpy.run_path(str(Path(__file__).resolve().parents[1] / "conformance/run"))
BATCH = 100

# Each sample is a file /N, and gets a task of its own.
MAIN = """
static int next;
void step() { if (read_file("/" + next)) { call_out("step", 0); say("="); test("/" + next++); } else done(); }
void main() { hold(); step(); }
"""
EDITOR = r"""
void test(string file) {
    string *lines; int i;
    remove_file("/out"); remove_file("/in"); write_file("/in", "a b\nla\0st");
    lines = explode(read_file(file), "\n");
    for (i = 0; i < sizeof(lines); i++) say(lines[i] + " => " + dump(editor(lines[i])));
    editor("q!"); say(dump(read_file("/out")));
}
"""
SAVES = """
mixed shared, a, b; int n; float f; string s; mapping m; mixed *l;
void test(string file) { say(dump(catch(restore_object(file)))); save_object("/out"); say(dump(read_file("/out"))); }
"""

WORDS = ["a", "b", "ab", "foo", "Bar", "x1", " ", "  ", "\t", ".", ")", "_", "-", ";", "{ "]
PATTERNS = ["a", "b", "o", ".", "^a", "w$", "[ab]", "[^a ]", "a*b", " ", r"\<.", r".\>", r"\(.\)\(.*\)w", "x.*"]
CHANGES = ["d", "d a", "d A", "y", "y A", "pu", "pu a", "ka", "kb", "j", "j!", ">", "<"]
KEYS = ["nil", "0", "-7", "52", "1.5", "-2e3", '""', '"a"', '"b\\0"', '"\xe9"']  # DGD may crash on a repeated one
PRINTS = ["p", "l", "#", "=", "z", "z-", "z."]


class Generator(random.Random):
    def several(self, parts: list[str], most: int) -> str:
        return "".join(self.choices(parts, k=self.randint(0, most)))

    def address(self) -> str:
        base = self.choice([*"1223345", "9", "0", ".", ".", "$", "'a", "'b"])
        if self.random() < 0.15:
            return self.choice(["/%s/", "?%s?"]) % self.choice(PATTERNS)
        return base + self.choice([""] * 12 + ["+", "-", "+2", "-2"])

    def lines(self) -> str:
        low, high = sorted(self.choices(range(1, 7), k=2))
        pair = self.choice(["1,", "2,", "3,", "5,", "$,", "$;", ".;"]) + self.address()
        return self.choice(["", "", self.address(), self.address(), "%", f"{low},{high}", pair])

    def substitute(self) -> str:
        text = self.several(["x", "&", r"\1", r"\2", r"\n", r"\&"], 3)
        return f"s/{self.choice(PATTERNS)}/{text}/{self.choice(['', 'g'])}"

    def commands(self) -> list[str]:
        flags = self.choice([""] * 20 + ["2", " 1", "#", "+", "-", "2#", "!", "0"])
        visit = self.choice(["d", "t.", "t0", "p", "#", ">", "ka", ".=", self.substitute(), "t.|s/^/+/"])
        typed = [self.lines() + self.choice("aic"), *self.choices(["p", "l", "="], k=self.randint(0, 2)), "."]
        return self.choice([
            [self.lines() + self.choice(CHANGES) + flags],
            [self.lines() + self.choice(CHANGES) + flags],
            [self.lines() + self.choice(PRINTS) + flags],
            [self.lines() + self.choice("mt") + self.address()],
            [self.lines() + self.choice([self.substitute(), self.substitute(), "s"])],
            [self.choice(["g", "v", "2,4g"]) + f"/{self.choice(PATTERNS)}/{visit}"],
            [self.lines()],
            ["u"],
            typed,
            [self.choice(["set ic", "set sw=3 wi=3", "$r /in", "e! /in", "w /out", "w >> /out", "f /out", "//"])],
        ])

    def script(self) -> str:
        lines = ["a", *(self.several(WORDS, 4) + "w" for _ in range(self.randint(5, 8))), ".", "2ka", "4kb", "1y a"]
        for _ in range(self.randint(3, 12)):
            lines += [*self.commands(), "f"]
        return "\n".join([*lines, "%p", "'a=", "'b=", "u", "f", "%p", "u", "f", ""])

    def real(self) -> str:
        number = self.choice([self.uniform(-9, 9), self.randint(-99, 99) / 8, 2.0 ** self.randint(-999, 999) / 3])
        short = "0=" + struct.pack(">d", number).hex()[:12]
        long = f"0={self.choice([0, 0x8000]) + self.randint(0x3c10, 0x43f0):04x}{self.getrandbits(52):013x}0000000"
        return self.choice([short, long, f"{self.randint(-99, 99)}.5"])

    def string(self) -> str:
        return '"' + self.several(["a", " ", "\xe9", "\x01", "\t", ",", r"\n", r"\0", r"\"", "\\\\", r"\q"], 5) + '"'

    def value(self, depth: int) -> str:
        kind = self.randrange(8 if depth else 5)
        if kind < 4:
            number = self.randint(-10**5, 10**5) * self.choice([0, 1, 10**9])
            return ["nil", str(number), self.real(), self.string()][kind]
        if kind == 4:
            return self.choice(["#0", "#1", "@2"])
        size = self.randint(0, 4)
        if kind == 5:
            keys = self.sample(KEYS, size)
            return f"([{size}|" + "".join(f"{key}:{self.value(depth - 1)}," for key in keys) + "])"
        return f"({{{size}|" + "".join(self.value(depth - 1) + "," for _ in range(size)) + "})"

    def save_file(self) -> str:
        lines = [f"a ({{1|{self.value(3)},}})", f"b {self.value(3)}", f"f {self.real()}", f"s {self.string()}",
                 f"{self.choice(['n', 'm', 'l', 'gone', '#'])} {self.value(1)}"]
        text = "".join(line + "\n" for line in self.sample(lines, self.randint(1, len(lines))))
        if self.random() < 0.4:
            place = self.randrange(len(text))
            text = text[:place] + self.choice(["", *'"\\,|:(){}[] \n\rnx']) + text[place + self.randint(0, 1):]
        return "shared ({2|({0|}),([0|]),})\n" + text  # DGD may crash after a reference to nothing


def replies(server: list[str], program: str, samples: list[str]) -> list[str]:
    case = {"/main.c": program + MAIN, **{f"/{number}": sample for number, sample in enumerate(samples)}}
    with tempfile.TemporaryDirectory(prefix="lpc-") as scratch:
        output: str = RUNNER["Trial"](case, Path(scratch), server, 30).run("boot\nwait\n")
    output = re.sub(r'(Format error in \\"/)\d+', r"\1", output)
    return re.split(r"^=\n", output, flags=re.MULTILINE)[1:]


def reference_replies(server: list[str], program: str, samples: list[str]) -> list[str | None]:
    """None stands for a sample on which the reference crashes."""
    try:
        return list(replies(server, program, samples))
    except RUNNER["Failure"]:
        if len(samples) == 1:
            print(f"{samples[0]!a}\n  the reference crashes")
            return [None]
    half = len(samples) // 2
    return reference_replies(server, program, samples[:half]) + reference_replies(server, program, samples[half:])


def disagreements(servers: list[list[str]], program: str, make: Callable[[], str], count: int) -> int:
    found = 0
    for start in range(0, count, BATCH):
        samples = [make() for _ in range(min(BATCH, count - start))]
        results = replies(servers[0], program, samples), reference_replies(servers[1], program, samples)
        for sample, ours, theirs in zip(samples, *results, strict=True):
            if theirs is not None and ours != theirs:
                found += 1
                first, second = next(pair for pair in zip(ours.split("\n"), theirs.split("\n")) if pair[0] != pair[1])
                print(f"{sample!a}\n  server:    {first}\n  reference: {second}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500, help="samples of each kind")
    options = parser.parse_args()

    servers = [[str(path.resolve())] for path in (options.server, options.reference)]
    generator = Generator(options.seed)
    scripts = disagreements(servers, EDITOR, generator.script, options.count)
    files = disagreements(servers, SAVES, generator.save_file, options.count)
    print(f"of {options.count} each, {scripts} editor scripts and {files} save files disagree")
    return 1 if scripts or files else 0


if __name__ == "__main__":
    sys.exit(main())
