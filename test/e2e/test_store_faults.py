"""Files that cannot be read, and disks that cannot be written."""

import contextlib
import random
import resource
import sqlite3
import unittest

from network_server import eventually
from stored_world import CHECKPOINTS, StoreTest

FILL = 'for (a = "x"; strlen(a) < 500000; a += a) ; for (i = 0; i < 8; i++) box(i)->put(a + i);'


class RefusalTest(StoreTest):
    def assert_file_refused(self, contents, *words):
        (self.root / "given").write_bytes(contents)
        self.assert_refused(["world.conf", "given"], "given", *words)
        self.assert_refused(["--verify", "given"], "given", *words)
        self.assertEqual((self.root / "given").read_bytes(), contents)

    def test_missing(self):
        self.assert_refused(["world.conf", "nowhere"], "nowhere", "No such file")
        self.assert_refused(["--verify", "world"], "world", "directory")

    def test_truncated(self):
        whole = self.make_snapshot().read_bytes()
        for size in (0, 10, 60, 4096, len(whole) // 2, len(whole) - 1):
            self.assert_file_refused(whole[:size], "truncated")

    def test_foreign(self):
        self.assert_file_refused(b"Dear diary,\n" * 100, "not a snapshot")
        with contextlib.closing(sqlite3.connect(self.root / "other")) as other:
            other.execute("CREATE TABLE world (id)")
        self.assert_file_refused((self.root / "other").read_bytes(), "a database, but not a snapshot")

    def test_of_dgd(self):
        self.assert_file_refused(bytes([1, 18]).ljust(42, b"\0") + b"DGD 1.7.9".ljust(470, b"\0"), "snapshot of DGD")

    def altered(self, statement):
        with contextlib.closing(sqlite3.connect(self.root / "snapshot")) as database, database:
            database.execute(statement)
        return (self.root / "snapshot").read_bytes()

    def test_newer_format(self):
        self.make_snapshot()
        self.assert_file_refused(self.altered("PRAGMA user_version = 1000"), "version 1000", "newer server")

    def test_lost_and_changed_records(self):
        whole = self.make_snapshot().read_bytes()
        for table in ("world", "programs", "lives", "callouts"):
            for statement in (f"DELETE FROM {table}", f"UPDATE {table} SET data = data || 'x'", f"DROP TABLE {table}"):
                (self.root / "snapshot").write_bytes(whole)
                self.assert_file_refused(self.altered(statement), "damaged")

    def test_settings_that_do_not_fit(self):
        self.make_snapshot("for (i = 0; i < 100; i++) box(i);")
        self.configure("objects = 50;")
        self.assert_refused(["world.conf", "snapshot"], "`objects` to be at least")
        self.configure("typechecking = 1;")
        self.assert_refused(["world.conf", "snapshot"], "`typechecking` 2")

    def test_damaged_checkpoint_is_refused_and_kept(self):
        self.configure(CHECKPOINTS)
        (self.root / "checkpoint").write_text("something else")
        self.assert_refused(["world.conf"], "checkpoint", "--cold")
        self.assertEqual(self.start("--cold"), "cold")
        self.stop()
        self.assertEqual([kept.read_text() for kept in self.root.glob("checkpoint.*")], ["something else"])


class DamageTest(StoreTest):
    def test_damaged_object_is_named_and_never_read(self):
        snapshot = self.make_snapshot()
        name = snapshot.read_bytes()
        snapshot.write_bytes(name[:(at := name.rindex(b"\x19a marker"))] + b"\x19A" + name[at + 2:])
        self.assert_refused(["--verify", "snapshot"], "/box#", "wrong checksum")
        self.start("snapshot")
        [name] = self.order('say(object_name(box("a")));')
        self.assertEqual(self.order('say(box("b")->get()); box("a")->get();'), ["second", f"Cannot load object {name}"])
        self.assertIn(f"cannot load {name}:", self.log())
        self.assertEqual(self.order('destruct_object(box("a")); dump_state();'), [])
        self.stop()
        self.assertEqual(self.command("--verify", "snapshot").returncode, 0)

    def test_any_changed_byte_is_harmless_or_reported(self):
        whole = self.make_snapshot().read_bytes()
        dice = random.Random(1)
        statuses = set()
        for place in dice.sample([place for place, byte in enumerate(whole) if byte], 40):
            (self.root / "given").write_bytes(whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1:])
            statuses.add(self.command("--verify", "given").returncode)
        self.assertIn(statuses, ({2}, {0, 2}))


class FullDiskTest(StoreTest):
    def test_checkpoints_are_tried_again(self):
        self.configure(CHECKPOINTS)
        self.start()
        eventually((self.root / "checkpoint").exists)
        self.limit_file_size(1 << 20)
        self.order(FILL)
        eventually(lambda: "cannot write a checkpoint" in self.log())
        self.assertEqual(self.order('box("a")->put("meanwhile"); say("alive");'), ["alive"])
        self.assertEqual(self.command("--verify", "checkpoint").returncode, 0)
        self.limit_file_size(resource.RLIM_INFINITY)
        eventually(lambda: "written again" in self.log())
        self.server.kill()
        self.server.wait()
        self.start()
        self.assertEqual(self.order("say(box(7)->get()[524287 ..]);"), ["x7"])

    def test_snapshot_is_tried_again_and_the_last_one_kept(self):
        good = self.make_snapshot().read_bytes()
        self.start("snapshot")
        self.limit_file_size(1 << 20)
        self.order(FILL + "dump_state();")
        eventually(lambda: "cannot write the snapshot" in self.log())
        self.assertEqual((self.root / "snapshot").read_bytes(), good)
        self.limit_file_size(resource.RLIM_INFINITY)
        eventually(lambda: "written again" in self.log())
        self.stop()
        self.assertEqual((self.root / "snapshot.old").read_bytes(), good)
        self.start("snapshot")
        self.assertEqual(self.order('say(box(7)->get()[524287 ..] + box("b")->get());'), ["x7second"])

    def test_stopping_without_the_snapshot_is_a_failure(self):
        (self.root / "snapshot.new").mkdir()
        self.start()
        self.order("dump_state();")
        self.stop(status=1)
        self.assertIn("stopping without the snapshot", self.log())

    def test_hotboot_that_cannot_succeed_is_called_off(self):
        self.configure('hotboot = ({ "/nonexistent/hydra" });')
        self.start()
        self.order("dump_state(); shutdown(1);")
        self.assertEqual(self.order('say("alive");'), ["alive"])
        self.assertIn("cannot hotboot into /nonexistent/hydra", self.log())


if __name__ == "__main__":
    unittest.main()
