"""A scratch copy of a mudlib, the server that runs it, and connections to that."""

from __future__ import annotations

import contextlib
import http.client
import re
import shutil
import signal
import socket
import subprocess
import textwrap
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

LOOPBACK = "127.0.0.1"
PASSWORD = "lantern7"
RUN_SECONDS = 46.0  # for a whole scenario
WAIT_SECONDS = 12.0  # for one reply
POLL_SECONDS = 0.02
TELNET_COMMAND = re.compile(rb"\xff(?:\xfa.*?\xff\xf0|[\xfb-\xfe].|[\xf0-\xf9])", re.S)
ANSI_SEQUENCE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Failure(Exception):
    """A step did not go as it does on DGD."""


def check(got: object, wanted: object) -> None:
    if got != wanted:
        raise Failure(f"wanted {wanted!r}, got {got!r}")


def find(pattern: str, text: str) -> re.Match[str]:
    match = re.search(pattern, text, re.S)
    if not match:
        raise Failure(f"wanted /{pattern}/ in {text[-400:]!r}")
    return match


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        ports = [listener.getsockname()[1] for listener in held]
    return ports


def lpc_array(items: Sequence[str]) -> str:
    return "({ " + ", ".join(f'"{item}"' for item in items) + " })"


class World:
    """A scratch copy of a mudlib, the server that runs it, and the tally of steps."""

    def __init__(self, command: list[str], checkout: Path, root: Path, slowness: float) -> None:
        self.command = command
        self.checkout = checkout
        self.root = root
        self.config = root / "try.dgd"
        self.log_file = root / "try.log"
        self.snapshot = root / "state" / "snapshot"
        self.older_snapshot = root / "state" / "snapshot.old"
        self.base = root
        self.telnet_ports: list[int] = []
        self.binary_ports: list[int] = []
        self.process: subprocess.Popen[bytes] | None = None
        self.deadline = time.monotonic() + RUN_SECONDS * slowness
        self.slowness = slowness
        self.passed = self.failed = 0
        shutil.copytree(checkout, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        self.snapshot.parent.mkdir(exist_ok=True)

    def configure(self, source: str, base: str, telnet: Sequence[int], binary: Sequence[int]) -> None:
        """Derive a config from the mudlib's own; only paths and ports differ."""
        self.base = self.root / base
        self.telnet_ports, self.binary_ports = list(telnet), list(binary)
        hotboot = [*self.command, str(self.config), str(self.snapshot), str(self.older_snapshot)]
        settings = {
            "directory": f'"{self.base}"',
            "telnet_port": "([ " + ", ".join(f'"{LOOPBACK}" : {port}' for port in telnet) + " ])",
            "binary_port": "([ " + ", ".join(f'"{LOOPBACK}" : {port}' for port in binary) + " ])",
            "ed_tmpfile": f'"{self.snapshot.parent / "ed"}"',
            "swap_file": f'"{self.snapshot.parent / "swap"}"',
            "dump_file": f'"{self.snapshot}"',
            "hotboot": lpc_array(hotboot),
        }
        text = (self.root / source).read_text("latin-1")
        for key, value in settings.items():
            text = re.sub(rf"(?m)^{key}\s*=[^;]*;", "", text) + f"{key} = {value};\n"
        if "datagram_port" in text:
            raise Failure(f"{source} opens a datagram port, which would not be on loopback")
        self.config.write_text(text, "latin-1")

    def edit(self, path: str, old: str, new: str) -> None:
        """Change one place in a file of the copy; any other count means an untried commit."""
        file = self.root / path
        text = file.read_text("latin-1")
        if text.count(old) != 1:
            raise Failure(f"{path} does not hold {old!r} exactly once")
        file.write_text(text.replace(old, new), "latin-1")

    def install(self, path: str, source: str) -> None:
        """Put a source file into the running world's file tree."""
        file = self.base / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(source).lstrip("\n"))

    @contextlib.contextmanager
    def step(self, name: str) -> Iterator[None]:
        try:
            yield
        except (Failure, OSError, ValueError, http.client.HTTPException) as error:
            self.failed += 1
            print(f"FAIL {name}: {error}", flush=True)
        else:
            self.passed += 1
            print(f"ok   {name}", flush=True)

    def patience(self, seconds: float = WAIT_SECONDS) -> float:
        """How long the next wait may last."""
        return max(0.001, min(seconds * self.slowness, self.deadline - time.monotonic()))

    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def log(self) -> str:
        return self.log_file.read_text("latin-1")

    def await_log(self, pattern: str, start: int = 0) -> None:
        end = time.monotonic() + self.patience()
        while self.running() and time.monotonic() < end:
            if re.search(pattern, self.log()[start:], re.S):
                return
            time.sleep(POLL_SECONDS)
        find(pattern, self.log()[start:])

    def boot(self, ready: str, *snapshots: Path) -> None:
        self.stop()
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(
                [*self.command, str(self.config), *map(str, snapshots)],
                cwd=self.root, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        self.await_log(ready)

    def await_exit(self, terminate: bool = False) -> None:
        if not self.process:
            raise Failure("the server was never started")
        if terminate:
            self.process.send_signal(signal.SIGTERM)
        try:
            check(self.process.wait(self.patience()), 0)
        except subprocess.TimeoutExpired:
            raise Failure("the server did not exit") from None

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


class Terminal:
    """One connection, read as text without telnet commands, colours or carriage returns."""

    def __init__(self, world: World, port: int) -> None:
        self.world = world
        self.port = port
        self.socket: socket.socket | None = None
        self.received = b""
        self.consumed = 0

    def connect(self) -> None:
        self.close()
        self.received, self.consumed = b"", 0
        end = time.monotonic() + self.world.patience()
        while not self.socket:
            try:
                self.socket = socket.create_connection((LOOPBACK, self.port), self.world.patience())
            except ConnectionRefusedError:
                if not self.world.running() or time.monotonic() > end:
                    raise
                time.sleep(POLL_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def close(self) -> None:
        if self.socket:
            self.socket.close()
            self.socket = None

    def connected(self) -> socket.socket:
        if not self.socket:
            raise Failure("not connected")
        return self.socket

    def send(self, line: str) -> None:
        self.connected().sendall(line.encode("latin-1") + b"\r\n")

    def expect(self, pattern: str) -> str:
        """Read through the next match and return all that was read."""
        end = time.monotonic() + self.world.patience()
        while True:
            text = TELNET_COMMAND.sub(b"", self.received).decode("latin-1")
            text = ANSI_SEQUENCE.sub("", text).replace("\r", "")[self.consumed:]
            if match := re.search(pattern, text, re.S):
                self.consumed += match.end()
                return text[:match.end()]
            self.connected().settimeout(max(0.001, end - time.monotonic()))
            try:
                data = self.connected().recv(65536)
            except TimeoutError:
                data = b""
            if not data:
                raise Failure(f"wanted /{pattern}/, got {text[-400:]!r}")
            self.received += data

    def ask(self, line: str, pattern: str) -> str:
        self.send(line)
        return self.expect(pattern)

    def quit(self) -> None:
        self.send("quit")
        self.connected().settimeout(self.world.patience())
        while self.connected().recv(65536):
            pass

    def value(self, code: str) -> str:
        """What the mudlib's evaluator prints for this code."""
        raise NotImplementedError

    def gives(self, code: str, wanted: str) -> None:
        check(self.value(code), wanted)

    def comes_to(self, code: str, wanted: str, seconds: float = WAIT_SECONDS) -> None:
        """Evaluate again until callouts have brought about the wanted value."""
        end = time.monotonic() + self.world.patience(seconds)
        while (got := self.value(code)) != wanted and time.monotonic() < end:
            time.sleep(POLL_SECONDS * 2)
        check(got, wanted)
