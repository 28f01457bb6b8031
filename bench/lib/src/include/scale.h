/* How many times its usual work a workload does. `run --scale` replaces this file. */
#define SCALE 1
