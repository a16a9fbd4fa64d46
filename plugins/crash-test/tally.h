/*
 * A tally sums up the attempts on one kernel. It is JSON, since a flow carries it from one wave
 * of attempts to the next:
 *
 *   Attempts, Hits  how many there were, and how many showed the crash under study
 *   Excused         1 if a boot failed without a report, and was not counted
 *   Crashes         the hits, one for each title
 *   Other           the first crash that was no hit
 *   BootCrash       what the kernel reported while booting
 *   Failure         the first attempt that did not boot, or did not run the reproducer
 *   Ran             the first attempt in which the kernel came to no harm
 */
#pragma once

#include "crash-test.h"

typedef struct {
	const json_t *setup;
	const char *report;     /* the user's, or "" */
	const json_t *baseline; /* the unpatched kernel's tally; NULL while that is being made */
	json_t *tally;
} trial;

static inline int count_of(const json_t *tally, const char *name)
{
	return (int)kflow_int(tally, name, 0);
}

/* The chance that a kernel with this BASELINE gets through ATTEMPTS more without the crash. */
double chance_of_missing(const json_t *baseline, int attempts);
/* {"Verdict", "CrashTitle", "Crash", "Details"} once the attempts are over. */
json_t *conclude(const trial *self);
