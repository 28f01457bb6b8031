"""Runs one file of unittest tests, and writes a line of JSON for each into $REPORT_FILE."""

import json
import os
import sys
import unittest
from pathlib import Path


class Recorder(unittest.TestResult):
    """Remembers which tests started: those whose class could not be set up did not."""

    def __init__(self) -> None:
        super().__init__()
        self.problems: dict[str, str] = {}

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.problems[test.id()] = ""


def main(source: Path) -> int:
    sys.path[0] = str(source.parent)
    result = Recorder()
    unittest.defaultTestLoader.loadTestsFromName(source.stem).run(result)
    for test, trace in result.errors + result.failures:
        name = getattr(test, "test_case", test).id()  # a subtest counts as its test
        result.problems[name] = result.problems.get(name, "") + f"{test}\n{trace}"
    for test in result.unexpectedSuccesses:
        result.problems[test.id()] = "passed, though marked as an expected failure"
    skipped = {test.id() for test, _ in result.skipped + result.expectedFailures}
    with open(os.environ["REPORT_FILE"], "w", encoding="ascii") as report:
        for name, problem in (dict.fromkeys(skipped, "") | result.problems).items():
            print(json.dumps([name.removeprefix(f"{source.stem}."), problem, name in skipped]), file=report)
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
