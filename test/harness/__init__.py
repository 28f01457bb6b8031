"""The parts of test/run."""
