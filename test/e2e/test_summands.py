"""Summands under races that are too narrow for random workloads to find."""

from scene import SceneTest


class Summands(SceneTest):
    def test_one_that_sees_a_destruct_has_the_destructor_s_amount(self):
        """The kfun takes long and has no safe point. Seeing a destructed object is no read."""
        self.stage(scene="""
            int rounds;
            object till, killer;
            void start()
            {
                compile_object("/victim");
                till = compile_object("/till");
                killer = compile_object("/killer");
                call_out("round", 0);
            }
            void round()
            {
                object victim;

                if (++rounds > 40) {
                    "/driver"->print("wrong: " + till->wrong());
                    return;
                }
                victim = clone_object(find_object("/victim"));
                till->watch(victim);
                till->add(1.0);
                killer->start(till, victim);
            }
            void next() { call_out("round", 0.005); }""", victim="", killer="""
            void start(object till, object victim) { call_out("kill", 0.001, till, victim); }
            void kill(object till, object victim) { till->add(2.0); destruct_object(victim); "/scene"->next(); }
            """, till="""
            object victim;
            string text;
            int wrong;
            void create() { for (text = "x"; strlen(text) < 200000; text += text); }
            int wrong() { return wrong; }
            void watch(object other) { victim = other; }
            void add(float amount) { call_out_summand("total", 0, amount); }
            void total(float sum) { if (sum == 1.0) { explode(text, ""); wrong += !victim; } }""")
        self.assertEqual(self.await_log(r"wrong: (\d+)")[1], "0")

    def test_senders_do_not_make_a_counter_run_solo(self):
        self.stage(scene="""
            void start()
            {
                compile_object("/till");
                compile_object("/payer")->start();
                clone_object(find_object("/payer"))->start();
            }
            void show() { call_out("print", 0); }
            void print() { "/driver"->print(conflict_report()); }""", payer="""
            int left;
            void start() { left = 20000; call_out("pay", 0); }
            void pay() { "/till"->add(); if (--left) call_out("pay", 0); }""", till="""
            int coins;
            void add() { call_out_summand("total", 0, 1.0); }
            void total(float sum) { int i; for (i = 100; --i; ); if ((coins += (int) sum) == 40000) "/scene"->show(); }
            """)
        irrevocable, solo = map(int, self.await_log(r"all +\d+ +\d+ +(\d+ +\d+)\n")[1].split())
        # A payer keeps losing for as long as the till's thread is off its core.
        self.assertLess(irrevocable + solo, 40)
