"""Seeded random calls of parse_string(): grammars, and texts that mostly fit them."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

Rule = tuple[str, list[str]]

WORD = re.compile(r"""(\w+) \s* = \s* (?: nomatch | /( (?: \\. | \[ (?:\\.|[^]])* ] | [^/] )* )/ )  # a token rule
                    | (\w+) \s* :                                                            # a production's head
                    | [?<] \s* \w+                                                           # a function
                    | ( ' (?:\\.|[^'])* ' | \w+ )                                            # a symbol
                   """, re.DOTALL | re.VERBOSE)
REGEXP_PART = re.compile(r"\\.|\[(?:\\.|[^]])*]|.", re.DOTALL)
TOKEN_LIST = "S: S: S T "
ALL_BYTES = bytes(range(256)).decode("latin-1")


@dataclass(frozen=True)
class Sample:
    grammar: str
    text: str
    alternatives: int = 0
    reject_every: int = 0  # every so many calls, a `?` function returns nil


class Language:
    """Makes sentences of a well-formed grammar."""

    def __init__(self, grammar: str) -> None:
        self.patterns: dict[str, list[str]] = {}
        self.rules: list[Rule] = []
        for token, regexp, head, symbol in WORD.findall(grammar):
            if token:
                self.patterns.setdefault(token, []).append(regexp or ".")
            elif head:
                self.rules.append((head, []))
            elif symbol:
                self.rules[-1][1].append(symbol)
        self.heights = {head: float("inf") for head, _ in self.rules}
        for _ in list(self.heights):
            for head, body in self.rules:
                self.heights[head] = min(self.heights[head], self.height(body))

    def height(self, body: list[str]) -> float:
        return 1 + max((self.heights.get(symbol, 0) for symbol in body), default=0)

    def sentence(self, dice: random.Random, size: int) -> str:
        """Takes rules at random until `size` symbols have been expanded, and then the shortest."""
        pending, tokens = [self.rules[0][0]], []
        while pending and self.heights[self.rules[0][0]] < float("inf"):
            symbol = pending.pop()
            if symbol in self.heights:
                bodies = [body for head, body in self.rules if head == symbol and self.height(body) < float("inf")]
                size -= 1
                pending += reversed(dice.choice(bodies) if size > 0 else min(bodies, key=self.height))
            elif symbol in self.patterns:
                tokens.append(self.token(dice, symbol))
            else:
                tokens.append(re.sub(r"\\(.)", r"\1", symbol[1:-1], flags=re.DOTALL))
        spaced = "whitespace" in self.patterns
        return "".join(token + (self.token(dice, "whitespace") if spaced else "") for token in tokens)

    def token(self, dice: random.Random, name: str) -> str:
        return match_of(dice, REGEXP_PART.findall(dice.choice(self.patterns[name]))[::-1])


@cache
def members_of(part: str) -> list[str]:
    inside = re.sub(r"\\.|[\[&|~]", lambda found: re.escape(found[0][-1]), part[1:], flags=re.DOTALL)
    return re.findall(part[0] + inside, ALL_BYTES, re.DOTALL)


def match_of(dice: random.Random, parts: list[str]) -> str:
    """A match for the reversed parts of a regular expression, which are used up through its `)`."""
    choices = [""]
    while parts and (part := parts.pop()) != ")":
        if part == "|":
            choices.append("")
            continue
        if part == "(":
            text = match_of(dice, parts)
        elif part[0] in ".[":
            text = dice.choice(members_of(part) or [""])
        else:
            text = part[-1]
        if parts and parts[-1] in ("*", "+", "?"):
            text *= dice.choice({"*": [0, 1, 3], "+": [1, 1, 3], "?": [0, 1]}[parts.pop()])
        choices[-1] += text
    return dice.choice(choices)


def damage(dice: random.Random, text: str, alphabet: str) -> str:
    place = dice.randint(0, len(text))
    return text[:place] + dice.choice(["", *alphabet]) + text[place + dice.randint(0, 1):]


def random_rules(dice: random.Random) -> list[Rule]:
    heads = list("SABC"[:dice.randint(2, 4)])
    symbols = heads + list("ab"[:dice.randint(1, 2)])
    others = heads[1:] + dice.choices(heads, k=dice.randint(2, 6))
    dice.shuffle(others)
    return [(head, dice.choices(symbols, k=dice.choice([0, 1, 1, 1, 2, 2, 2, 3]))) for head in ["S", *others]]


def troubles_dgd(rules: list[Rule]) -> bool:
    """DGD can crash if a symbol derives itself, and never ends if one starts with itself after empty ones."""
    empty: set[str] = set()
    for _ in rules:
        empty |= {head for head, body in rules if empty >= set(body)}
    links = {(head, symbol, place > 0, empty >= set(body[place + 1:]))
             for head, body in rules for place, symbol in enumerate(body) if empty >= set(body[:place])}
    for _ in range(2):
        links |= {(one[0], two[1], one[2] or two[2], one[3] and two[3])
                  for one in links for two in links if one[1] == two[0]}
    return any(head == symbol and (hidden or whole) for head, symbol, hidden, whole in links)


def grammar_of(rules: list[Rule], suffix: Callable[[int], str]) -> str:
    return "a = /a/ b = /b/" + "".join(f" {head}: {' '.join(body)}{suffix(number)}"
                                       for number, (head, body) in enumerate(rules))


def productions(dice: random.Random, suffix: Callable[[int], str]) -> tuple[str, str]:
    while True:
        rules = random_rules(dice)
        if not troubles_dgd(rules):
            grammar = grammar_of(rules, suffix)
            if 1 < len(text := Language(grammar).sentence(dice, dice.randint(3, 12))) < 8:
                return grammar, damage(dice, text, "ab!") if dice.random() < 0.1 else text


def ambiguity(dice: random.Random) -> Sample:
    grammar, text = productions(dice, lambda number: f" ? rule{number}" if dice.random() < 0.8 else "")
    return Sample(grammar, text, dice.choice([0, 0, 1, 3]), dice.choice([0, 0, 3, 7]))


def input_functions(dice: random.Random) -> Sample:
    return Sample(*productions(dice, lambda number: f" < input_function{number}" if dice.random() < 0.2 else ""))


def random_regexp(dice: random.Random, depth: int) -> str:
    def factor() -> str:
        atoms = ["a", "a", "b", "b", "c", ".", "[ab]", "[^a]", "[b-d]", "\\.", "\xe9"]
        atom = f"({random_regexp(dice, depth - 1)})" if depth and dice.random() < 0.3 else dice.choice(atoms)
        return atom + dice.choice(["", "", "", "*", "+", "?"])

    return "|".join("".join(factor() for _ in range(dice.randint(1, 3))) for _ in range(dice.choice([1, 1, 2])))


def scanning(dice: random.Random) -> Sample:
    names = dice.choices(["t", "u", "v", "whitespace"], k=dice.randint(1, 4))
    rules = [f"{name} = /{random_regexp(dice, 2)}/" for name in names]
    if dice.random() < 0.5:
        names.append("other")
        rules.append("other = nomatch")
    quoted = ["'" + "".join(dice.choices("abc", k=dice.randint(1, 3))) + "'" for _ in range(dice.randint(1, 2))]
    rules += [f"T: {symbol} ? rule{number}" for number, symbol in enumerate(sorted({*names, *quoted}))]
    dice.shuffle(rules)
    runs = (dice.choice(["a", "b", "c", "ab", "d", ".", "\xe9", "\0"]) * dice.choice([1, 1, 2, 20]) for _ in range(6))
    return Sample(TOKEN_LIST + " ".join(rules), "".join(runs))


def faults(dice: random.Random) -> Sample:
    while True:
        grammar = "t = /(a|[b-d])+\\.?/ u = nomatch S: t 'x' T ? rule0 T: u T: 'y\\''"
        for _ in range(dice.randint(1, 3)):
            grammar = damage(dice, grammar, "/\\()[]|*+?^-':=< tu\n\r")
        if "||" not in grammar:  # DGD hangs
            return Sample(grammar, dice.choice(["ab.xy'", "cx-", "x"]))


KINDS = [ambiguity, ambiguity, input_functions, scanning, faults]


def sentences(dice: random.Random, grammar: str, count: int) -> list[Sample]:
    language = Language(grammar)
    texts = (language.sentence(dice, dice.choice([5, 20, 100])) for _ in range(count))
    return [Sample(grammar, damage(dice, text, text) if dice.random() < 0.2 else text, dice.choice([0, 0, 2]),
                   dice.choice([0, 0, 0, 11])) for text in texts]
