"""Runs many programs in one run of a server, and gives each its own part of the output."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent / "lib"
DOES_NOT_COMPILE = "does not compile"
STOPPED = "server stopped: "
CONFIG = """
directory = "{world}"; telnet_port = ([ ]); binary_port = ([ ]); users = 1; editors = 0;
ed_tmpfile = "../ed"; swap_file = "../swap"; dump_file = "../snapshot"; dump_interval = 3600;
swap_size = 65535; sector_size = 512; swap_fragment = 0; static_chunk = 64512; dynamic_chunk = 261120;
typechecking = {typechecking}; include_file = "/include/std.h"; include_dirs = ({{ "/include" }});
auto_object = "/auto"; driver_object = "/driver"; create = "create";
array_size = 4000; objects = 10000; call_outs = 1000;
"""


class BootFailure(Exception):
    """The server stopped before the first program."""


@dataclass(frozen=True)
class Result:
    lines: list[str]  # what is compared
    log: str  # everything, for people

    def costs_more_than(self, other: Result) -> bool:
        """Whether any task took more ticks."""
        spent = [map(int, re.findall(r"^~ (\d+)", result.log, re.MULTILINE)) for result in (self, other)]
        return any(own > theirs for own, theirs in zip(*spent))

    @property
    def stopped(self) -> bool:
        return any(line.startswith(STOPPED) for line in self.lines)


@dataclass(frozen=True)
class Server:
    command: list[str]
    typechecking: int
    timeout: float

    def run(self, programs: Sequence[dict[str, str]]) -> list[Result]:
        """A program that stops the server has that as its last line; the rest run in a new one."""
        results: list[Result] = []
        with tempfile.TemporaryDirectory(prefix="lpc-differential-") as scratch:
            config = self._lay_out(Path(scratch), programs)
            while len(results) < len(programs):
                folders = "".join(f"/p{number}\n" for number in range(len(results), len(programs)))
                (config.parent / "world/batch").write_text(folders)
                results += self._boot(config)
        return results

    def _lay_out(self, root: Path, programs: Sequence[dict[str, str]]) -> Path:
        world = root / "world"
        shutil.copytree(LIBRARY, world)
        (world / "include").mkdir()
        (world / "include/std.h").write_text("\n")
        for number, files in enumerate(programs):
            (world / f"p{number}").mkdir()
            for name, text in files.items():
                (world / f"p{number}" / name).write_text(text)
        config = root / "test.dgd"
        config.write_text(CONFIG.format(world=world, typechecking=self.typechecking))
        return config

    def _boot(self, config: Path) -> list[Result]:
        try:
            ended = subprocess.run([*self.command, str(config)], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.STDOUT, timeout=self.timeout, check=False)
            output, fault = ended.stdout, f"exit status {ended.returncode}" if ended.returncode else ""
        except subprocess.TimeoutExpired as expired:
            output, fault = expired.stdout or b"", "timeout"
        text, end, after = output.decode("latin-1").partition("\n=\n")
        before, *logs = re.split(r"^= /p\d+$", text, flags=re.MULTILINE)
        if not logs:
            raise BootFailure(f"{self.command[0]} ran no program ({fault}):\n{before}")
        logs[-1] += "\n" + after
        results = [Result(re.findall(r"^@ (.*)", log, re.MULTILINE), log) for log in logs]
        if fault or not end:
            results[-1].lines.append(STOPPED + fault)
        return results
