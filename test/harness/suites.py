"""Finds the tests of each kind and runs them. A test is named by its path in the checkout."""

import argparse
import contextlib
import importlib.machinery
import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parents[2]
STEPS_IN_A_PROGRAM = 10  # a test program or workload gets this many times the timeout of a step


@dataclass(frozen=True)
class Settings:
    build: Path
    executors: list[int]
    timeout: float

    @property
    def server(self) -> Path:
        return self.build / "hydra"


@dataclass(frozen=True)
class Result:
    name: str
    problem: str = ""  # empty if it passed
    variant: str = ""
    skipped: bool = False

    def show(self) -> None:
        if self.problem:
            print(f"FAIL {self.name} {self.variant}".rstrip() + f"\n{self.problem.rstrip()}\n", flush=True)


@dataclass
class Job:
    """One process or case. Its action gives the problem of one test, or the results of several."""

    name: str
    action: Callable[[], str | list[Result]]
    variant: str = ""
    busy: bool = False
    seconds: float = 0

    def run(self) -> list[Result]:
        start = time.monotonic()
        try:
            outcome = self.action()
        except Exception:
            outcome = traceback.format_exc()
        self.seconds = time.monotonic() - start
        return [Result(self.name, outcome, self.variant)] if isinstance(outcome, str) else outcome


def name_of(path: Path) -> str:
    return str(path.relative_to(ROOT))


def load_script(path: Path, name: str) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    specification = importlib.util.spec_from_loader(name, loader)
    assert specification
    sys.modules[name] = module = importlib.util.module_from_spec(specification)
    loader.exec_module(module)
    return module


def run_program(
    settings: Settings, source: Path, command: list[str], read_report: Callable[[str], Iterator[Result]]
) -> list[Result]:
    """Run a program that lists its results in a file. No result, or an unexplained status, is a failure."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as report, tempfile.TemporaryFile() as log:
        variables = {
            "HYDRA": str(settings.server),
            "REPORT_FILE": report.name,
            "CK_TAP_LOG_FILE_NAME": report.name,
            "CK_DEFAULT_TIMEOUT": str(settings.timeout),
        }
        process = subprocess.Popen(
            command, cwd=ROOT, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            start_new_session=True,
        )
        try:
            status = process.wait(settings.timeout * STEPS_IN_A_PROGRAM)
            ending = f"exit status {status}"
        except subprocess.TimeoutExpired as expiry:
            status, ending = -1, f"still running after {expiry.timeout:g} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # also the servers that it left behind
            process.wait()
        results = list(read_report(report.read()))
        if not results or status not in ((0, 1) if any(result.problem for result in results) else (0,)):
            log.seek(0)
            output = log.read()[-4000:].decode(errors="replace")
            results.append(Result(name_of(source), f"{ending} after {len(results)} tests\n{output}"))
        return results


def read_check_report(source: Path, text: str) -> Iterator[Result]:
    for failed, test, message in re.findall(r"^(not )?ok \d+ - [^:]*:[^:]*:(\w+): (.*)$", text, re.MULTILINE):
        yield Result(f"{name_of(source)}:{test}", (message or "failed") if failed else "")


def read_unittest_report(source: Path, text: str) -> Iterator[Result]:
    for line in text.splitlines():
        test, problem, skipped = json.loads(line)
        yield Result(f"{name_of(source)}:{test}", problem, skipped=skipped)


def program_jobs(settings: Settings) -> Iterator[Job]:
    for source in sorted(ROOT.glob("test/e2e/test_*.py")):
        command = [sys.executable, str(Path(__file__).with_name("unittests.py")), str(source)]
        reader = partial(read_unittest_report, source)
        yield Job(name_of(source), partial(run_program, settings, source, command, reader))
    for source in sorted(ROOT.glob("test/unit/*_test.c")):
        command = [str(settings.build / "test/unit" / source.stem)]
        reader = partial(read_check_report, source)
        yield Job(name_of(source), partial(run_program, settings, source, command, reader))


def case_jobs(settings: Settings) -> Iterator[Job]:
    runner = load_script(ROOT / "test/conformance/run", "conformance_runner")
    for folder in ("test/conformance/cases", "test/cases"):
        for path in sorted((ROOT / folder).rglob("*.case")):
            for count in [1] if path.name.endswith(".serial.case") else settings.executors:
                options = argparse.Namespace(
                    server=settings.server, threads=count, timeout=settings.timeout, record=False
                )
                yield Job(name_of(path), partial(runner.check, path, options), f"-{count}")


def workload_jobs(settings: Settings) -> Iterator[Job]:
    runner = load_script(ROOT / "bench/run", "bench_runner")

    def check(workload: object, count: int) -> str:
        try:
            server = runner.Server([str(settings.server)], count)
            runner.measure(server, workload, settings.timeout * STEPS_IN_A_PROGRAM)
        except runner.Failure as failure:
            return str(failure)
        return ""

    for workload in runner.find_workloads():
        for count in settings.executors:
            yield Job(name_of(workload.folder), partial(check, workload, count), f"-{count}", busy=True)


def find_jobs(settings: Settings) -> list[Job]:
    return [*program_jobs(settings), *case_jobs(settings), *workload_jobs(settings)]
