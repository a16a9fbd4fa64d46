/* Takes many runs through one process, within limits that they share. */
#pragma once

#include "engine/run.h"

typedef struct {
	const kf_engine *engine;
	size_t count;
	double seconds; /* after which all are interrupted; 0 for never */

	/*
	 * The run for INDEX in ENGINE, or NULL if there is nothing to do. The next is opened once
	 * this returns, or has ended *TURN and cleared it.
	 */
	kf_run *(*open)(void *data, size_t index, const kf_engine *engine, kf_turn **turn);
	/* FAILURE is NULL if the run has finished. Returning false ends the crew's work. */
	bool (*close)(void *data, size_t index, const kf_run *run, const GError *failure,
		      GError **error);
	const kf_run_observer *observer; /* may be NULL */
	void *data;
} kf_crew;

/* A spent budget, quota or disk starts no more runs, and is a KF_ERROR_PAUSED. */
bool kf_crew_work(const kf_crew *crew, GError **error);
