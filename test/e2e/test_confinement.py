"""No path, symbolic link or special file takes a file kfun, the editor or #include outside the base directory."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

DRIVER = """
string secret;
void say(string line) { send_message(line + "\\n"); }
string path_read(string path) { return path; }
string path_write(string path) { return path; }
int saves(string path) { secret = "overwritten"; return !catch(save_object(path)); }
int edits(string command) { return sscanf(editor(command), "%%*s characters"); }
mixed include_file(string from, string path) { return path; }
int includes(string path)
{
    string *text;
    return !catch(text = preprocess_file("/f.c", "#include " + path + "\\n")) && sscanf(text[0], "%%*skept");
}
void initialize() { editor("a"); editor("overwritten"); editor("."); %s shutdown(); }
"""

# Each is true in LPC if it reached the file.
READS = ["read_file(%s)", "restore_object(%s)", "sizeof(get_dir(%s)[0])", 'sizeof(get_dir(%s + "*")[0])',
         'edits("r " + %s)', '!catch(compile_object(%s))', '!catch(preprocess_file(%s))',
         r'includes("\"" + %s + "\"")', 'includes("<../" + %s + ">")']
WRITES = ['write_file(%s, "x")', 'write_file(%s, "x", 1)', 'edits("w! " + %s)', 'edits("w! >> " + %s)']
ENTRIES = ["remove_file(%s)", "saves(%s)", 'rename_file(%s, "/stolen")', 'rename_file("/inside/file", %s + "2")',
           'make_dir(%s + "3")', 'remove_dir(%s + "_folder")']


class ConfinementTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="hydra-confinement-"))
        self.addCleanup(shutil.rmtree, self.root)
        self.base, self.outside = self.root / "base", self.root / "outside"
        for folder in (self.base / "include", self.base / "inside", self.outside / "file_folder"):
            folder.mkdir(parents=True)
        for folder in (self.base / "inside", self.outside):
            (folder / "file").write_text('secret "kept"\n')
            (folder / "file.c").write_text("int x;\n")
        (self.base / "include/std.h").touch()
        (self.base / "auto.c").touch()
        (self.root / "world.conf").write_text('directory = "base"; auto_object = "/auto"; driver_object = "/driver";')

    def link(self, name, target):
        (self.base / name).symlink_to(target)

    def outside_state(self):
        return {path: path.is_file() and path.read_bytes() for path in self.outside.rglob("*")}

    def successes(self, forms, *paths):
        """Runs each form on each path, checks that nothing outside changed, and gives those that were true."""
        calls = [form % f'"{path}"' for path in paths for form in forms]
        (self.base / "driver.c").write_text(
            DRIVER % "\n".join(f'if ({call}) say("{number}");' for number, call in enumerate(calls))
            + "void compile_error(string file, int line, string text) { }\n"
            + "string runtime_error(string text, int caught, int ticks) { return text; }\n")
        before = self.outside_state()
        result = subprocess.run([os.environ["HYDRA"], self.root / "world.conf"], capture_output=True, text=True,
                                timeout=60)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.outside_state(), before)
        return [calls[int(number)] for number in result.stdout.split()]

    def test_links_that_stay_inside_work(self):
        self.link("near", "inside")
        self.link("inside/round", "../inside")
        self.assertEqual(len(self.successes(READS, "/near/file", "/inside/round/file")), 2 * len(READS))
        self.assertEqual(len(self.successes(WRITES, "/near/file")), len(WRITES))

    def test_dots_stop_at_the_top(self):
        paths = ("../outside/file", "/inside/../../outside/file", self.outside / "file")
        self.assertEqual(self.successes(READS + WRITES + ENTRIES, *paths), [])

    def test_links_to_folders_outside(self):
        self.link("relative", "../outside")
        self.link("absolute", self.outside)
        self.link("chain", "relative")
        self.link("up", "..")
        paths = ("/relative/file", "/absolute/file", "/chain/file", "/up/outside/file")
        self.assertEqual(self.successes(READS + WRITES + ENTRIES, *paths), [])

    def test_links_to_files_outside(self):
        self.link("relative", "../outside/file")
        self.link("relative.c", "../outside/file.c")
        self.link("absolute", self.outside / "file")
        self.link("dangling", "../outside/new")
        self.link("loop", "loop")
        self.assertEqual(self.successes(READS + WRITES, "/relative", "/absolute", "/dangling", "/loop"), [])

    def test_a_link_that_is_moved_until_it_points_outside(self):
        (self.base / "outside").mkdir()
        self.link("inside/way", "../outside")
        self.assertEqual(len(self.successes(['rename_file(%s, "/way")'], "/inside/way")), 1)
        self.assertEqual(self.successes(READS + WRITES + ENTRIES, "/way/file"), [])

    def test_saving_and_removing_act_on_the_link_itself(self):
        self.link("saved", "../outside/file")
        self.link("removed", "../outside/file")
        self.assertEqual(len(self.successes(["saves(%s)"], "/saved")), 1)
        self.assertEqual(len(self.successes(["remove_file(%s)"], "/removed")), 1)
        self.assertFalse((self.base / "saved").is_symlink() or (self.base / "removed").is_symlink())

    def test_a_fifo_blocks_nothing(self):
        os.mkfifo(self.base / "pipe")
        os.mkfifo(self.base / "pipe.c")
        forms = [form for form in READS + WRITES if "get_dir" not in form]
        self.assertEqual(self.successes(forms, "/pipe"), [])
