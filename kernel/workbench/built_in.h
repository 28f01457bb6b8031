/* The LPC code that `--run` and `--check` bring with them. */
#ifndef KERNEL_WORKBENCH_BUILT_IN_H
#define KERNEL_WORKBENCH_BUILT_IN_H

/* The folder of its programs. */
#define BUILT_IN "/.hydra"

/* The world of --run. */
extern const char built_in_config[];
extern const char built_in_driver[];
extern const char built_in_auto[];

/* The two programs of --check; see kernel/workbench/check.c. */
extern const char built_in_relay[];
extern const char built_in_agent[];

#endif
