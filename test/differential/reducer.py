"""Shrinks a program for as long as two servers disagree on it.

A round tries many edits, each alone, in one batch. A second batch applies more and more of those that kept
the disagreement, and the smallest program that still shows it starts the next round.
"""

from collections.abc import Callable, Iterator

from generator import FIRST_VALUES
from grammar import RULES
from phrase import Phrase

Edit = tuple[Phrase, Phrase]
Test = Callable[[list[Phrase]], list[bool]]

EDITS_PER_ROUND = 120
SIMPLEST = {
    **{kind: rule.leaves[0] for kind, rule in RULES.items() if "$" not in rule.leaves[0]},
    "function": "", "any": "1", "test": "1", "condition": "1", "effect": "i", "index": "0", "key": "0",
    "array": FIRST_VALUES["ints"], "block": "\n;\n", "return": ";",
}


def edits_of(program: Phrase) -> Iterator[Edit]:
    for phrase in program.walk():
        size = len(phrase.text())
        if phrase.kind in SIMPLEST:
            if len(SIMPLEST[phrase.kind]) < size:
                yield phrase, Phrase(phrase.kind, [SIMPLEST[phrase.kind]])
            inner = [part for part in phrase.walk() if part.kind == phrase.kind and len(part.text()) < size]
            yield from ((phrase, part) for part in inner[:4])


def reduce_once(program: Phrase, disagree: Test) -> Phrase | None:
    edits = sorted(edits_of(program), key=lambda edit: len(edit[1].text()) - len(edit[0].text()))
    for start in range(0, len(edits), EDITS_PER_ROUND):
        tried = edits[start:start + EDITS_PER_ROUND]
        verdicts = disagree([program.replaced(dict([edit])) for edit in tried])
        good = [edit for edit, verdict in zip(tried, verdicts) if verdict]
        if good:
            # Reversed, so that of two edits to one phrase the larger holds.
            combined = [program.replaced(dict(reversed(good[:count]))) for count in range(1, len(good) + 1)]
            kept = [candidate for candidate, verdict in zip(combined, disagree(combined)) if verdict]
            return min(kept, key=lambda candidate: len(candidate.text()), default=None)
    return None


def reduce(program: Phrase, disagree: Test) -> Phrase:
    while smaller := reduce_once(program, disagree):
        program = smaller
    return program
