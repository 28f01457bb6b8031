"""A short batch of the history checker, and evidence that the checker can fail."""

import os
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "test/history"))

import history  # noqa: E402
import workload  # noqa: E402


class Server(unittest.TestCase):
    def test_random_workloads_are_serial(self):
        everything = (*workload.WEIGHTS, *workload.RARITIES)
        for seed, executors, only in ((1, 2, everything), (2, 8, everything), (3, 4, ("add", "drop", "print"))):
            counts = workload.run(Path(os.environ["HYDRA"]), workload.Workload(seed, 1560, executors, only), 200)
            self.assertGreater(counts["tasks"], 1560)


class Checker(unittest.TestCase):
    def test_it_accepts_a_serial_history(self):
        records = ["T 1 A 0;w x 0;s B m;o out p", "T 2 B 0;m m;r x 1;w y 0;o out q", "T 3 A 1;r y 2;f x 1"]
        self.assertEqual(history.check(records, {"out": ["p", "q"]}, []), 3)

    def test_it_finds_each_kind_of_fault(self):
        for kind, *records in (
            ("cycle", "T 1 A 0;r x 0;w y 0", "T 2 B 0;r y 0;w x 0"),
            ("lost", "T 1 A 0;w x 0", "T 2 B 0;w x 0"),
            ("lost", "T 1 A 0;w x 0;r x 0"),
            ("lost", "T 1 A 0;w x 0", "T 2 B 0;f x 0"),
            ("impossible", "T 1 A 0;r x 9"),
            ("lost", "T 1 A 0;s B m"),
            ("doubled", "T 1 A 0;s B m", "T 2 B 0;m m", "T 3 B 2;m m"),
            ("doubled", "T 1 A 0;s B m", "T 2 B 0;m m", "T 3 A 1;c m 1"),
            ("order", "T 1 A 0;s B m;s B n", "T 2 B 0;m n", "T 3 B 2;m m"),
            ("order", "T 1 A 0;t B m;t B n", "T 2 B 0;m n", "T 3 B 2;m m"),
            ("cycle", "T 1 A 0;s B m", "T 2 A 1;s B n", "T 3 B 0;m n", "T 4 B 3;m m"),
            ("cycle", "T 1 A 0;s B m", "T 2 A 1;l B 0", "T 3 B 0;m m"),
            ("cycle", "T 1 A 0;s B m", "T 2 A 1;c m 0;w x 0", "T 3 B 0;m m;r x 2"),
            ("cycle", "T 1 A 0;b M", "T 2 A 1;d M", "T 3 A 2;e M 1"),
            ("doubled", "T 1 A 0;b M", "T 2 A 1;d M", "T 3 B 0;d M"),
            ("lost", "T 1 A 0;a S 0;a S 1", "T 2 S 0;u 1"),
            ("doubled", "T 1 A 0;a S 0", "T 2 S 0;u 1", "T 3 S 2;u 1"),
            ("cycle", "T 1 A 0;a S 0", "T 2 B 0;r S 0;a S 1", "T 3 S 0;u 1", "T 4 S 3;u 2"),
            ("lost", "T 1 A 0;o out p"),
        ):
            with self.subTest(records=records), self.assertRaisesRegex(history.Fault, f"^{kind}"):
                history.check(records, {}, [])

    def test_it_finds_faults_in_output_and_input(self):
        records = ["T 1 A 0;i 0;o out p", "T 2 A 1;i 1;o out q"]
        for kind, lines, count in (("cycle", "qp", 2), ("doubled", "pqq", 2), ("order", "pq", 3)):
            with self.subTest(lines=lines), self.assertRaisesRegex(history.Fault, f"^{kind}"):
                history.check(records, {"out": list(lines)}, [count])
