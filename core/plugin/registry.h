/* The tools that this kflow has, found without running any plugin's code in this process. */
#pragma once

#include "base/json.h"

typedef struct kf_registry kf_registry;

typedef struct {
	char *name; /* its file's name without ".so" */
	char *path;
	unsigned needs; /* KFLOW_NEEDS_* */
} kf_plugin;

typedef struct {
	const kf_plugin *plugin;
	char *name;
	char *description;
	json_t *arguments; /* schemas of objects; see base/schema.h */
	json_t *results;
	bool read_only;
	bool has_shape;
	unsigned timeout; /* seconds */
} kf_tool;

/*
 * Looks in $KFLOW_PLUGIN_PATH, the user's plugins folder and kflow's own. A file that cannot be
 * used is named on standard error and skipped.
 */
kf_registry *kf_registry_load(GError **error);
void kf_registry_free(kf_registry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_registry, kf_registry_free)

/* Fails with KF_ERROR_INPUT, as in "unknown tool 'greper'; did you mean 'grepper'?". */
const kf_tool *kf_registry_find(const kf_registry *registry, const char *name, GError **error);
/* All kf_tool, sorted by name. */
const GPtrArray *kf_registry_tools(const kf_registry *registry);

bool kf_tool_check_name(const char *name, GError **error);
