"""parse_string: the examples of its manual, and random grammars against a naive recognizer."""

import os
import random
import re
import sys
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
sys.path.append(str(CHECKOUT / "test/grammars"))

import probe  # noqa: E402
import samples  # noqa: E402

SERVER = Path(os.environ["HYDRA"])
PATIENCE = 120
EXAMPLE = re.compile(r"^(parse_string\(.*?)\s+=> (error )?(.*)$", re.MULTILINE)


def derives(rules, text):
    """Whether S derives the text, by growing the set of all spans that each symbol covers."""
    spans = {(letter, start, start + 1) for start, letter in enumerate(text)}
    while True:
        known = len(spans)
        for head, body in rules:
            reach = {(start, start) for start in range(len(text) + 1)}
            for symbol in body:
                reach = {(start, end) for start, middle in reach for end in range(middle, len(text) + 1)
                         if (symbol, middle, end) in spans}
            spans |= {(head, *span) for span in reach}
        if len(spans) == known:
            return ("S", 0, len(text)) in spans


class ParseString(unittest.TestCase):
    def test_the_examples_of_the_manual(self):
        manual = (CHECKOUT / "docs/parse_string.md").read_text()
        code = "".join(re.findall(r"^```c\n(.*?)^```", manual, re.MULTILINE | re.DOTALL))
        examples = EXAMPLE.findall(code)
        self.assertEqual(len(examples), manual.count("=>"))
        lines = [f"say(dump({'catch' if error else ''}({call}))); say(dump({expected}));"
                 for call, error, expected in examples]
        source = "\n".join([EXAMPLE.sub("", code), "void main() {", *lines, "}\n"])
        said, failure = probe.run_program(SERVER, source, PATIENCE)
        self.assertEqual((failure, len(said)), ("", 2 * len(examples)), said)
        for (call, _, _), got, expected in zip(examples, said[::2], said[1::2]):
            self.assertEqual(got, expected, call)

    def test_any_grammar_accepts_just_its_language(self):
        dice = random.Random(1)
        calls, expected = [], []
        for _ in range(200):
            rules = samples.random_rules(dice)
            grammar = samples.grammar_of(rules, lambda number: "")
            sentence = samples.Language(grammar).sentence(dice, 8)[:8]
            for text in (sentence, samples.damage(dice, sentence, "ab")):
                calls.append(samples.Sample(grammar, text))
                tokens = "".join(f'"{letter}"' for letter in text)
                expected.append(f"({tokens})" if derives(rules, text) else "nil")
        self.assertTrue(50 < expected.count("nil") < 350)
        for call, answer, outcome in zip(calls, probe.answers(SERVER, calls, PATIENCE), expected):
            self.assertEqual(answer and answer.outcome, outcome, call)

    def test_random_calls_end_and_do_not_depend_on_those_before(self):
        dice = random.Random(2)
        calls = [kind(dice) for kind in samples.KINDS for _ in range(40)]
        outcomes = [answer and answer.outcome for answer in probe.answers(SERVER, calls + calls[::-1], PATIENCE)]
        self.assertNotIn(None, outcomes)
        self.assertEqual(outcomes, outcomes[::-1])
