"""Checkpoints, snapshots, swapping and hotboot, from outside."""

import shutil
import subprocess
import unittest
from pathlib import Path

from network_server import eventually
from stored_world import CHECKPOINTS, SERVER, StoreTest

TESTS = Path(__file__).resolve().parents[1]


class CheckpointTest(StoreTest):
    def setUp(self):
        super().setUp()
        self.configure(CHECKPOINTS)

    def live(self, word, *arguments):
        """Replaces the word in the box, and returns how the world started and the word before."""
        origin = self.start(*arguments)
        [before] = self.order(f'a = box(0)->get(); say(a ? a : "nothing"); box(0)->put("{word}");')
        self.stop()
        return origin, before

    def test_a_clean_stop_loses_nothing_and_leaves_one_file(self):
        self.assertEqual(self.live("one"), ("cold", "nothing"))
        self.assertEqual(self.live("two"), ("restored 0", "one"))
        self.assertEqual([path.name for path in self.root.glob("checkpoint*")], ["checkpoint"])
        self.assertEqual((self.root / "checkpoint").stat().st_mode & 0o077, 0)

    def test_starting_otherwise_keeps_each_earlier_world(self):
        self.make_snapshot('box(0)->put("snapped");')
        self.live("first")
        self.assertEqual(self.live("second", "--cold"), ("cold", "nothing"))
        self.assertEqual(self.live("third", "snapshot"), ("restored 0", "snapped"))
        self.assertEqual(self.live("fourth"), ("restored 0", "third"))
        self.configure("")
        kept = sorted(self.root.glob("checkpoint.before-*"))
        self.assertEqual([self.live("", path.name)[1] for path in kept], ["first", "second"])

    def test_a_failed_start_replaces_nothing(self):
        self.live("kept")
        (self.root / "world/box.c").write_text("nonsense")
        self.assertEqual(self.command("--cold", "world.conf").returncode, 2)
        self.assertEqual(self.live("")[1], "kept")

    def test_without_the_key_the_checkpoint_is_left_alone(self):
        self.live("kept")
        before = (self.root / "checkpoint").read_bytes()
        self.configure("memory_limit = 1;")
        self.make_snapshot()
        self.assertEqual(self.output()[0], "cold")
        self.assertEqual([path.read_bytes() for path in self.root.glob("checkpoint*")], [before])

    def test_a_second_server_is_refused(self):
        self.start()
        for arguments in (["world.conf"], ["--cold", "world.conf"]):
            self.assert_refused(arguments, "checkpoint is in use by another server")
        self.assertEqual(self.order('say("alive");'), ["alive"])

    def test_hotboot_goes_on_in_the_same_database(self):
        self.configure(CHECKPOINTS + f'hotboot = ({{ "{SERVER}", "-3", "../world.conf", "../snapshot" }});')
        self.start()
        self.order('box(0)->put("before"); dump_state(); shutdown(1);')
        eventually(lambda: "restored 1" in self.output())
        self.assertEqual(self.order('say(box(0)->get()); box(0)->put("after");'), ["before"])
        self.stop()
        self.assertEqual(list(self.root.glob("checkpoint.*")), [])
        self.assertEqual(self.live("")[1], "after")

    def test_killed_at_random_moments(self):
        command = [TESTS / "crash/run", SERVER, "--kills", "8", "--seed", "1", "--untimed"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)


class SnapshotTest(StoreTest):
    def test_each_format_version_opens(self):
        shutil.copytree(TESTS / "formats", self.root / "formats")
        self.assertEqual(self.command("formats/world.conf").returncode, 0)
        (self.root / "formats/world/driver.c").unlink()
        samples = sorted((self.root / "formats").glob("*.snapshot"))
        self.assertEqual([sample.stem for sample in samples], ["1", "new"])
        for sample in samples:
            self.assertEqual(self.command("--verify", sample).returncode, 0)
            restored = self.command("formats/world.conf", sample)
            self.assertEqual(restored.stdout, (TESTS / "formats/expected.txt").read_text(), restored.stderr)

    def test_it_holds_the_end_of_its_task_whatever_follows(self):
        self.start()
        self.order("for (i = 0; i < 3000; i++) box(i)->put(allocate_int(200));")
        self.order("""dump_state(); call_out("spoil", 0.001); }
            void spoil() { int i; if (!read_file("/spoilt")) { write_file("/spoilt", "yes");
                for (i = 0; i < 3000; i++) if (i % 3) box(i)->get()[i % 200] = 1; else destruct_object(box(i)); }""")
        eventually((self.root / "world/spoilt").exists)
        self.stop()
        self.start("snapshot")
        said = self.order("for (i = a = 0; i < 3000; i++) a += sizeof(box(i)->get() - ({ 1 })); say(a);")
        self.assertEqual(said, [str(3000 * 200)])

    def test_an_object_larger_than_a_row(self):
        fill = 'for (a = "x"; strlen(a) < 500000; a += a) ; box(0)->put(allocate(70));'
        self.make_snapshot(fill + "for (i = 0; i < 70; i++) box(0)->get()[i] = a + i;")
        self.start("snapshot")
        self.assertEqual(self.order("say(box(0)->get()[69][524287 ..]); box(0)->put(1); dump_state();"), ["x69"])
        self.stop()
        self.start("snapshot")
        self.assertEqual(self.order("say(box(0)->get());"), ["1"])

    def test_the_start_time_is_that_of_the_world(self):
        self.start()
        [start] = self.order('say(status()[ST_STARTTIME]); dump_state();')
        self.stop()
        self.start("snapshot")
        self.assertEqual(self.order("say(status()[ST_STARTTIME]);"), [start])


class SwapTest(StoreTest):
    def used(self):
        return int(self.order("say(status()[ST_DMEMUSED]);")[0])

    def fill(self, batches):
        for batch in range(batches):
            self.order(f"for (i = {batch} * 50; i < {batch + 1} * 50; i++) {{"
                       "a = allocate(1000); a[0] = i; a[1] = ({ a }); box(i)->put(a); }")

    def check(self, batches):
        for batch in range(batches):
            said = self.order(f"for (i = {batch} * 50; i < {batch + 1} * 50; i++) {{"
                              "a = box(i)->get(); if (a[0] != i || a[1][0] != a) say(i); }")
            self.assertEqual(said, [])

    def test_a_world_four_times_its_limit(self):
        self.configure("memory_limit = 4;")
        self.start()
        self.fill(20)
        self.check(20)
        self.assertLess(self.used(), 6 << 20)

    def test_swapout_empties_memory(self):
        self.start()
        self.fill(5)
        self.assertGreater(self.used(), 4 << 20)
        self.order("swapout();")
        eventually(lambda: self.used() < 1 << 20)
        self.check(5)

    def test_a_restart_loads_only_what_is_used(self):
        self.start()
        self.fill(5)
        self.order("dump_state();")
        self.stop()
        self.start("snapshot")
        self.assertLess(self.used(), 1 << 20)
        self.check(5)


if __name__ == "__main__":
    unittest.main()
