/*
 * The auto object, which every other object but the driver inherits.
 *
 * It replaces each kfun that could do harm with one that first asks who is calling. No heir can
 * get past these: `::write_file()` in an heir is the function here, not the kfun, and calls from
 * here to a static function cannot be overridden.
 *
 * An object's rights follow from its name alone (see domain_of). Checking them reads no variable
 * and asks no daemon, so it never makes two tasks conflict.
 */

#include <status.h>
#include <system.h>
#include <trace.h>
#include <type.h>

#include "/sys/lib/auto/paths.c"
#include "/sys/lib/auto/rights.c"
#include "/sys/lib/auto/files.c"
#include "/sys/lib/auto/objects.c"
#include "/sys/lib/auto/tasks.c"
#include "/sys/lib/auto/server.c"
