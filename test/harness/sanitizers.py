"""Has the sanitizers report into files, so that a finding fails the run even where no test looks."""

import os
from pathlib import Path

from .suites import Result

OPTIONS = {
    "ASAN_OPTIONS": "allocator_may_return_null=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "TSAN_OPTIONS": "halt_on_error=1:second_deadlock_stack=1:atexit_sleep_ms=0",
}


def direct_reports(folder: Path) -> None:
    """Options that are already in the environment win."""
    for variable, options in OPTIONS.items():
        os.environ[variable] = f"{options}:log_path={folder}/report:{os.environ.get(variable, '')}"


def collect_reports(folder: Path) -> list[Result]:
    """One failure for each summary, since one fault tends to show in many processes."""
    reports: dict[str, str] = {}
    for path in sorted(folder.iterdir()):
        text = path.read_text(errors="replace")
        if "SUMMARY" in text or "runtime error" in text:
            reports.setdefault(text.rpartition("SUMMARY")[2].partition("\n")[0], text)
    return [Result("sanitizer", text[:8000]) for text in reports.values()]
