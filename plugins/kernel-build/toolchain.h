/* From the Compiler argument to the programs that Kbuild is to use. */
#pragma once

#include "arch.h"

typedef struct {
	json_t *variables; /* for make's command line */
	json_t *programs;  /* whose replacement calls for a new build */
	json_t *folders;   /* that the sandbox must show */
} toolchain;

/* COMPILER is a program, a folder, or a version line as in syzbot's reports. */
bool toolchain_find(kflow_call *call, const char *compiler, const arch *target, toolchain *found);
void toolchain_clear(toolchain *self);
