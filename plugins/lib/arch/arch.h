/* The architectures that a flow's TargetArch can name. */
#pragma once

#include <kflow/plugin.h>

typedef struct {
	const char *name;   /* as Go and syzkaller spell it */
	const char *folder; /* in arch/ */
	const char *aliases[4];
} kf_arch;

/* Takes other usual spellings too, in any case. An unknown name is the caller's mistake. */
const kf_arch *kf_arch_find(kflow_call *call, const char *name);
