"""Runs one of the programs in scenarios/ as the /main of the benchmarks' world."""

import argparse
import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOMY = {"array_size": 2_000_000, "objects": 3_000_000, "call_outs": 3_000_000}


class Failure(Exception):
    """A scenario did not run to its end."""


@dataclass(frozen=True)
class Run:
    process: subprocess.Popen[str]

    def read(self, name: str) -> float:
        """The number in the next line that the scenario prints under that name."""
        assert self.process.stdout
        for line in self.process.stdout:
            if line.startswith(("Error", "hydra: cannot")):
                raise Failure(line.strip())
            if line.startswith(f"{name}: "):
                return float(line.split()[-1])
        raise Failure(f"no `{name}:` line")

    def memory(self, field: str) -> int:
        """In bytes: VmRSS is the resident size now, and VmHWM its peak."""
        found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        assert found
        return int(found[1]) * 1024

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


@dataclass(frozen=True)
class World:
    server: Path
    executors: int
    root: Path

    def configure(self, **settings: int) -> None:
        config = self.root / "test.dgd"
        kept = [line for line in config.read_text().splitlines() if line.partition(" ")[0] not in settings]
        config.write_text("\n".join(kept + [f"{key} = {value};" for key, value in settings.items()]) + "\n")

    @contextlib.contextmanager
    def start(self, *arguments: str) -> Iterator[Run]:
        """The server is killed at the end, unless it has stopped."""
        command = [str(self.server), f"-{self.executors}", "test.dgd", *arguments]
        with subprocess.Popen(
            command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                yield Run(process)
            finally:
                process.kill()


@dataclass(frozen=True)
class Bench:
    server: Path
    executors: int

    @contextlib.contextmanager
    def world(self, *folders: str, **defines: int | str) -> Iterator[World]:
        """A temporary copy of lib/ with the folders laid over its source, or of bm002/ if that is the folder."""
        with tempfile.TemporaryDirectory(prefix="bench-") as name:
            root = Path(name, "world")
            shutil.copytree(HERE / ("bm002" if "bm002" in folders else "lib"), root)
            for folder in set(folders) - {"bm002"}:
                shutil.copytree(HERE / folder, root / "src", dirs_exist_ok=True)
            with (root / "src/include/std.h").open("a") as header:
                header.writelines(f"#undef {macro}\n#define {macro} {body}\n" for macro, body in defines.items())
            world = World(self.server, self.executors, root)
            world.configure(**ROOMY)
            yield world


def main(description: str | None, measurements: list[Callable[[Bench], Iterator[str]]], executors: int = 1) -> int:
    by_name = {measurement.__name__: measurement for measurement in measurements}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("server", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(by_name)} (default: all)")
    parser.add_argument("-t", "--threads", type=int, default=executors, help=f"executors (default: {executors})")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - set(by_name):
        parser.error(f"no such measurement: {', '.join(sorted(unknown))}")
    try:
        for name in options.names or by_name:
            for line in by_name[name](Bench(options.server.resolve(), options.threads)):
                print(f"{name:12}{line}", flush=True)
    except Failure as failure:
        print(f"FAIL {failure}", file=sys.stderr)
        return 1
    return 0
