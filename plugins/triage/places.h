/* What a file's place in a Linux tree says about it. */
#pragma once

#include "lib/arch/arch.h"

typedef enum {
	EFFECT_KERNEL, /* it may change the target's kernel; none of the others can */
	EFFECT_DOCUMENTATION,
	EFFECT_USER_SPACE,
	EFFECT_OTHER_ARCH,
	EFFECT_COMMENTS,
	EFFECT_NOT_COMPILED,
	EFFECT_COUNT,
} effect;

/* A folder's path ends in a slash. */
effect place_effect(const kf_arch *target, const char *path);

/* Whether the tree's top-level Makefiles name PATH only for targets that build no kernel. */
bool place_is_side_target(const char *path);
/* Whether the build turns the comments of this source file into data. */
bool place_has_live_comments(const char *path);
