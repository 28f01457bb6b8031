"""Every hook and callback destructs, recompiles, fails and recurses at random, and the server survives."""

import os
import socket
import unittest
from pathlib import Path

import capped

FOLDER = Path(__file__).resolve().parent / "mischief"
PLACES = {"/lib/auto.c": "auto.c", "/sys/driver.c": "driver.c", "/dice.c": "dice.c", "/mischief.h": "mischief.h"}
ROUNDS = 200
CONFIGS = ["", "task_memory = 1;", "objects = 48;", "users = 4; checkpoint_interval = 1; memory_limit = 1;"]


class MischiefTest(unittest.TestCase):
    def test_the_server_survives(self):
        files = {place: (FOLDER / name).read_text() for place, name in PLACES.items()}
        for seed in range(int(os.environ.get("MISCHIEF_SEEDS", len(CONFIGS)))):
            with self.subTest(seed=seed), socket.socket() as holder:
                holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                holder.bind(("127.0.0.1", 0))
                port = holder.getsockname()[1]
                trial = f"#define SEED {seed}\n#define ROUNDS {ROUNDS}\n#define PORT {port}\n"
                config = f'telnet_port = ([ "127.0.0.1": {port} ]);' + CONFIGS[seed % len(CONFIGS)]
                outcome = capped.run(files | {"/trial.h": trial, "/empty.h": "\n"}, config, 1 + seed % 3)
                self.assertEqual(outcome.said, [f"{ROUNDS} rounds"])
