/* What all hosts in a process share: workers, sandboxes, and the limits on them. */
#pragma once

#include "base/gate.h"
#include "engine/config.h"
#include "plugin/pool.h"

typedef struct {
	kf_pool *workers;
	kf_gate builds;         /* commands in a sandbox that leave a layer */
	kf_gate commands;       /* the others */
	kf_gate requests;       /* to models; only a batch sets a limit */
	kf_gate downloads;      /* likewise */
	unsigned sandbox_calls; /* those too that wait for a layer which another is building */
	kf_waiters sandbox_onlookers;
	bool serves_many; /* runs, so that a cache is worth waiting for */
	GData *state;     /* of services: g_datalist_get_data() and its kin */
} kf_commons;

kf_commons *kf_commons_new(const kf_config *config);
kf_commons *kf_commons_ref(kf_commons *commons);
/* The last one ends all workers and sandboxes. */
void kf_commons_unref(kf_commons *commons);

/* Waits while the work that stands in line is enough to keep the workers, builds or VMs busy. */
bool kf_commons_await_room(kf_commons *commons, GError **error);
