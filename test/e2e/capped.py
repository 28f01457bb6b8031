"""Runs LPC in the conformance cases' world, under a cap on memory and time."""

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1] / "conformance/lib"
SERVER = Path(os.environ["HYDRA"])
SECONDS = 120
# A sanitizer keeps freed blocks and shadow memory.
MEBIBYTES = 1500 if any(name in SERVER.read_bytes() for name in (b"__asan_init", b"__tsan_init")) else 300


@dataclass(frozen=True)
class Outcome:
    said: list[str]
    log: str
    peak: int  # MiB


def resident(process: int) -> int:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def run(files: dict[str, str], config: str = "", executors: int = 2) -> Outcome:
    """Fails unless the server ends by itself, within the caps and with status 0."""
    with tempfile.TemporaryDirectory(prefix="hydra-capped-") as name:
        root = Path(name)
        shutil.copytree(LIBRARY, root / "src")
        if "/sys/driver.c" in files:
            (root / "src/sys/driver.c").rename(root / "src/sys/base.c")
        for path, text in files.items():
            (root / "src" / path.lstrip("/")).write_text(text)
        (root / "world.conf").write_text(
            'directory = "src"; auto_object = "/lib/auto"; driver_object = "/sys/driver";' + config)
        with (root / "log").open("wb") as log:
            server = subprocess.Popen([SERVER, f"-{executors}", root / "world.conf"], stdout=log, stderr=log)
        deadline, peak = time.monotonic() + SECONDS, 0
        while server.poll() is None and peak <= MEBIBYTES and time.monotonic() < deadline:
            peak = max(peak, resident(server.pid))
            time.sleep(0.005)
        status = server.poll()
        server.kill()
        server.wait()
        text = (root / "log").read_text("latin-1")
    if status != 0:
        ending = f"exit status {status}" if status else "out of memory" if peak > MEBIBYTES else "out of time"
        raise AssertionError(f"{ending}, at {peak} MiB\n{text[-3500:]}")
    return Outcome([line[2:] for line in text.splitlines() if line.startswith("@ ")], text, peak)
