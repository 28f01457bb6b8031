"""Plays docs/tutorial.md: types what it shows after each prompt, and expects the rest exactly."""

import re
import unittest

from world import CHECKOUT, CONFIG, Client, World

TUTORIAL = (CHECKOUT / "docs/tutorial.md").read_text()
PROMPT = re.compile(r"[>:*] |Name: |Choose a password: |Repeat the password: ")


def transcript():
    """The lines of the session. A block of code is pasted at the editor's prompt."""
    for language, block in re.findall(r"^```(text|c)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL):
        for line in block.splitlines():
            yield "* " + line if language == "c" else line


def comparable(text):
    return re.sub(r"#\d+", "#n", text).strip("\n")


class Tutorial(unittest.TestCase):
    def test_it_connects_to_the_port_of_the_example(self):
        address, port = re.search(r"^telnet (\S+) (\d+)$", TUTORIAL, re.MULTILINE).groups()
        self.assertIn(f'([ "{address}" : {port} ])', (CHECKOUT / CONFIG).read_text())

    def test_the_session_goes_as_shown(self):
        world = World(WANDER_DELAY=3600.0)
        self.addCleanup(world.close)
        client = Client(world.start().port)
        self.addCleanup(client.close)
        expected, typed = "", []
        for line in transcript():
            if prompt := PROMPT.match(line):
                shown = client.read("^" + re.escape(prompt[0]))
                self.assertEqual(comparable(shown), comparable(expected), f"after {typed[-1:]}")
                typed.append(line[prompt.end():])
                client.send(typed[-1])
                expected = ""
            else:
                expected += line + "\n"
        self.assertEqual(comparable(client.rest()), comparable(expected))
        self.assertIn("update bell", typed)
