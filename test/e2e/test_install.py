"""`make install`, the Debian package and `hydra --init`, each used from outside the checkout."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from world import CHECKOUT, PASSWORD, PATIENCE, Client, edit, free_port

HYDRA = Path(os.environ["HYDRA"]).resolve()


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


class InstallTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp(prefix="hydra-install-")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)

    def succeed(self, *command, **options):
        result = run(*command, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def make(self, *arguments):
        """Uses the build under test as it is."""
        self.succeed("make", "-C", CHECKOUT, "--old-file=all", f"VARIANT={HYDRA.parent.name}", *arguments,
                     env=os.environ | {"MAKEFLAGS": ""})

    def play(self, program):
        """Creates a world, starts it and logs in."""
        self.succeed(program, "--init", "worlds/é \"one\"", cwd=self.scratch)
        config = self.scratch / "worlds/é \"one\"/hydra.conf"
        port = free_port()
        edit(config, r": 4000\b", f": {port}")
        with subprocess.Popen([program, config], cwd="/", stdout=subprocess.PIPE, text=True) as server:
            try:
                self.assertTrue(any("on telnet port" in line for line in server.stdout))
                client = Client(port)
                self.addCleanup(client.close)
                for line in ("ann", PASSWORD, PASSWORD):
                    client.read(r"[:?] $")
                    client.send(line)
                client.read("^> ")
                self.assertIn("42", client.eval("6 * 7"))
                server.send_signal(signal.SIGTERM)
                self.assertEqual(server.wait(PATIENCE), 0)
            finally:
                server.kill()

    def test_an_installation_runs_wherever_it_is_put(self):
        stage = self.scratch / "a stage"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt/lpc")
        prefix = stage / "opt/lpc"
        self.assertIn('ExecStart="/opt/lpc/bin/hydra"', (prefix / "lib/systemd/system/hydra-lpc.service").read_text())
        manual = (prefix / "share/man/man1/hydra.1").read_text().replace("\\-", "-")
        for option in re.findall(r"--\w+", self.succeed(prefix / "bin/hydra", "--help")):
            self.assertIn(option, manual)
        self.play(prefix / "bin/hydra")
        self.make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/lpc")
        self.assertEqual(files_in(stage), set())

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_package_has_only_files_of_its_own_name(self):
        self.make("install", f"DESTDIR={self.scratch}/deb/debian/hydra-lpc", "PREFIX=/usr", "PROGRAM=hydra-lpc")
        self.succeed(CHECKOUT / "packaging/make-deb", self.scratch / "deb", "1.2.3")
        (package,) = self.scratch.glob("hydra-lpc_1.2.3_*.deb")
        self.assertIn("libuv1", self.succeed("dpkg-deb", "--field", package, "Depends"))
        self.succeed("dpkg-deb", "--extract", package, self.scratch / "root")
        self.assertEqual([name for name in files_in(self.scratch / "root") if "hydra-lpc" not in name], [])
        self.play(self.scratch / "root/usr/bin/hydra-lpc")

    def test_a_new_world_is_private_and_hotboots_its_own_program(self):
        self.succeed(HYDRA, "--init", self.scratch)
        self.assertIn(f'({{ "{HYDRA}", "../hydra.conf",', (self.scratch / "hydra.conf").read_text())
        self.assertEqual((self.scratch / "state").stat().st_mode & 0o777, 0o700)
        self.assertFalse((self.scratch / "mudlib/data").exists())

    def test_init_replaces_nothing(self):
        notes = self.scratch / "notes"
        notes.write_text("mine")
        for folder, cause in ((self.scratch, "not empty"), (notes, "Not a directory")):
            result = run(HYDRA, "--init", folder)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)
        self.assertEqual(list(self.scratch.iterdir()), [notes])
        self.assertEqual(notes.read_text(), "mine")

    def test_init_names_a_missing_model(self):
        result = run(shutil.copy(HYDRA, self.scratch), "--init", self.scratch / "world")
        self.assertEqual(result.returncode, 2)
        self.assertIn("share/hydra-lpc/hydra.conf.example: No such file", result.stderr)
        self.assertFalse((self.scratch / "world").exists())
