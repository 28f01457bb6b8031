"""A scratch copy of the shipped world with a server on it, and a telnet client to play it."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CONFIG = "hydra.conf.example"
LOOPBACK = "127.0.0.1"
PASSWORD = "open sesame"
PATIENCE = float(os.environ.get("HYDRA_PATIENCE", 60))  # seconds; long enough for a sanitizer build on a busy machine

TELNET_COMMAND = re.compile(rb"\xff[\xfb-\xfe].", re.DOTALL)
WILL_ECHO, WONT_ECHO = b"\xff\xfb\x01", b"\xff\xfc\x01"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def edit(path: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
    if count != 1:
        raise AssertionError(f"{path} has {count} matches for {pattern}")
    path.write_text(text)


class Client:
    """One connection. `raw` keeps every byte received; the reading methods give text."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection((LOOPBACK, port), timeout=PATIENCE)
        self.raw = b""
        self.position = 0

    def text(self) -> str:
        return TELNET_COMMAND.sub(b"", self.raw).replace(b"\r", b"").decode(errors="surrogateescape")

    def send(self, line: str | bytes) -> None:
        self.socket.sendall((line.encode() if isinstance(line, str) else line) + b"\r\n")

    def receive(self) -> bool:
        try:
            data = self.socket.recv(65536)
        except ConnectionResetError:
            return False
        except TimeoutError:
            raise AssertionError(f"nothing came after {self.text()[-2000:]!r}") from None
        self.raw += data
        return bool(data)

    def read(self, pattern: str) -> str:
        """Reads through the next match of a regular expression, and returns what came before it."""
        while not (match := re.search(pattern, unread := self.text()[self.position:], re.MULTILINE)):
            if not self.receive():
                raise AssertionError(f"closed before {pattern!r}, after {self.text()[-2000:]!r}")
        self.position += match.end()
        return unread[:match.start()]

    def expect(self, text: str) -> str:
        return self.read(re.escape(text))

    def hears(self, text: str) -> None:
        """Waits for text that may have come at any time, even within an earlier reply."""
        while text not in self.text():
            if not self.receive():
                raise AssertionError(f"closed before {text!r}, after {self.text()[-2000:]!r}")

    def do(self, line: str | bytes, prompt: str = "> ") -> str:
        """Types a line and returns the reply, after whatever others have said since the last."""
        self.send(line)
        return self.read("^" + re.escape(prompt)).strip("\n")

    def catch_up(self, name: str) -> None:
        """Reads all that this player has been told so far, which a reply can overtake."""
        mark = f"mark {len(self.raw)}."
        self.do(f"tell {name} {mark}")
        self.hears(f"tells you: {mark}\n")
        self.position = len(self.text())

    def eval(self, code: str) -> str:
        return self.do("eval " + code).split("\n")[-1]

    def rest(self) -> str:
        """Reads until the server closes the connection."""
        while self.receive():
            pass
        return self.text()[self.position:]

    def close(self) -> None:
        self.socket.close()


class World:
    """The checkout's layout in a temporary folder. `settings` replace those of settings.h."""

    def __init__(self, server: str | None = None, executors: int | None = 2, **settings: float) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="hydra-world-"))
        self.mudlib = self.root / "mudlib"
        self.options = [f"-{executors}"] if executors else []
        self.port = free_port()
        self.clients: list[Client] = []
        self.process: subprocess.Popen[bytes] | None = None

        shutil.copytree(CHECKOUT / "mudlib", self.mudlib, ignore=shutil.ignore_patterns("data", "home"))
        shutil.copy(CHECKOUT / CONFIG, self.root)
        for folder in ("state", "build"):
            (self.root / folder).mkdir()
        shutil.copy(CHECKOUT / "state/.gitignore", self.root / "state")
        (self.root / "build/hydra").symlink_to(Path(server or os.environ["HYDRA"]).resolve())
        edit(self.root / CONFIG, r": 4000\b", f": {self.port}")
        edit(self.root / CONFIG, r'"\.\./build/hydra", ', r"\g<0>" + "".join(f'"{word}", ' for word in self.options))
        for name, value in settings.items():
            edit(self.mudlib / "include/settings.h", rf"^(#define {name} +)\S+", rf"\g<1>{value}")

    def log(self) -> str:
        return (self.root / "build/log").read_text(errors="replace")

    def start(self, *arguments: str) -> "World":
        with open(self.root / "build/log", "ab") as log:
            starts = self.log().count("on telnet port")
            self.process = subprocess.Popen(["build/hydra", *self.options, CONFIG, *arguments], cwd=self.root,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while self.log().count("on telnet port") == starts:
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(f"the world did not start:\n{self.log()}")
            time.sleep(0.005)
        return self

    def stop(self, how: signal.Signals | None = signal.SIGTERM) -> int:
        """Returns the server's exit status. With None, only waits for it."""
        assert self.process
        if how:
            self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def close(self) -> None:
        """Fails if the server has died or does not stop cleanly, which is how a sanitizer reports."""
        try:
            for client in self.clients:
                client.close()
            if self.process and self.stop() != 0:
                raise AssertionError(f"exit status {self.process.returncode}:\n{self.log()[-6000:]}")
        finally:
            shutil.rmtree(self.root)

    def errors(self) -> list[str]:
        """The LPC errors that nothing caught."""
        return re.findall(r"^.{15} Error: .*(?:\n    .*)*", self.log(), re.MULTILINE)

    def resident_mib(self) -> float:
        assert self.process
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        assert self.process
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def write(self, path: str, content: str | bytes) -> None:
        target = self.mudlib / path.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)

    def connect(self) -> Client:
        self.clients.append(Client(self.port))
        self.clients[-1].expect("Name: ")
        return self.clients[-1]

    def register(self, name: str, password: str = PASSWORD) -> Client:
        client = self.connect()
        client.do(name, "Choose a password: ")
        client.do(password, "Repeat the password: ")
        client.do(password)
        return client

    def login(self, name: str, password: str = PASSWORD) -> Client:
        client = self.connect()
        client.do(name, "Password: ")
        client.do(password)
        return client
