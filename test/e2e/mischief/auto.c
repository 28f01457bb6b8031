#include "/mischief.h"

mixed held;

static void create() { held = ({ mischief() }); }
void hold_on(mixed thing) { held = ({ held, thing }); mischief(); held = held[1]; }
atomic void atomic_use() { held = ([ 1 : held ]); mischief(); held = nil; }
object operator+ (mixed right) { mischief(); return this_object(); }
mixed operator[] (mixed index) { mischief(); return this_object(); }
void operator[]= (mixed index, mixed value) { mischief(); held = value; }

void dial() { connect("127.0.0.1", PORT); mischief(); }
void talk(int n) { send_message("line\n"); if (n % 8 == 0) send_close(); block_input(n % 8 == 1); mischief(); }
static int open() { send_message("hello\n"); mischief(); return 0; }
static void receive_message(string text) { mischief(); }
static void message_done() { mischief(); }
static void unconnected(int reason) { mischief(); }
static void close(int destructed) { mischief(); }

object self() { return this_object(); }
nomask void provoke() { mischief(); }
