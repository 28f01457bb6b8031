"""Every hook and callback destructs, recompiles, fails and recurses at random, and the server survives."""

import os
import unittest
from pathlib import Path

import capped

FOLDER = Path(__file__).resolve().parent / "mischief"
PLACES = {"/lib/auto.c": "auto.c", "/sys/driver.c": "driver.c", "/dice.c": "dice.c", "/mischief.h": "mischief.h"}
ROUNDS = 300


class MischiefTest(unittest.TestCase):
    def test_the_server_survives(self):
        files = {place: (FOLDER / name).read_text() for place, name in PLACES.items()}
        for seed in range(int(os.environ.get("MISCHIEF_SEEDS", 3))):
            with self.subTest(seed=seed):
                trial = {"/trial.h": f"#define SEED {seed}\n#define ROUNDS {ROUNDS}\n", "/empty.h": "\n"}
                outcome = capped.run(files | trial, f"objects = {40 if seed % 4 == 3 else 4000};", 1 + seed % 2)
                self.assertEqual(outcome.said, [f"{ROUNDS} rounds"])
