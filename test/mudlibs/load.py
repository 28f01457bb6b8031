"""A hundred programmers of the cloud server, each running commands on objects of their own."""

import os
import re
import selectors
import signal
import time
from collections.abc import Generator
from pathlib import Path

from kernel import Wiztool
from world import Failure, World, find, free_ports

USERS = 100
ROUNDS = 50
MOST_DISTURBED = 0.02  # the share of tasks that may be retried or run alone
REPORT_TOTALS = r"\n +all +(\d+) +(\d+) +(\d+) +(\d+)\n"

LAMP = """
    int oil;
    mapping parts;

    static void create() { oil = 40; parts = ([ "wick" : 1, "glass" : 1 ]); call_out("burn", 0, 3); }
    static void burn(int amount) { oil -= amount; }
"""
NOTE = """
    string text;

    static void create() { text = "Trim the wick."; }
"""

Session = Generator[str, str, None]  # yields commands, and is sent their replies


def session(name: str) -> Session:
    """None of these commands compiles: `code` would, and a compilation always runs alone."""
    for _ in range(ROUNDS):
        lamp = find(rf"(\$\d+) = </usr/{name}/obj/lamp#\d+>", (yield "clone obj/lamp"))[1]
        find(rf"Creator: +{name}", (yield f"status {lamp}"))
        find(rf"= </usr/{name}/data/note#-1>", (yield "new data/note"))
        find(r"lamp\.c", (yield "ls obj"))
        find(r"^> $", (yield f"destruct {lamp}"))


def cpu_seconds(world: World) -> float:
    """Of all the server's threads, in user and kernel mode."""
    assert world.process
    threads = Path(f"/proc/{world.process.pid}/task")
    return sum(int((threads / thread / "schedstat").read_text().split()[0]) for thread in os.listdir(threads)) / 1e9


def task_counts(world: World) -> list[int]:
    """Commits, retries, irrevocable and solo tasks so far, from the conflict report."""
    assert world.process
    start = len(world.log())
    world.process.send_signal(signal.SIGUSR1)
    world.await_log(REPORT_TOTALS, start)
    return [int(count) for count in find(REPORT_TOTALS, world.log()[start:]).groups()]


def run_sessions(world: World, users: dict[str, Wiztool]) -> int:
    """Every user has one command under way at all times. Returns the number of commands."""
    commands = 0
    with selectors.DefaultSelector() as selector:
        for name, user in users.items():
            script = session(name)
            user.send(next(script))
            selector.register(user.connected(), selectors.EVENT_READ, (user, script, bytearray()))
        while selector.get_map():
            if not (ready := selector.select(world.patience())):
                raise Failure("no user gets a reply")
            for key, _ in ready:
                user, script, reply = key.data
                if not (data := user.connected().recv(65536)):
                    raise Failure("a connection was closed")
                reply += data
                if reply.endswith(b"> "):
                    commands += 1
                    try:
                        user.send(script.send(reply.decode("latin-1")))
                    except StopIteration:
                        selector.unregister(key.fileobj)
                    reply.clear()
    return commands


def cloud_load(world: World) -> None:
    telnet, binary = free_ports(2)
    world.configure("cloud.dgd", "src", [telnet], [binary])
    users = {"user" + chr(97 + i // 26) + chr(97 + i % 26): Wiztool(world, telnet) for i in range(USERS)}

    with world.step("cold boot"):
        start = time.monotonic()
        world.boot("Initialization complete")
        print(f"     {time.monotonic() - start:.3f} s, {cpu_seconds(world):.3f} s of CPU")
    with world.step(f"{USERS} programmers log in and compile their objects"):
        admin = Wiztool(world, telnet)
        admin.register("admin")
        for name in users:
            admin.run(f"grant {name} access")
            world.install(f"/usr/{name}/obj/lamp.c", LAMP)
            world.install(f"/usr/{name}/data/note.c", NOTE)
        admin.quit()
        for name, user in users.items():
            user.register(name)
        for user in users.values():
            find(r"note>", user.ask("compile obj/lamp.c data/note.c", r"\n> "))
    time.sleep(1)  # while its uptime is 0, the mudlib rewrites one daemon's limits after every command
    has_report = bool(re.search(r"DGD \S+\+hydra", world.log()))
    before = task_counts(world) if has_report else []
    with world.step("they all run commands at once"):
        start, cpu = time.monotonic(), cpu_seconds(world)
        commands = run_sessions(world, users)
        print(f"     {commands} commands in {time.monotonic() - start:.2f} s, "
              f"{(cpu_seconds(world) - cpu) / commands * 1e6:.1f} microseconds of the server's CPU each")
    if has_report:
        with world.step(f"under {MOST_DISTURBED:.0%} of the tasks are retried or run alone"):
            tasks, retries, irrevocable, solo = (now - then for now, then in zip(task_counts(world), before))
            print(f"     {tasks} tasks, {retries} retries, {irrevocable} irrevocable, {solo} solo")
            if retries + irrevocable + solo >= MOST_DISTURBED * tasks:
                raise Failure(f"{(retries + irrevocable + solo) / tasks:.1%} are")
