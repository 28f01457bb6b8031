"""What the fuzz targets need besides their C still works: each has samples, and their world boots."""

import os
import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FUZZ = Path(__file__).resolve().parents[1] / "fuzz"
sys.path.append(str(FUZZ))
RUNNER = runpy.run_path(str(FUZZ / "run"))


class FuzzWorldTest(unittest.TestCase):
    def test_each_target_has_samples(self):
        targets = [path.name.removesuffix("_fuzz.c") for path in FUZZ.glob("*_fuzz.c")]
        self.assertCountEqual(targets, RUNNER["SAMPLES"])
        for target in targets:
            self.assertGreater(len(set(RUNNER["SAMPLES"][target]())), 10, target)

    def test_the_world_boots(self):
        with tempfile.TemporaryDirectory(prefix="hydra-fuzz-") as folder:
            RUNNER["lay_out"]("sscanf", Path(folder))
            result = subprocess.run([os.environ["HYDRA"], f"{folder}/state/world/fuzz.conf"], capture_output=True,
                                    text=True, timeout=60)
        self.assertEqual((result.returncode, result.stdout), (0, ""), result.stderr)
