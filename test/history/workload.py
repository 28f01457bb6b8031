"""Makes a seed's variant of the world in world/, runs it, and checks its history."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import history
from history import Fault

LOOPBACK = "127.0.0.1"
CLIENTS = 2
COLUMNS = ("commits", "retries", "irrevocable", "solo")

# How often each operation of world/operations/ is chosen, when it is in use at all.
WEIGHTS = {
    "read": 600, "write": 400, "share": 150, "keep": 50, "renew": 40, "keys": 40, "touch": 20, "linger": 8,
    "survey": 300, "mingle": 60, "send": 300, "delay": 50, "cancel": 60, "list": 40, "add": 200, "drop": 60,
    "clone": 50, "destruct": 30, "exists": 120, "recall": 100, "version": 60, "compile": 1,
    "read_file": 20, "write_file": 8, "print": 40, "tell": 30, "atomic": 100,
}
# These go through the whole world, so their number must not grow with the run.
RARITIES = ("swap", "snapshot")
# A crash does not take back what these have done.
OUTSIDE = ("read_file", "write_file", "print", "tell")


@dataclass(frozen=True)
class Workload:
    seed: int
    steps: int  # of all actors together
    executors: int
    only: tuple[str, ...] = ()  # operations, in place of the seed's choice
    crashes: int = 0  # times that the server is killed, and resumes from its checkpoint

    @property
    def clients(self) -> int:
        return 0 if self.crashes else CLIENTS

    def weights(self, chance: random.Random) -> dict[str, int]:
        """Operations hide each other's races, so most seeds leave many out and stress a few."""
        if self.only:
            return {name: WEIGHTS.get(name, 1) for name in self.only}
        share = chance.choice([0.3, 0.6, 1])
        weights = {name: weight * chance.choice([1, 1, 4]) for name, weight in WEIGHTS.items()
                   if chance.random() < share or name == "write"}
        scale = max(1, self.steps // sum(weights.values()))
        return {name: weight * scale for name, weight in weights.items()} | {
            name: 1 for name in RARITIES if chance.random() < share}

    def write(self, folder: Path, port: int) -> None:
        chance = random.Random(self.seed)
        actors = chance.choice([3, 6, 13, 26])
        cases, total = [], 0
        for name, weight in self.weights(chance).items():
            if not (self.crashes and name in OUTSIDE):
                cases.append(f"case {total} .. {total + weight - 1}: op_{name}(); break;")
                total += weight
        settings = {
            "SEED": self.seed % 1000000, "EXECUTORS": self.executors, "CLIENTS": self.clients, "ACTORS": actors,
            "STEPS": max(1, self.steps // actors), "CELLS": chance.choice([1, 3, 8, 40]),
            "MOST_OPERATIONS": chance.choice([2, 3, 6]), "TOTAL_WEIGHT": total, "OPERATIONS": " \\\n".join(cases),
        }
        config = {
            "directory": '"world"', "auto_object": '"/auto"', "driver_object": '"/driver"',
            "telnet_port": f'([ "{LOOPBACK}": {port} ])', "executor_parking": int(chance.random() < 0.25),
            "checkpoint_interval": int(chance.random() < 0.25 or self.crashes != 0),
            "memory_limit": 3 * (chance.random() < (0.5 if self.crashes else 0.1)), "long_task": 0,
        }
        shutil.copytree(Path(__file__).parent / "world", folder / "world")
        (folder / "world/include/settings.h").write_text("".join(f"#define {k} {v}\n" for k, v in settings.items()))
        (folder / "config").write_text("".join(f"{key} = {value};\n" for key, value in config.items()))


class Client(threading.Thread):
    """Sends numbered lines once it is greeted with its name, and keeps what it is told."""

    def __init__(self, port: int, count: int) -> None:
        super().__init__(daemon=True)
        self.socket = socket.create_connection((LOOPBACK, port))
        self.count = count
        self.lines: list[str] = []
        self.start()

    def run(self) -> None:
        with self.socket, self.socket.makefile(encoding="ascii", errors="replace") as reader:
            try:
                self.name = "client" + reader.readline().strip().rpartition("client")[2]
                self.socket.sendall("".join(f"{line}\r\n" for line in [*range(self.count), "end"]).encode())
                self.lines = reader.read().split()
            except OSError:
                return  # the server has died, which is reported


@dataclass
class Outcome:
    output: list[str]
    clients: list[Client]
    status: int
    complaints: str
    was_killed: bool

    @property
    def is_complete(self) -> bool:
        return self.output[-1].startswith("end ")


def serve(server: Path, workload: Workload, folder: Path, port: int, seconds: float) -> Outcome:
    with open(folder / "errors", "w+", errors="replace") as errors, subprocess.Popen(
        [server.resolve(), f"-{workload.executors}", "config"], cwd=folder, stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE, stderr=errors, text=True, env=os.environ | {"HYDRA_YIELD_SEED": str(workload.seed)},
    ) as process:
        assert process.stdout
        killer = threading.Timer(seconds, process.kill)
        killer.start()
        try:
            output = [process.stdout.readline().rstrip()]
            clients = [Client(port, 1 + workload.steps // 50) for _ in range(workload.clients) if output == ["ready"]]
            output += process.stdout.read().splitlines()
            status = process.wait()
        finally:
            killer.cancel()
            process.kill()
        for client in clients:
            client.join()
        errors.seek(0)
        complaints = [line for line in output if line.startswith("error")][:5]
        complaints += errors.read(4000).splitlines()
    return Outcome(output, clients, status, "\n".join(complaints), was_killed=status == -signal.SIGKILL)


def complete(server: Path, workload: Workload, folder: Path, timeout: float) -> Outcome:
    chance = random.Random(workload.seed)
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind((LOOPBACK, 0))
        port = reservation.getsockname()[1]
        workload.write(folder, port)
        for seconds in [*(chance.uniform(0.5, 2.5) for _ in range(workload.crashes)), timeout]:
            outcome = serve(server, workload, folder, port, seconds)
            if outcome.complaints or outcome.is_complete or not outcome.was_killed:
                break
        else:
            raise Fault(f"stuck: the run had not ended after {timeout:g} s")
    if outcome.complaints or not outcome.is_complete or not (outcome.status == 0 or outcome.was_killed):
        kind = "crash" if outcome.status else "error"
        raise Fault(f"{kind}: the server ended with status {outcome.status}\n{outcome.complaints}")
    return outcome


def run(server: Path, workload: Workload, timeout: float) -> Counter[str]:
    """Raises a Fault, or returns the number of tasks that were checked and the server's own counts."""
    with tempfile.TemporaryDirectory(prefix="hydra-history-") as name:
        outcome = complete(server, workload, Path(name), timeout)
        output, clients = outcome.output, outcome.clients
        file = Path(name, "world/lines")
        streams = {client.name: client.lines for client in clients} | {
            "file": file.read_text().split() if file.exists() else [],
            "console": [line.removeprefix("line ") for line in output if line.startswith("line ")]}
    tasks = history.check((line for line in output if line.startswith("T ")), streams, [c.count for c in clients])
    return Counter(dict(zip(COLUMNS, map(int, output[-1].split()[2:]))), tasks=tasks)
