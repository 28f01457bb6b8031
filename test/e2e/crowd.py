"""Simulated players for the shipped world, many to a process. bench/players and test/soak use them."""

import asyncio
import random
import re
import resource
import time
from dataclasses import dataclass, field
from typing import cast

from world import LOOPBACK, PASSWORD, PATIENCE, World

MOOR_SIDE = 16
DIRECTIONS = {"north", "east", "south", "west", "up", "down"}
REMARKS = ("Fine weather for a walk.", "Has anyone seen the cat?", "Grüße aus dem Moor!", "Which way is the inn?")
LOGINS_AT_ONCE = 4
CHEAP_HASH = "$y$j75$crowdcrowdcrowd0$a1s2aeJR5c.Ig09oOs3eaDuaGwxtweK6DwnSPwySbsC"  # of PASSWORD, at the lowest cost


@dataclass
class Tally:
    replies: list[float] = field(default_factory=list)  # seconds from a command to its prompt
    faults: list[str] = field(default_factory=list)  # wrong or missing replies
    lost: int = 0  # connections
    lines: int = 0  # received, by all players

    def percentile(self, share: float) -> float:
        """In milliseconds."""
        return 1000 * sorted(self.replies)[min(int(share * len(self.replies)), len(self.replies) - 1)]


class Fault(Exception):
    """A player cannot go on."""


def provide_account(world: World, name: str, rank: int = 0) -> None:
    """To register would take two costly hashes for each of the crowd."""
    world.write(f"/data/accounts/{name}.account", f'hash "{CHEAP_HASH}"\nrank {rank}\n')


class Player(asyncio.Protocol):
    def __init__(self, name: str, tally: Tally) -> None:
        self.name, self.tally = name, tally
        self.random = random.Random(name)
        self.room = ""
        self.exits: list[str] = []
        self.leaving = False
        self.await_text(b"Name: ")

    def await_text(self, marker: bytes) -> None:
        self.marker, self.received = marker, b""
        self.reply: asyncio.Future[float] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.tally.lines += data.count(b"\n")
        if not self.reply.done():
            self.received += data
            if self.marker in self.received:
                self.reply.set_result(time.perf_counter())

    def connection_lost(self, error: Exception | None) -> None:
        if not self.leaving:
            self.tally.lost += 1
            if not self.reply.done():
                self.reply.set_exception(Fault(f"{self.name} lost the connection"))

    def leave(self) -> None:
        self.leaving = True
        self.transport.abort()

    async def do(self, line: str, expected: str = "", marker: bytes = b"\n> ") -> str:
        """Types a line and returns what came up to `marker`, which must hold `expected`."""
        if self.transport.is_closing():
            raise Fault(f"{self.name} lost the connection")
        self.await_text(marker)
        start = time.perf_counter()
        self.transport.write(line.encode() + b"\r\n")
        try:
            self.tally.replies.append(await asyncio.wait_for(self.reply, PATIENCE) - start)
        except asyncio.TimeoutError:
            raise Fault(f"{self.name} got no reply to {line!r}") from None
        text = self.received.decode(errors="replace")
        if expected not in text:
            raise Fault(f"{self.name} typed {line!r} and got {text[-500:]!r}")
        return text

    async def move_or_look(self, line: str) -> None:
        self.room = await self.do(line, "Exits: ")
        self.exits = sorted(DIRECTIONS.intersection(re.findall(r"\w+", self.room.split("Exits: ")[1].split(".")[0])))

    async def log_in(self, port: int) -> None:
        await asyncio.get_running_loop().create_connection(lambda: self, LOOPBACK, port)
        await asyncio.wait_for(self.reply, PATIENCE)
        await self.do(self.name, marker=b"Password: ")
        await self.do(PASSWORD, "Exits: ")

    async def join(self, world: World, spread: bool, rank: int = 0) -> None:
        """Gets an account, logs in and, with `spread`, walks to a room of the moor."""
        provide_account(world, self.name, rank)
        await self.log_in(world.port)
        east, south = self.random.randrange(MOOR_SIDE), self.random.randrange(MOOR_SIDE)
        for step in ["south"] * (2 + south) + ["east"] * east if spread else ["look"]:
            await self.move_or_look(step)

    async def play(self, seconds: float, spread: bool) -> None:
        """One command a second: 45% steps, 45% speech, 10% looks. Without `spread`, in the village."""
        start = time.perf_counter()
        due = start + self.random.random()
        while due < start + seconds and time.perf_counter() < start + seconds:
            await asyncio.sleep(due - time.perf_counter())
            due += 1
            choice = self.random.random()
            if choice < 0.45:
                stay = not spread and "The south gate" in self.room
                await self.move_or_look("north" if stay else self.random.choice(self.exits))
            elif choice < 0.9:
                remark = self.random.choice(REMARKS)
                await self.do("say " + remark, "You say: " + remark)
            else:
                await self.move_or_look("look")


def allow_many_connections() -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


async def gather_crowd(world: World, count: int, tally: Tally, spread: bool = True) -> list[Player]:
    """Brings the players in, and leaves that out of the tally."""
    players = [Player(f"player{number}", tally) for number in range(count)]

    async def usher(first: int) -> None:
        for player in players[first::LOGINS_AT_ONCE]:
            await player.join(world, spread)

    await asyncio.gather(*map(usher, range(LOGINS_AT_ONCE)))
    tally.replies.clear()
    tally.lines = 0
    return players


def note_faults(tally: Tally, outcomes: list[BaseException | None]) -> None:
    tally.faults += [str(outcome) or repr(outcome) for outcome in outcomes if outcome]
