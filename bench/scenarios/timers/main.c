/* The cost of a task that uses a timer, while PENDING of them are waiting. */

inherit "/lib/crew";

static void setup() { hire(1000, 2000); }
static mixed result() { return 0; }
