"""What an operator can see: the conflict report, the profile, the metrics and long tasks."""

import fcntl
import http.client
import os
import re
import shutil
import signal
import subprocess
import sys
import termios
import time
from collections import Counter

from network_server import LOOPBACK, PATIENCE, eventually
from scene import SceneTest

TILL = "int coins; void pay() { coins++; } int count() { return coins; }"
PAYER = 'object till; void start(object t) { till = t; call_out("shop", 0); } void shop() { till->pay(); start(till); }'
AUDITOR = """
void start(object till) { call_out("audit", 0, till); }
void audit(object till) { int i; for (i = till->count() * 0; i < 3000; i++); start(till); }
"""
SHOP = 'void start() { object till; till = %s; "/payer"->start(till); "/auditor"->start(till); }'
ENDLESS = """void spin(int depth)
{
    if (depth > 0) spin(depth - 1);
    for (;;) catch { for (;;); }
}
void start() { call_out("begin", 0); }
void begin() { %s spin(%d); }
"""


def unread(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


class InsightTest(SceneTest):
    def report(self):
        """The next that SIGUSR1 gives. It is written at once, so its heading shows that it is whole."""
        start = len(self.log())
        self.process.send_signal(signal.SIGUSR1)
        eventually(lambda: "hydra: conflict report\n" in self.log()[start:])
        time.sleep(0.02)
        return self.log()[start:]

    def await_report(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not re.search(pattern, report := self.report()):
            self.assertLess(time.monotonic(), deadline, report)
        return report


class Conflicts(InsightTest):
    def test_a_quiet_world_has_only_counts(self):
        self.stage(scene="void start() { }")
        rows = [line.split() for line in self.await_report(r"all +1 ").splitlines()[1:]]
        self.assertEqual(rows[:4], [["executor", "commits", "retries", "irrevocable", "solo"],
                                    ["1", "1", "0", "0", "1"], ["2", "0", "0", "0", "0"], ["all", "1", "0", "0", "1"]])
        self.assertNotIn(["Retries,", "by", "object:"], rows)
        self.stop()

    def test_it_names_the_object_its_writer_and_the_loser(self):
        self.stage(scene=SHOP % 'compile_object("/till")', till=TILL, payer=PAYER, auditor=AUDITOR)
        self.await_report(r"by object:\n +\d+  /till\n(?: +wrote .*\n)* +wrote +\d+  /till:pay\n"
                          r"(?: +(?:wrote|lost) .*\n)* +lost +\d+  /auditor:audit\n")
        self.stop()

    def test_clones_are_named_and_summed(self):
        self.stage(scene=SHOP % 'clone_object(compile_object("/till"))', till=TILL, payer=PAYER, auditor=AUDITOR)
        self.await_report(r"(?s)by object:\n +(\d+)  /till#\d+\n.*clones of a program:\n +\1  /till#\*\n")
        self.stop()

    def test_a_name_cannot_forge_a_line(self):
        self.stage(scene=SHOP % f'compile_object("/a\\nb%s", "{TILL}")', payer=PAYER, auditor=AUDITOR)
        self.await_report(r"\d  /a\\x0ab%s\n +wrote")
        self.stop()

    def test_the_kfun_names_what_ran_irrevocably_and_solo(self):
        self.stage(scene="""
            void start() { call_out("log", 0); call_out("log", 0); call_out("build", 0); call_out("show", 0); }
            void append() { write_file("/log", "a"); write_file("/log", "b"); }
            void log() { append(); }
            void build() { compile_object("/new", ""); }
            void show() { "/driver"->print(conflict_report() + "end"); }""")
        self.await_log(r"Irrevocable tasks:\n +2  /scene:append, called from /scene:log\n\n"
                       r"Solo tasks:\n +1  /scene:build\n +1  \(the server\)\nend")
        self.stop()


class Profile(InsightTest):
    def samples(self):
        lines = (self.root / "stacks").read_text().splitlines()
        stacks = Counter({line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines})
        self.assertEqual(len(stacks), len(lines))
        return stacks

    def gather(self, enough):
        eventually(lambda: self.report() and enough(self.samples()))
        self.stop()
        return self.samples()

    def test_time_goes_to_the_stack_that_spends_it(self):
        self.stage("--profile", "stacks", scene="""
            void loop(int n) { while (--n); }
            void heavy() { loop(90000); }
            void light() { loop(10000); }
            void unused() { }
            void start() { call_out("work", 0); }
            void work() { heavy(); light(); start(); }""")
        heavy, light = (f"/scene:work;/scene:{name};/scene:loop" for name in ("heavy", "light"))
        stacks = self.gather(lambda stacks: stacks[heavy] >= 100 and stacks[light])
        self.assertGreater(stacks[heavy], 2 * stacks[light])
        self.assertFalse([stack for stack in stacks if "unused" in stack])

    def test_time_in_a_kfun_goes_to_its_caller(self):
        self.stage("--profile", "stacks", scene="""
            void hash(string text) { hash_string("SHA1", text); }
            void start() { string s; for (s = "x"; strlen(s) < 500000; s += s); call_out("work", 0, s); }
            void work(string text) { hash(text); call_out("work", 0, text); }""")
        stacks = self.gather(lambda stacks: stacks.total() >= 100)
        self.assertEqual(stacks.most_common(1)[0][0], "/scene:work;/scene:hash")

    def test_deep_stacks_and_odd_names_keep_the_format(self):
        source = "void f(int n) { int i; if (n) f(n - 1); else for (i = 1000000; --i; ); }"
        self.stage("--profile", "stacks", scene=f"""
            object odd;
            void start() {{ odd = compile_object("/a;b\\n", "{source}"); call_out("work", 0); }}
            void work() {{ odd->f(5000); start(); }}""")
        deep = ";".join(["/scene:work", *[r"/a\x3bb\x0a:f"] * 99, "...", *[r"/a\x3bb\x0a:f"] * 100])
        self.assertIn(deep, self.gather(lambda stacks: stacks[deep] >= 20))

    def test_a_file_that_cannot_be_written_stops_the_start(self):
        self.options = ("--profile", "missing/stacks")
        self.launch()
        self.assertEqual(self.process.wait(PATIENCE), 2)
        self.assertEqual(self.log(), "hydra: cannot write the profile missing/stacks: No such file or directory\n")


class Metrics(InsightTest):
    def serve(self, interval=0, **programs):
        self.port = self.reserve_port()
        self.stage(settings={"metrics_port": self.port, "checkpoint_interval": interval}, **programs)

    def page(self):
        client = http.client.HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE)
        self.addCleanup(client.close)
        client.request("GET", "/metrics")
        return client.getresponse().read().decode()

    def figures(self):
        sums = Counter()
        for name, value in re.findall(r"^(\w+)(?:\{.*\})? (\S+)$", self.page(), re.MULTILINE):
            sums[name] += float(value)
        return sums

    def test_the_figures_are_the_world_s(self):
        self.serve(scene="""
            int *kept;
            void start() { int i; kept = allocate(100000); for (; i < 7; i++) call_out("add", 0); }
            void add() { clone_object(this_object()); call_out("later", 1000); }""")
        eventually(lambda: self.figures()["hydra_tasks_total"] == 8)
        figures = self.figures()
        self.assertEqual([figures[f"hydra_{name}"] for name in ("objects", "callouts", "solo_tasks_total")], [10, 7, 1])
        self.assertNotIn("hydra_checkpoint_age_seconds", figures)
        self.assertGreater(figures["hydra_object_memory_bytes"], 1600000)
        self.assertGreater(figures["process_resident_memory_bytes"], 1600000)
        self.stop()

    def test_a_queue_shows_behind_a_stuck_task(self):
        self.serve(scene='void start() { int i; for (; i < 6; i++) call_out("spin", 0); } void spin() { for (;;); }')
        eventually(lambda: self.figures()["hydra_queue_depth"] == 5)
        self.assertEqual(self.figures()["hydra_tasks_total"], 1)

    def test_a_checkpoint_has_an_age(self):
        self.serve(interval=1, scene="void start() { }")
        eventually(lambda: self.figures()["hydra_checkpoint_age_seconds"] > 0)
        self.assertLess(self.figures()["hydra_checkpoint_age_seconds"], PATIENCE)
        self.stop()

    def test_promtool_accepts_the_page(self):
        if not shutil.which("promtool"):
            self.skipTest("promtool is not installed")
        self.serve(interval=1, scene=SHOP % 'compile_object("/till")', till=TILL, payer=PAYER, auditor=AUDITOR)
        eventually(lambda: self.figures()["hydra_retries_total"] and self.figures()["hydra_checkpoint_age_seconds"])
        check = subprocess.run(["promtool", "check", "metrics"], input=self.page(), text=True, capture_output=True)
        self.assertEqual((check.returncode, check.stdout + check.stderr), (0, ""))
        self.stop()


class LongTasks(InsightTest):
    def test_it_is_logged_with_its_stack_and_sigint_stops_it(self):
        self.stage(settings={"long_task": 1}, scene=ENDLESS % ("", 1))
        self.await_log(r"hydra: a task on executor \d has run for \d+ s; innermost call first:\n"
                       r"hydra:     /scene:spin, line 4, in /scene\n"
                       r"hydra:     /scene:spin, line 3, in /scene\n"
                       r"hydra:     /scene:begin, line 7, in /scene\n")
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_a_solo_task_holds_up_neither_the_report_nor_sigint(self):
        self.stage(settings={"long_task": 1}, scene=ENDLESS % ('compile_object("/new", "");', 999))
        self.await_log(r"a solo task .*\n(.*spin.*\n){15}hydra:     \.\.\. 971 more calls\n(.*spin.*\n){14}.*begin")
        self.assertIn("commits", self.report())
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(PATIENCE), 0)
        self.assertIn("hydra: stopping; any task that is still running is undone\n", self.log())

    def test_sigint_ends_a_server_whose_output_nobody_reads(self):
        (self.root / "loud.c").write_text('void main() { for (;;) print("noise"); }\n')
        process = subprocess.Popen([os.environ["HYDRA"], "--run", "loud.c"], cwd=self.root, stdout=subprocess.PIPE,
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        eventually(lambda: unread(process.stdout) > 60000)
        eventually(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)

    def test_many_short_tasks_are_no_long_one(self):
        self.stage(settings={"long_task": 1}, scene="""
            float begun;
            float now() { mixed *t; t = millitime(); return (float) t[0] + t[1]; }
            void start() { begun = now(); call_out("work", 0); }
            void work() {
                int i;
                for (i = 30000; --i; );
                if (now() - begun < 1.5) call_out("work", 0); else "/driver"->print("done");
            }""")
        self.await_log("done")
        self.assertNotIn("has run for", self.log())
        self.stop()
