"""Runs the seeded batch of generated programs whose output on DGD is recorded."""

import os
import subprocess
import unittest
from pathlib import Path

RUN = Path(__file__).resolve().parents[1] / "differential/run"


class DifferentialTest(unittest.TestCase):
    def test_recorded_batch(self):
        ran = subprocess.run([RUN, "check", os.environ["HYDRA"]], capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
