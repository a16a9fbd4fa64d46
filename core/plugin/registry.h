/* The tools that this kflow has, found without running any plugin's code in this process. */
#pragma once

#include "base/json.h"
#include "base/util.h"

typedef struct kf_registry kf_registry;

typedef struct {
	char *name; /* its file's name without ".so" */
	char *path;
	unsigned needs; /* KFLOW_NEEDS_* */
} kf_plugin;

typedef struct kf_tool {
	const kf_plugin *plugin;
	char *name;
	char *description;
	json_t *arguments; /* schemas of objects; see base/schema.h */
	json_t *results;
	bool read_only;
	bool has_shape;
	bool for_background;
	unsigned timeout; /* seconds */

	/* Only of a tool that no worker runs. ARGS fit, and so must the results. */
	json_t *(*call)(const struct kf_tool *tool, const json_t *args,
			void (*progress)(void *data, const char *line), void *data, GError **error);
} kf_tool;

/* Tools that are not plugins, and that cost time to find: those of MCP servers. */
typedef struct {
	/*
	 * Adds to TOOLS those that NAME could be among, or all if it is NULL. They may be kept in
	 * STATE, which lasts as long as the registry. This may wait.
	 */
	bool (*add_tools)(GData **state, const char *name, GPtrArray *tools, GError **error);
} kf_tool_source;

#define KF_TOOL_SOURCE(SOURCE) KF_TABLE_ENTRY(kf_tool_sources, SOURCE)

/*
 * Looks in $KFLOW_PLUGIN_PATH, the user's plugins folder and kflow's own. A file that cannot be
 * used is named on standard error and skipped.
 */
kf_registry *kf_registry_load(GError **error);
/* Sooner ready, but it may know no tool but TOOL. */
kf_registry *kf_registry_load_for(const char *tool, GError **error);
void kf_registry_free(kf_registry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_registry, kf_registry_free)

/* Fails with KF_ERROR_INPUT, as in "unknown tool 'greper'; did you mean 'grepper'?". */
const kf_tool *kf_registry_find(const kf_registry *registry, const char *name, GError **error);
/* Those whose names start with PREFIX. Fails with KF_ERROR_INPUT if there are none. */
GPtrArray *kf_registry_match(const kf_registry *registry, const char *prefix, GError **error);
/* All kf_tool, sorted by name. This starts every configured MCP server. */
const GPtrArray *kf_registry_tools(const kf_registry *registry);
/* Only those of plugins. */
const GPtrArray *kf_registry_plugin_tools(const kf_registry *registry);

bool kf_tool_check_name(const char *name, GError **error);
