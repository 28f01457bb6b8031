"""The load benchmarks and the soak, small and short: every reply must be right, and no time is judged."""

import os
import subprocess
import sys
import unittest

from world import CHECKOUT


class Load(unittest.TestCase):
    def run_tool(self, path, arguments):
        result = subprocess.run([sys.executable, CHECKOUT / path, os.environ["HYDRA"], "-t", "2", *arguments.split()],
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_connections(self):
        self.assertRegex(self.run_tool("bench/connections", "-n 200 --repeat 2"), "connections +200,")

    def test_players(self):
        self.assertRegex(self.run_tool("bench/players", "--players 20 --seconds 1 --crowded"), "commands +[1-9]")

    def test_soak(self):
        report = self.run_tool("test/soak", "--players 20 --builders 2 --duration 2 --snapshots 2 --hotboots 2")
        for result in ("2 hotboots", "2 snapshots", "errors +0", "lost connections +0"):
            self.assertRegex(report, result)
