"""The shipped world through real clients, each on a terminal of its own."""

import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import termios
import time
import unittest

from world import LOOPBACK, PASSWORD, PATIENCE, World

TINTIN = shutil.which("tt++") or shutil.which("tt++", path="/usr/games")


class Terminal:
    def __init__(self, command, home):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 120, 0, 0))
        self.process = subprocess.Popen(command, stdin=self.slave, stdout=self.slave, stderr=self.slave, cwd=home,
                                        env={**os.environ, "TERM": "xterm", "HOME": str(home), "LANG": "C.UTF-8"},
                                        start_new_session=True)
        self.screen = b""
        self.position = 0

    def expect(self, text):
        while (found := self.screen.find(text.encode(), self.position)) < 0:
            if not select.select([self.master], [], [], PATIENCE)[0]:
                raise AssertionError(f"no {text!r} in {self.screen[-2000:]!r}")
            self.screen += os.read(self.master, 65536)
        self.position = found + len(text.encode())

    def type(self, line):
        os.write(self.master, line.encode() + b"\r")

    def await_echo(self, on):
        """A client may show the prompt a moment before it sets the terminal's mode."""
        deadline = time.monotonic() + PATIENCE
        while bool(termios.tcgetattr(self.slave)[3] & termios.ECHO) != on:
            if time.monotonic() > deadline:
                raise AssertionError(f"the terminal's echo did not become {on}")
            time.sleep(0.005)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)


class Clients(unittest.TestCase):
    def setUp(self):
        self.world = World()
        self.addCleanup(self.world.close)
        self.ann = self.world.start().register("ann")

    def register_through(self, *command):
        terminal = Terminal(command, self.world.root)
        self.addCleanup(terminal.close)
        terminal.expect("Name: ")
        terminal.type("bob")
        for prompt in ("Choose a password: ", "Repeat the password: "):
            terminal.expect(prompt)
            terminal.await_echo(False)
            terminal.type(PASSWORD)
        terminal.expect("The village square")
        terminal.expect("> ")
        return terminal

    def talk_and_quit(self, terminal):
        terminal.type("say Grüße, 世界")
        terminal.expect("say Grüße, 世界")  # the echo is back
        terminal.expect("You say: Grüße, 世界")
        self.ann.hears("Bob says: Grüße, 世界\n")
        self.ann.do("tell bob ça va? \x1b[5m")
        terminal.expect("Ann tells you: ça va? \ufffd[5m")
        terminal.type("quit")
        terminal.expect("Farewell.")
        self.assertNotIn(PASSWORD.encode(), terminal.screen)

    def test_the_stock_telnet_client(self):
        terminal = self.register_through("telnet", LOOPBACK, str(self.world.port))
        terminal.await_echo(True)
        self.talk_and_quit(terminal)
        terminal.expect("Connection closed")

    @unittest.skipUnless(TINTIN, "TinTin++ (Debian's tintin++) is not installed")
    def test_tintin(self):
        session = f"#config charset UTF-8; #session world {LOOPBACK} {self.world.port}"
        self.talk_and_quit(self.register_through(TINTIN, "-G", "-e", session))
