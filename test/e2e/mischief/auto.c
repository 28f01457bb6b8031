#include "/mischief.h"

mixed held;

static void create() { held = ({ mischief() }); }
void hold_on(mixed thing) { held = ({ held, thing }); mischief(); held = held[1]; }
atomic void atomic_use() { held = ([ 1 : held ]); mischief(); held = nil; }
object operator+ (mixed right) { mischief(); return this_object(); }
mixed operator[] (mixed index) { mischief(); return this_object(); }
void operator[]= (mixed index, mixed value) { mischief(); held = value; }

object self() { return this_object(); }
nomask void provoke() { mischief(); }
