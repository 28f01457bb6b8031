"""A server on the world in network_world/, on loopback, and the base class of its tests."""

import os
import re
import resource
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

LOOPBACK = "127.0.0.1"
PATIENCE = 60.0  # seconds; long enough for a sanitizer build on a busy machine
GREETING = b"\xff\xfc\x01\xff\xfd\x22hello\r\n"


def has_ipv6() -> bool:
    try:
        with socket.socket(socket.AF_INET6) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("it never came about")
        time.sleep(0.005)


class Peer:
    """A client's socket, read by the line or by the byte."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(PATIENCE)
        self.socket = connection
        self.reader = connection.makefile("rb")

    def line(self) -> str:
        return self.reader.readline().decode("latin-1").removesuffix("\r\n")

    def do(self, command: str) -> None:
        self.socket.sendall(f"/{command}\r\n".encode())

    def ask(self, command: str) -> str:
        self.do(command)
        return self.line()

    def close(self) -> None:
        self.reader.close()
        self.socket.close()


class NetworkTest(unittest.TestCase):
    """Each test has a server of its own, which must stop cleanly afterwards."""

    options: tuple[str, ...] = ()  # for the command line

    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="hydra-network-"))
        self.addCleanup(shutil.rmtree, self.root)
        shutil.copytree(Path(__file__).parent / "network_world", self.root / "world")
        (self.root / "world/include").mkdir()
        for empty in ("auto.c", "include/std.h"):
            (self.root / "world" / empty).write_text("\n")
        self.telnet_port, self.binary_port = self.reserve_port(), self.reserve_port()

    def reserve_port(self) -> int:
        """A port that other programs are not given, and that refuses connections until it is used."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((LOOPBACK, 0))
        return int(holder.getsockname()[1])

    def launch(self, prepare: Callable[[], None] | None = None, **settings: object) -> None:
        """`prepare` runs in the server's process, before the program."""
        config = {
            "directory": '"world"', "auto_object": '"/auto"', "driver_object": '"/driver"',
            "include_file": '"/include/std.h"', "include_dirs": '({ "/include" })', "create": '"create"',
            "typechecking": 2, "dump_file": '"../snapshot"', "swap_file": '"../swap"', "users": 200,
            "telnet_port": f'([ "{LOOPBACK}": {self.telnet_port} ])',
            "binary_port": f'([ "{LOOPBACK}": {self.binary_port} ])', **settings,
        }
        (self.root / "config").write_text("".join(f"{key} = {value};\n" for key, value in config.items()))
        with open(self.root / "log", "wb") as log:
            self.process = subprocess.Popen(
                [os.environ["HYDRA"], "-2", *self.options, "config"], cwd=self.root,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                preexec_fn=prepare)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)

    def start(self, descriptors: tuple[int, int] | None = None, **settings: object) -> None:
        self.launch((lambda: resource.setrlimit(resource.RLIMIT_NOFILE, descriptors)) if descriptors else None,
                    **settings)
        self.await_log("ready\n")
        self.addCleanup(self.stop)

    def stop(self) -> None:
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE), 0, self.log()[-6000:])

    def log(self) -> str:
        return (self.root / "log").read_text(errors="replace")

    def await_log(self, pattern: str) -> re.Match[str]:
        eventually(lambda: self.process.poll() is not None or re.search(pattern, self.log()))
        match = re.search(pattern, self.log())
        assert match, self.log()[-6000:]
        return match

    def connect(self, port: int, host: str = LOOPBACK) -> Peer:
        peer = Peer(socket.create_connection((host, port), PATIENCE))
        self.addCleanup(peer.close)
        return peer

    def log_in(self, host: str = LOOPBACK) -> Peer:
        peer = self.connect(self.telnet_port, host)
        self.assertEqual(peer.reader.readline(), GREETING)
        return peer

    def datagram_socket(self, host: str = LOOPBACK) -> socket.socket:
        peer = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        self.addCleanup(peer.close)
        peer.settimeout(PATIENCE)
        peer.bind((host, 0))
        return peer

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * resource.getpagesize() / 2**20
