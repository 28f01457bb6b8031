"""Gurbalib, a game library with a kernel of its own."""

import re
import shutil

from world import PASSWORD, Terminal, World, find, free_ports


class GurbaPlayer(Terminal):
    def register(self, name: str) -> None:
        self.connect()
        self.expect("Enter your name")
        self.ask(name, r"correct \(y/n\)")
        self.ask("y", "Enter your password")
        self.ask(PASSWORD, "password again")
        self.ask(PASSWORD, "real name")
        self.ask(name, "email address")
        self.ask("none", "website")
        self.ask("none", "gender")
        self.ask("other", "choose one of the races")
        self.ask("human", "Obvious exits")

    def login(self, name: str) -> None:
        self.connect()
        self.expect("Enter your name")
        self.ask(name, "Enter your password")
        self.ask(PASSWORD, "Obvious exits")

    def value(self, code: str) -> str:
        reply = self.ask(f"eval return {code};", r"Ticks used: \d+|Error: [^\n]*\n")
        return find(r"(?:Result: *\n|(?=Error: ))([^\n]*)\n", reply)[1].strip()

    def ed(self, path: str, *commands: str) -> None:
        for line in ("edit " + path, *commands):
            self.send(line)
        self.ask("w", rf'"{re.escape(path)}"[^\n]* \d+ lines')
        self.send("q")
        self.gives('"edited"', '"edited"')


def gurbalib(world: World) -> None:
    (port,) = free_ports(1)
    world.configure("mud.dgd.examp", "lib", [], [port])
    settings = "lib/kernel/include/local_config.h"
    shutil.copy(world.root / (settings + ".default"), world.root / settings)
    for service in ("IMUD", "FTP"):
        world.edit(settings, f"/* #define DISABLE_{service} 1 */", f"#define DISABLE_{service} 1")
    # Some commands load the intermud daemon regardless, so take away its way out too.
    world.edit("lib/kernel/lib/afun/connect.c", "::connect(args...);", 'error("Offline");')
    admin, guest = GurbaPlayer(world, port), GurbaPlayer(world, port)
    lamp = 'this_player()->present("lamp")'

    with world.step("cold boot"):
        world.boot(r"\*\* Done\.")
    with world.step("the first player becomes admin"):
        admin.register("odile")
        admin.quit()
        admin.login("odile")
        admin.gives('query_admin("odile")', "1")
    with world.step("evaluate code"):
        admin.gives("6 * 7", "42")
        admin.gives('implode(explode("a-b-c", "-")[1 ..], "+")', '"b+c"')
    with world.step("write two files in the editor"):
        admin.send("mkdir /wiz/odile/lib")
        admin.send("mkdir /wiz/odile/obj")
        admin.ed("/wiz/odile/lib/fuel.c", "a", "private int oil;", "void fill(int n) { oil += n; }",
                 'string glow() { return "dim/" + oil; }', ".")
        admin.ed("/wiz/odile/obj/lamp.c", "a", 'inherit "/std/object";', 'inherit "/wiz/odile/lib/fuel";',
                 'void setup() { set_id("lamp"); set_short("A lamp"); set_gettable(1); }',
                 'string shine() { return "brass/" + glow(); }', ".")
        find(r'^inherit "/std/object";\n.*brass', (world.base / "wiz/odile/obj/lamp.c").read_text())
    with world.step("compile and clone"):
        admin.ask("update /wiz/odile/obj/lamp.c", "Compilation successful")
        admin.ask("clone /wiz/odile/obj/lamp.c", "You clone: a lamp")
        admin.gives(f"{lamp}->fill(3), {lamp}->shine()", '"brass/dim/3"')
    with world.step("recompile a live object"):
        admin.ed("/wiz/odile/obj/lamp.c", "%s/brass/copper/")
        admin.ask("update /wiz/odile/obj/lamp.c", "Compilation successful")
        admin.gives(f"{lamp}->shine()", '"copper/dim/3"')
    with world.step("upgrade an inherited library"):
        admin.ed("/wiz/odile/lib/fuel.c", "%s/dim/bright/")
        admin.ask("update /wiz/odile/lib/fuel.c", "Compilation successful")
        admin.ask("rebuild", r"A total of [1-9]\d* objects was upgraded")
        admin.gives(f"{lamp}->shine()", '"copper/bright/3"')
    with world.step("a second player joins and the two talk"):
        guest.register("mira")
        guest.send("say the wick is trimmed")
        admin.expect("Mira says: The wick is trimmed")
        admin.send("tell mira thank you")
        guest.expect("Odile tells you: thank you")
    with world.step("an object changes hands"):
        admin.ask("drop lamp", "You drop")
        guest.ask("get lamp", "You (get|pick|take)")
        guest.ask("give lamp to odile", "You give")
        admin.gives(f"{lamp}->shine()", '"copper/bright/3"')
    with world.step("a run-time error, and running out of ticks"):
        admin.gives("({ 1 })[sizeof(users())]", "Error: Array index out of range.")
        admin.ask("eval for (;;) ;", "Error: Out of ticks")
    with world.step("a compile error names its file and line"):
        admin.ed("/wiz/odile/obj/broken.c", "a", "int one() { return 1; }", "int two() { return 2 +; }", ".")
        admin.ask("update /wiz/odile/obj/broken.c", r"/wiz/odile/obj/broken\.c, 2: ")
    with world.step("warmboot recompiles the driver, the auto object and the world"):
        admin.ask("warmboot", r"A total of \d{2,} objects was upgraded.*Done\.")
        admin.gives(f"{lamp}->shine()", '"copper/bright/3"')
    with world.step("a player quits and is restored from the save file"):
        guest.ask("describe a keeper of lighthouses", "You change your looks")
        guest.quit()
        guest.login("mira")
        admin.ask("look at mira", "a keeper of lighthouses")
    with world.step("snapshot and shut down"):
        admin.ask("drop lamp", "You drop")
        admin.ask("dumpstate", "Statedump done")
        admin.send("shutdown now moving house")
        world.await_exit()
    with world.step("restart from the snapshot"):
        world.boot("State restored", world.snapshot)
        admin.login("odile")
        admin.ask("get lamp", "You (get|pick|take)")
        admin.gives(f"{lamp}->shine()", '"copper/bright/3"')
    with world.step("the restored scheduler still fires timed events"):
        world.install("/wiz/odile/obj/timer.c", """
            int rung;
            void wind() { SCHEDULE_D->add_timed_event("seconds", 1, "ring"); }
            void ring() { rung++; }
            int rung() { return rung; }
        """)
        admin.gives('"/wiz/odile/obj/timer"->wind(), "/wiz/odile/obj/timer"->rung()', "0")
        admin.comes_to('"/wiz/odile/obj/timer"->rung()', "1")
    with world.step("SIGTERM shuts down"):
        world.await_exit(terminate=True)
