/* Works on numbered items side by side, and takes the results in order. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

typedef struct {
	/* Runs on any thread, beside other items. It may leave *FINDING NULL. False is a failure.
	 */
	bool (*study)(unsigned item, void **finding, void *data);
	/* Is lent each finding, one at a time and in order. False ends the work. */
	bool (*take)(unsigned item, void *finding, void *data);
	GDestroyNotify free_finding;
} kf_ordered_work;

/* Returns false if an item fails or the call is cancelled. */
bool kf_work_in_order(kflow_call *call, unsigned count, const kf_ordered_work *work, void *data);
