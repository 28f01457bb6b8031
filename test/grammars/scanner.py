"""A slow, plain model of the scanner. It settles who is right when two servers cut a text differently."""

import re

from samples import REGEXP_PART, TOKEN_LIST, WORD, Sample, members_of


def alternatives_end(parts: list[str], at: int, text: str, starts: set[int]) -> tuple[set[int], int]:
    """Where matches from `starts` can end, for the parts from `at` through their `)`; and the part after that."""
    ends: set[int] = set()
    places = starts
    while at < len(parts) and parts[at] != ")":
        if parts[at] == "|":
            ends, places, at = ends | places, starts, at + 1
            continue
        reached, after = atom_ends(parts, at, text, places)
        repetition = parts[after] if after < len(parts) and parts[after] in "*+?" else ""
        fresh = reached
        while repetition in ("*", "+") and (fresh := atom_ends(parts, at, text, fresh)[0] - reached):
            reached = reached | fresh
        places, at = reached | places if repetition in ("*", "?") else reached, after + len(repetition)
    return ends | places, at + 1


def atom_ends(parts: list[str], at: int, text: str, starts: set[int]) -> tuple[set[int], int]:
    if parts[at] == "(":
        return alternatives_end(parts, at + 1, text, starts)
    members = members_of(parts[at]) if parts[at][0] in ".[" else [parts[at][-1]]
    return {start + 1 for start in starts if text[start:start + 1] in members}, at + 1


def quoted(text: str) -> str:
    return '"' + "".join(c if " " <= c <= "~" else f"\\x{ord(c):02x}" for c in text) + '"'


def modelled_outcome(sample: Sample) -> str | None:
    """What the probe must report, if the sample's grammar is a mere list of tokens."""
    if not sample.grammar.startswith(TOKEN_LIST):
        return None
    text, functions = sample.text, dict(re.findall(r"T: (\S+) \? (\w+)", sample.grammar))
    rules = [(symbol, list(symbol[1:-1])) for symbol in functions if symbol[0] == "'"]
    rules += [(name, REGEXP_PART.findall(regexp)) for name, regexp, _, _ in WORD.findall(sample.grammar) if regexp]
    tokens: list[tuple[str, str]] = []
    start = 0
    while start < len(text):
        name, end = max(((name, max(alternatives_end(parts, 0, text, {start})[0], default=start))
                         for name, parts in rules), key=lambda match: match[1])
        if end == start:
            if "other" not in functions:
                return f'"Bad token at offset {start}"'
            name, end = "other", start + 1
        joins = name == "other" and tokens and tokens[-1][0] == name
        tokens.append((name, (tokens.pop()[1] if joins else "") + text[start:end]))
        start = end
    calls = [(functions[name], token) for name, token in tokens if name != "whitespace"]
    return ("(" + "".join(f'("{name}"{number}{quoted(token)})' for number, (name, token) in enumerate(calls, 1)) + ")"
            + "".join(f" {name}/1" for name, _ in calls))
