/* Calls code that may fail or never end, without harm to the caller. */

#include <system.h>

/*
 * Returns ({ result }), or nil after an error, which ERRORS has then reported. The call has limits
 * of its own; the unlimited block keeps its ticks from being charged to the caller.
 */
static mixed *sandbox(object target, string function, mixed arguments...)
{
    catch {
        rlimits (-1; -1) {
            rlimits (TASK_STACK; TASK_TICKS) {
                return ({ call_other(target, function, arguments...) });
            }
        }
    }
    return nil;
}
