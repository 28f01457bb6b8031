"""No task is kept from running by others that go on for ever. Progress is counted in tasks, never in time."""

import os

from scene import SceneTest

# Consecutive clones are at home on the two executors in turn.
CLONES = """
object *clones(string name, int count)
{
    object master, *all;

    for (master = compile_object(name), all = ({ }); sizeof(all) < count; ) {
        all += ({ clone_object(master) });
    }
    return all;
}
"""
WAIT = """
float now() { mixed *time; time = millitime(); return (float) time[0] + time[1]; }
void wait(float seconds) { for (seconds += now(); now() < seconds; ); }
"""


class Progress(SceneTest):
    def setUp(self):
        super().setUp()
        # A thread that is woken must not get ahead by taking the waker's core: with idle cores, it would not.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

    def test_solo_tasks_leave_the_other_executors_a_turn(self):
        self.stage(scene=CLONES + """
            object *both;
            int solos;
            void start() { both = clones("/worker", 2); both[0]->start("alone"); both[1]->start("step"); }
            void count() { solos++; }
            void done() { "/driver"->print("solos " + solos); shutdown(); }""", worker="""
            int steps;
            void start(string what) { call_out(what, 0); }
            void alone() { int i; status()[14]; "/scene"->count(); for (i = 2000; --i; ); start("alone"); }
            void step() { int i; for (i = 2000; --i; ); if (++steps < 500) start("step"); else "/scene"->done(); }""")
        self.assertLess(int(self.await_log(r"solos (\d+)")[1]), 5000)

    def test_long_tasks_do_not_keep_the_token_from_a_busy_executor(self):
        self.stage(scene=CLONES + """
            object *all;
            void start()
            {
                all = clones("/worker", 4);
                all[0]->start("hog"); all[1]->start("compute"); all[3]->start("note");
            }""", worker=WAIT + """
            int notes;
            void start(string what) { call_out(what, 0); }
            void hog() { write_file("/log", "h"); wait(0.1); start("hog"); }
            void compute() { wait(0.1); start("compute"); }
            void note()
            {
                write_file("/log", "n");
                if (++notes < 5) start("note"); else "/driver"->print("done " + read_file("/log"));
            }""")
        self.assertLess(self.await_log(r"done (\w+)")[1].count("h"), 30)

    def test_a_callout_that_was_put_off_does_not_wait_for_an_endless_task(self):
        self.stage(scene=CLONES + """
            void start()
            {
                object *all;

                all = clones("/worker", 4);
                all[0]->start("hold", 0, all[1]);
                all[1]->start("report", 0.1, nil);
                all[3]->start("spin", 0.1, nil);
            }""", worker=WAIT + """
            int value;
            void start(string what, mixed delay, object other) { call_out(what, delay, other); }
            void change() { value++; }
            void hold(object other) { write_file("/log", "h"); other->change(); wait(0.4); }
            void report(object other) { "/driver"->print("it ran"); }
            void spin(object other) { for (;;); }""")
        self.await_log("it ran")

    def test_an_executor_that_can_run_none_of_its_own_callouts_takes_others(self):
        self.stage(scene=CLONES + """
            void start()
            {
                object *all;

                all = clones("/worker", 4);
                all[0]->start("hold", 0, all[1]);
                all[1]->start("change", 0.1, nil);
                all[2]->start("report", 0.3, nil);
            }""", worker="""
            int value;
            void start(string what, mixed delay, object other) { call_out(what, delay, other); }
            void change(object other) { value++; }
            void hold(object other) { write_file("/log", "h"); other->change(nil); for (;;); }
            void report(object other) { "/driver"->print("it ran"); }""")
        self.await_log("it ran")
