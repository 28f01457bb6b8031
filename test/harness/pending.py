"""The list of tests that are known to fail. It only shrinks, and without the file it is empty."""

import shutil
import subprocess
from pathlib import Path

from .suites import Result

FILE = "test/pending"


def read(root: Path) -> set[str]:
    path = root / FILE
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    return {name for line in lines if (name := line.partition("#")[0].strip())}


def added_later(root: Path) -> set[str]:
    """The names that were added after the file was made, as far as there is a history."""
    added: set[str] = set()
    for command in (["log", "--patch", "--format="], ["diff", "HEAD"]) if shutil.which("git") else ():
        changes = subprocess.run(
            ["git", "-C", root, *command, "--no-color", "--diff-filter=M", "--", FILE], capture_output=True, text=True
        ).stdout.splitlines()
        plus, minus = ({line[1:].partition("#")[0].strip() for line in changes if line[:1] == sign} for sign in "+-")
        added |= plus - minus
    return added


def faults(root: Path, listed: set[str], results: list[Result], whole: bool, all_executors: bool) -> list[Result]:
    """What is wrong with the list. A part of the tests cannot show that a name is unknown, or always passes."""
    failing = {result.name for result in results if result.problem or result.skipped}
    met = {result.name for result in results}
    grown = added_later(root) if listed else set()
    found = []
    for name in sorted(listed):
        if name in grown:
            found.append(Result(name, f"was added to {FILE}, which only shrinks"))
        elif name in met - failing and all_executors:
            found.append(Result(name, f"passes: take it out of {FILE}"))
        elif name not in met and whole:
            found.append(Result(name, f"is in {FILE}, but there is no such test"))
    return found
