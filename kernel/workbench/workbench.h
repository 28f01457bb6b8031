/* Working on LPC without a running world. Each command returns the exit status. */
#ifndef KERNEL_WORKBENCH_WORKBENCH_H
#define KERNEL_WORKBENCH_WORKBENCH_H

#include "config/command_line.h"

int workbench_run(const CommandLine *line);
int workbench_check(const CommandLine *line);

#endif
