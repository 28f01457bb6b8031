"""Limits of docs/limits.md that need large input: just within each it works, and past it comes a named error."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import capped

DRIVER = """
#define compile_error base_compile_error
#define inherit_program base_inherit_program
#include "base.c"
#undef compile_error
#undef inherit_program
static void compile_error(string file, int line, string message) { print(message); }
static object inherit_program(string from, string path, int priv)
{
    int level;
    sscanf(path, "/level%d", level);
    if (find_object(path)) return find_object(path);
    return compile_object(path, (level > 1) ? "inherit \\"/level" + (level - 1) + "\\";" : "");
}
"""
HELPERS = """
string repeat(string text, int size) { while (strlen(text) < size) text += text; return text[.. size - 1]; }
void main() { mixed a; int i; %s }
"""


class LimitsTest(unittest.TestCase):
    def said(self, code, config="", files=None):
        return capped.run({"/main.c": HELPERS % code, "/sys/driver.c": DRIVER, **(files or {})}, config).said

    def compiles(self, within, past, message, files=None):
        said = self.said('compile_object("/within"); say("within"); compile_object("/past");',
                         files={"/within.c": within, "/past.c": past, **(files or {})})
        self.assertEqual(said[0], "within")
        self.assertIn(message, said[1])

    def test_nested_includes(self):
        files = {f"/{number}.h": f'#include "{number - 1}.h"\n' if number > 1 else "" for number in range(1, 66)}
        self.compiles('#include "64.h"\n', '#include "65.h"\n', "nested more than 64", files)

    def test_line_numbers(self):
        self.compiles("#line 1000000000\n", "#line 1000000001\n", "1000000000")

    def test_size_of_source(self):
        self.compiles(" " * ((32 << 20) - 1000), " " * ((32 << 20) + 1), "larger than 32 MiB")
        self.compiles("", " " * ((64 << 20) + 1), '"/past.c" is larger than')

    def test_compilations_in_progress(self):
        self.compiles('inherit "/level199";', 'inherit "/level1000";', "Compilation nesting too deep")

    def test_sscanf_into_a_spread_array(self):
        code = 'a = allocate(300);'
        code += 'say(dump(catch(sscanf(repeat("x", 300), repeat("%%c", 2 * %d), a...))) + dump(a[254]));'
        self.assertEqual(self.said(code % 255 + code % 256), ["nil120", '"Missing lvalue"nil'])

    def test_length_of_a_path(self):
        code = 'say(dump(catch(read_file(repeat("/abc", %d) + "x"))));'
        self.assertEqual(self.said(code % 1022 + code % 1023), ["nil", '"Bad argument 1 for kfun read_file"'])

    def test_names_from_get_dir(self):
        files = {f"/file{number:02}": "" for number in range(40)}
        code = 'a = get_dir("/file*")[0]; say(sizeof(a) + " " + a[29]);'
        self.assertEqual(self.said(code, "array_size = 30;", files), ["30 file29"])

    def test_length_of_a_big_number(self):
        code = 'a = repeat("x", %d); say(dump(catch(asn_cmp(a, ""))));'
        self.assertEqual(self.said(code % (16 << 20) + code % ((16 << 20) + 1), "string_size = 40000000;"),
                         ["nil", '"Number longer than 16 MiB"'])

    def test_length_of_a_host_name(self):
        self.assertEqual(self.said('say(catch(connect(repeat("x", 1025), 1)));'), ["Unknown address"])

    def test_more_grammars_than_are_kept(self):
        code = """for (i = 0; i < 3000; i++) a = parse_string("x = /x/ S: 'w" + i % 1000 + "'", "w" + i % 1000);
                  say(a[0]);"""
        self.assertEqual(self.said(code), ["w999"])

    def faults(self, text):
        with tempfile.TemporaryDirectory(prefix="hydra-limits-") as folder:
            Path(folder, "conf").write_text(text)
            result = subprocess.run([capped.SERVER, Path(folder, "conf")], capture_output=True, text=True,
                                    timeout=capped.SECONDS)
        self.assertEqual(result.returncode, 2)
        return result.stderr

    def test_lengths_in_a_configuration(self):
        forms = [lambda count: "include_dirs = ({ " + '"/a", ' * count + "});",
                 lambda count: "telnet_port = ([ " + "".join(f'"::1": {n + 1}, ' for n in range(count)) + "]);",
                 lambda count: "".join(f"#define M{n} 1\n" for n in range(count))]
        for form in forms:
            self.assertNotRegex(self.faults(form(256)), "too many|more than")
            self.assertRegex(self.faults(form(257)), "too many|more than")

    def test_faults_in_a_configuration(self):
        self.assertEqual(self.faults("users = -1;\n" * 1000).count("is not between"), 100)
