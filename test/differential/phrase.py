"""Generated source as a tree, so that the reducer can take it apart along its grammar."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass


@dataclass(eq=False)
class Phrase:
    kind: str
    parts: list[str | Phrase]

    def walk(self) -> Iterator[Phrase]:
        """This phrase and all within it, outer ones first."""
        yield self
        for part in self.parts:
            if isinstance(part, Phrase):
                yield from part.walk()

    def text(self) -> str:
        return "".join([part if isinstance(part, str) else part.text() for part in self.parts])

    def replaced(self, edits: Mapping[Phrase, Phrase]) -> Phrase:
        if self in edits:
            return edits[self].replaced(edits)
        return Phrase(self.kind, [part if isinstance(part, str) else part.replaced(edits) for part in self.parts])


def files_of(program: Phrase) -> dict[str, str]:
    """A program's parts are its files, each with its name as its kind."""
    return {part.kind: part.text() for part in program.parts if isinstance(part, Phrase)}
