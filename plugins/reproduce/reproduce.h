#pragma once

#include "lib/crash/match.h"
#include "lib/each.h"
#include "lib/fields.h"

extern const kflow_tool survey_tool, try_tool, accept_tool, judge_tool, bundle_tool;

/* machine.c. What a model may change about the VM. */
json_t *machine_describe(void);
/* A copy of SETUP with the changes that ARGS asks for, or NULL after a mistake. */
json_t *machine_apply(kflow_call *call, const json_t *setup, const json_t *args);

/* judge.c. Appends to WHY a sentence on how an attempt's crash relates to the report's. */
kf_match attempt_match(const json_t *attempt, const kf_crash *reported, GString *why);

/* hardware.c. The device that the code in PATH drives if no VM has one, or NULL. */
char *find_hardware(kflow_call *call, const char *path);

static inline kf_crash *read_report(const json_t *args)
{
	const char *report = text_of(args, "CrashReport");

	return kf_crash_read(report, strlen(report), NULL);
}
