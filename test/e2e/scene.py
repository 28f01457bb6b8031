"""A server on two executors that runs a few small programs, which the test gives as text."""

import shutil
from pathlib import Path

from network_server import NetworkTest


class SceneTest(NetworkTest):
    def stage(self, *options: str, settings: dict[str, object] | None = None, **programs: str) -> None:
        """The world starts with start() in the program `scene`."""
        shutil.copy(Path(__file__).with_name("scene_driver.c"), self.root / "world/driver.c")
        for name, source in programs.items():
            (self.root / "world" / f"{name}.c").write_text(source + "\n")
        self.options = options
        self.launch(None, executor_parking=0, **(settings or {}))
        self.await_log("ready\n")
