/* The architectures that a flow's TargetArch can name. */
#pragma once

#include <kflow/plugin.h>

typedef struct {
	const char *name;   /* as Go and syzkaller spell it */
	const char *folder; /* in arch/ */
	const char *aliases[4];
	const char *make_name; /* what a build gives as ARCH= */
	const char *defconfig; /* in the folder's configs/ */
	/* The option that tells it from others in its folder, if any, and whether that is on. */
	const char *wide_option;
	bool is_wide;
	/* What stands before "sys_" and "compat_sys_" where system calls have wrappers. */
	const char *call_prefix, *compat_prefix;
} kf_arch;

/* Takes other usual spellings too, in any case. An unknown name is the caller's mistake. */
const kf_arch *kf_arch_find(kflow_call *call, const char *name);
