/*
 * One attempt: a fresh VM, a reproducer, and what became of the kernel. Link kf_attempt, and
 * declare KFLOW_NEEDS_SANDBOX. plugins/crash-test/README.md has the fields of an attempt.
 */
#pragma once

#include "lib/fields.h"

#define KF_ATTEMPT_ARGUMENTS                                                               \
	KFLOW_FIELD("Setup", KFLOW_OBJECT, "From the flow prepare-repro"),                 \
		KFLOW_FIELD("CrashReport", OPTIONAL_STRING, "The crash that is expected"), \
		KFLOW_FIELD("Layer", KFLOW_STRING, "From kernel-build"),                   \
		KFLOW_FIELD("Kernel", KFLOW_STRING, "The same"),                           \
		KFLOW_FIELD("VmlinuxFile", KFLOW_STRING, "The same"),                      \
		KFLOW_FIELD("Modules", STRINGS, "The same")

/* ARGS has the fields above, and SETUP stands in for its own. NULL after an error. */
json_t *kf_attempt_run(kflow_call *call, const json_t *args, const json_t *setup);
