/* The worker's command line, which plugin/protocol.h explains. */
#pragma once

#include "base/error.h"

typedef struct {
	const char *plugin;
	GPtrArray *readable;
	GPtrArray *objects; /* ends in NULL */
	const char *cache, *data;
	guint64 memory_mb;
	bool without_landlock, without_confinement;

	const char *trees_module; /* a path that stays loadable once the worker is confined */
} kf_worker_settings;

extern kf_worker_settings kf_settings;
