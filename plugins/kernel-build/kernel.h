/* Which kernel a call is about: its config, architecture, compiler and side of the workspace. */
#pragma once

#include "toolchain.h"

typedef struct {
	kflow_call *call;
	const arch *arch;
	toolchain tools;
	kf_dotconfig *wanted; /* what the caller asked for */
	char *options;        /* what goes over the base config */
	char *base_config;    /* a make target, or "" */
	char *key;            /* builds with the same key may start from each other */
	json_t *make;
	kflow_side side;
	kflow_side ground; /* the side that is built once and cached: the base, if there is one */
} kernel;

#define KERNEL_ARGUMENTS                                                                           \
	KFLOW_FIELD("KernelConfig", KFLOW_STRING | KFLOW_OPTIONAL,                                 \
		    "The text of a .config or of a fragment; by default, defconfig with KASAN"),   \
		KFLOW_FIELD("BaseConfig", KFLOW_STRING | KFLOW_OPTIONAL,                           \
			    "The make target that a fragment goes over, such as tinyconfig"),      \
		KFLOW_FIELD("EnableConfigs", KFLOW_STRING | KFLOW_LIST | KFLOW_OPTIONAL,           \
			    "More options to turn on, each as NAME or NAME=VALUE"),                \
		KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL,                           \
			    "amd64, arm64, 386, arm, ...; by default the config's, or amd64"),     \
		KFLOW_FIELD(                                                                       \
			"Compiler", KFLOW_STRING | KFLOW_OPTIONAL,                                 \
			"gcc, clang, another name, or a folder; by default the config's kind"),    \
		KFLOW_FIELD(                                                                       \
			"Side", KFLOW_STRING | KFLOW_OPTIONAL,                                     \
			"base; start, which adds the change; or current, the default, which adds " \
			"the edits too",                                                           \
			.choices = KFLOW_CHOICES("current", "start", "base"))

/* SELF must start zeroed, and be cleared whatever this returns. */
bool kernel_init(kernel *self, kflow_call *call, const json_t *args);
void kernel_clear(kernel *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kernel, kernel_clear)

/*
 * A request to run SCRIPT in /out, with the make command as its arguments, on the layer of the
 * reply UNDER. That is NULL for the ground, which starts from the nearest one of another commit.
 */
json_t *kernel_request(const kernel *self, kflow_side side, const char *script,
		       const json_t *under);
/* The paths that differ from the side FROM to TO, deleted ones included. */
json_t *kernel_changes(const kernel *self, kflow_side from, kflow_side to);
