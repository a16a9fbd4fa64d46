/* The architectures that kernels and reproducers are built for. */
#pragma once

#include "lib/build/dotconfig.h"
#include "sandbox.h"

typedef struct {
	const char *name;       /* Go's, as syzkaller has it */
	const char *aliases;    /* others that people type, each between spaces */
	const char *kbuild;     /* ARCH= */
	const char *option;     /* that is set in its configs */
	const char *image;      /* the last part is also the make target */
	const char *defconfig;  /* the make target */
	const char *triples[4]; /* of cross compilers, Debian's first */
} arch;

/* NULL after a mistake, which names FIELD. */
const arch *arch_named(kflow_call *call, const char *field, const char *name);
/* NULL if the config does not say. */
const arch *arch_of_config(const kf_dotconfig *config);
/* Whether this machine's own gcc can build a kernel for it. */
bool arch_is_native(const arch *target);
