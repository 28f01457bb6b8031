"""The kernel library, and the steps that it has in common with its descendants."""

import textwrap
import time

from world import PASSWORD, POLL_SECONDS, Terminal, World, check, find, free_ports


class Wiztool(Terminal):
    """A user of the kernel library or of one of its descendants."""

    greeting = "login: "
    prompt = r"(?:^|\n)[>#] "

    def register(self, name: str) -> None:
        self.connect()
        self.expect(self.greeting)
        self.ask(name, "new password:")
        self.ask(PASSWORD, "Retype new password:")
        find("Password changed", self.run(PASSWORD))

    def login(self, name: str) -> None:
        self.connect()
        self.expect(self.greeting)
        self.ask(name, "Password:")
        self.run(PASSWORD)

    def run(self, line: str) -> str:
        return self.ask(line, self.prompt)

    def provoke(self, line: str) -> str:
        """Run a command that may end in an uncaught error, after which no prompt comes."""
        self.send(line)
        return self.ask('code "settled"', '= "settled"' + self.prompt)

    def value(self, code: str) -> str:
        reply = self.run("code " + code)
        return find(r"(?:\$\d+ = |(?=Error: ))([^\n]*)\n[^\n]*$", reply)[1]

    def store(self, line: str) -> str:
        """Run a command and return the $N under which the wiztool keeps its result."""
        return find(r"(\$\d+) = ", self.run(line))[1]

    def upgrade(self, arguments: str) -> str:
        """The cloud server's upgrade command, which refuses until the last one has finished."""
        end = time.monotonic() + self.world.patience()
        while "Still " in (reply := self.run("upgrade " + arguments)) and time.monotonic() < end:
            time.sleep(POLL_SECONDS)
        return reply

    def ed(self, path: str, *commands: str) -> None:
        for line in ("ed " + path, *commands, "w"):
            self.ask(line, r"(?:^|\n):|\*\x08")
        self.run("q")

    def write(self, path: str, source: str) -> None:
        """Type a new file into the editor."""
        text = textwrap.dedent(source).lstrip("\n")
        self.ed(path, "a", *text.splitlines(), ".")
        check((self.world.base / path.lstrip("/")).read_text(), text)


LAMP_BASE = """
    private int oil;
    void fill(int n) { oil += n; }
    int level() { return oil; }
    string glow() { return "dim"; }
    atomic void spill() { oil = 0; write_file("/usr/odile/spilt", "x"); }
    atomic void topple() { oil = 0; error("Toppled"); }
"""

LAMP = """
    inherit "/usr/odile/lib/fuel";
    string look() { return "brass/" + glow() + "/" + level(); }
    int share(int among) { return level() / among; }
    int burn(int depth) { return burn(depth + 1) + 1; }
    void later(int n, mixed delay) { call_out("fill", delay, n); }
"""

FIRST_LAMP = '"/usr/odile/sys/shelf"->at(0)'
BOTH_LAMPS = f'({{ {FIRST_LAMP}->look(), "/usr/odile/sys/shelf"->at(1)->look() }})'


def appoint(world: World, odile: Wiztool) -> None:
    with world.step("create the admin, who appoints a programmer"):
        odile.register("admin")
        odile.run("grant odile access")
        odile.run("grant odile / full")
        odile.quit()
        odile.register("odile")


def build_lamps(world: World, odile: Wiztool) -> None:
    """The steps that the kernel library and the cloud server have in common."""
    with world.step("evaluate code"):
        odile.gives("6 * 7", "42")
        odile.gives('implode(explode("a-b-c", "-")[1 ..], "+")', '"b+c"')
        odile.gives('map_values(([ "b" : 2.5, "a" : ({ 1, nil }) ]))', "({ ({ 1, nil }), 2.5 })")
        odile.gives('sscanf("12 gold", "%d %s", a, b), ({ a, b })', '({ 12, "gold" })')
    with world.step("write two files in the editor"):
        for folder in ("", "/lib", "/obj", "/sys"):
            odile.run("mkdir /usr/odile" + folder)
        odile.write("/usr/odile/lib/fuel.c", LAMP_BASE)
        odile.write("/usr/odile/obj/lamp.c", LAMP)
    with world.step("compile, clone, and keep state per clone"):
        odile.write("/usr/odile/sys/shelf.c", """
            object *lamps;
            void put(object lamp) { lamps = ((lamps) ? lamps : ({ })) + ({ lamp }); }
            object at(int i) { return lamps[i]; }
        """)
        odile.run("compile /usr/odile/obj/lamp.c /usr/odile/sys/shelf.c")
        for oil in (3, 40):
            lamp = odile.store("clone /usr/odile/obj/lamp")
            odile.gives(f'"/usr/odile/sys/shelf"->put({lamp}), {lamp}->fill({oil})', "nil")
        odile.gives(BOTH_LAMPS, '({ "brass/dim/3", "brass/dim/40" })')
    with world.step("recompile a live object"):
        odile.ed("/usr/odile/obj/lamp.c", "%s/brass/copper/", "1a", "mapping spare;", ".")
        odile.run("compile /usr/odile/obj/lamp.c")
        odile.gives(BOTH_LAMPS, '({ "copper/dim/3", "copper/dim/40" })')
    with world.step("a compile error names its file and line"):
        odile.write("/usr/odile/sys/broken.c", "int one() { return 1; }\nint two() { return 2 +; }\n")
        find(r"/usr/odile/sys/broken\.c, 2: ", odile.provoke("compile /usr/odile/sys/broken.c"))
        odile.gives('find_object("/usr/odile/sys/broken")', "nil")
    with world.step("a run-time error is reported with its trace"):
        odile.gives(f"{FIRST_LAMP}->share(0)", "Error: Division by zero.")
        world.await_log(r"Division by zero.* 4 +share +/usr/odile/obj/lamp")
    with world.step("run out of ticks, then out of stack"):
        find("Out of ticks", odile.provoke("code { for (;;) ; }"))
        odile.gives(f"{FIRST_LAMP}->burn(0)", "Error: Stack overflow.")
    with world.step("a failed atomic function leaves nothing behind"):
        odile.gives(f"{FIRST_LAMP}->topple()", "Error: Toppled.")
        find("^Error: .*atomic", odile.value(f"{FIRST_LAMP}->spill()"))
        odile.gives(f"{FIRST_LAMP}->level()", "3")
        check((world.base / "usr/odile/spilt").exists(), False)
    with world.step("callouts run"):
        odile.gives(f"{FIRST_LAMP}->later(1, 0), {FIRST_LAMP}->later(2, 0.05)", "nil")
        odile.comes_to(f"{FIRST_LAMP}->level()", "6")
    with world.step("swap everything out and carry on"):
        odile.run("swapout")
        odile.gives(BOTH_LAMPS, '({ "copper/dim/6", "copper/dim/40" })')
    with world.step("the status command"):
        find(r"Objects: +\d+.*Users: +1 ", odile.run("status"))


def converse(world: World, odile: Wiztool, guest: Wiztool) -> None:
    with world.step("a second programmer logs in and the two talk"):
        odile.run("grant mira access")
        guest.register("mira")
        odile.expect("Mira logs in.\n")
        guest.run("say the wick is trimmed")
        odile.expect("Mira says: the wick is trimmed\n")
        odile.run("tell mira thank you")
        guest.expect("Odile tells you: thank you\n")
    with world.step("one programmer cannot write another's files"):
        guest.gives('write_file("/usr/odile/note", "x")', "Error: Access denied.")
        guest.gives('write_file("/usr/mira/note", "x")', "1")


def update_kernel(world: World, auto: str) -> None:
    """Drop the kernel library's two uses of ST_PRECOMPILED, which DGD 1.7 does not define."""
    world.edit(auto, "process_precompiled(status[ST_PRECOMPILED]);", "")
    world.edit(auto, "obj == ST_PRECOMPILED", "FALSE")


def kernellib(world: World) -> None:
    telnet, binary = free_ports(2)
    world.configure("kernel.dgd", "src", [telnet], [binary])
    update_kernel(world, "src/kernel/lib/auto.c")
    odile, guest = Wiztool(world, telnet), Wiztool(world, telnet)

    with world.step("cold boot"):
        world.boot("Initialization complete")
    appoint(world, odile)
    build_lamps(world, odile)
    with world.step("upgrade an inherited library"):
        odile.ed("/usr/odile/lib/fuel.c", "%s/dim/bright/", "0a", "private string wick;", ".")
        odile.run("destruct /usr/odile/lib/fuel")
        odile.gives(BOTH_LAMPS, '({ "copper/dim/6", "copper/dim/40" })')
        odile.run("compile /usr/odile/obj/lamp.c")
        odile.gives(BOTH_LAMPS, '({ "copper/bright/6", "copper/bright/40" })')
    converse(world, odile, guest)
    with world.step("a tick quota binds its owner only"):
        plenty = "status()[ST_TICKS] > 100000"
        guest.gives(plenty, "1")
        odile.run("quota mira ticks 100000")
        guest.gives(plenty, "0")
        odile.gives(plenty, "1")
    with world.step("a dropped connection is noticed"):
        guest.close()
        odile.expect("Mira disconnected.\n")
    with world.step("snapshot with a callout pending, and shut down"):
        odile.gives(f"{FIRST_LAMP}->later(100, 2)", "nil")
        odile.run("statedump")
        odile.send("shutdown")
        world.await_exit()
    with world.step("restart from the snapshot"):
        world.boot("State restored", world.snapshot)
        odile.login("odile")
        odile.comes_to(BOTH_LAMPS, '({ "copper/bright/106", "copper/bright/40" })')
    with world.step("hotboot keeps the connection"):
        odile.write("/usr/System/hotboot.c", "void go() { dump_state(TRUE); shutdown(TRUE); }\n")
        odile.run("compile /usr/System/hotboot.c")
        start = len(world.log())
        odile.gives('"/usr/System/hotboot"->go()', "nil")
        world.await_log("State restored", start)
        odile.gives(BOTH_LAMPS, '({ "copper/bright/106", "copper/bright/40" })')
    with world.step("log in on the binary port"):
        guest.port = binary
        odile.quit()
        guest.login("odile")
        guest.gives(f"{FIRST_LAMP}->share(2)", "53")
    with world.step("SIGTERM shuts down"):
        world.await_exit(terminate=True)
