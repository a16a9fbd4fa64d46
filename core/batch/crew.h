/* Takes many runs through one process, within limits that they share. */
#pragma once

#include "engine/run.h"

typedef struct {
	const kf_engine *engine;
	size_t count;
	double seconds; /* after which all are interrupted; 0 for never */

	/* The run for INDEX in ENGINE, or NULL if there is nothing to do. Called in turn. */
	kf_run *(*open)(void *data, size_t index, const kf_engine *engine);
	/* FAILURE is NULL if the run has finished. Returning false ends the crew's work. */
	bool (*close)(void *data, size_t index, const kf_run *run, const GError *failure,
		      GError **error);
	const kf_run_observer *observer; /* may be NULL */
	void *data;
} kf_crew;

/* A spent budget, quota or disk starts no more runs, and is a KF_ERROR_PAUSED. */
bool kf_crew_work(const kf_crew *crew, GError **error);
