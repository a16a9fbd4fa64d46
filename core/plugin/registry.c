#include "plugin/registry.h"

#include <fcntl.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"
#include "base/util.h"
#include "plugin/description.h"
#include "plugin/note.h"
#include "plugin/worker.h"

#define SUFFIX ".so"
#define DESCRIBE_SECONDS 10
#define DESCRIBE_MEMORY_MB 1024

/* A program may be linked with none. */
KF_TABLE(kf_tool_source, kf_tool_sources);
#pragma weak __start_kf_tool_sources
#pragma weak __stop_kf_tool_sources

/* A file that calls itself a plugin. */
typedef struct {
	kf_plugin plugin;
	struct stat file;
	bool taken_up;
	json_t *description; /* NULL until it is known, and if the plugin is of no use */
} candidate;

struct kf_registry {
	GPtrArray *candidates;
	GPtrArray *tools;
	GHashTable *by_name;
	GData *source_state;
	GPtrArray *listed; /* what kf_registry_tools() last returned */
};

static void candidate_free(candidate *found)
{
	g_free(found->plugin.name);
	g_free(found->plugin.path);
	json_decref(found->description);
	g_free(found);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(candidate, candidate_free)

static void skip(const char *path, const GError *why)
{
	kf_warn("skipping %s: %s", path, why->message);
}

static candidate *examine(const char *path, GError **error)
{
	g_autoptr(candidate) found = g_new0(candidate, 1);
	g_autofree char *name = g_path_get_basename(path);
	kf_autoclose int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0 || fstat(fd, &found->file) < 0) {
		kf_fail_errno(error, "cannot read it");
		return NULL;
	}
	if (!kf_note_read(fd, &found->plugin.needs, error))
		return NULL;
	found->plugin.name = g_strndup(name, strlen(name) - strlen(SUFFIX));
	found->plugin.path = g_strdup(path);
	return g_steal_pointer(&found);
}

static void add_file(kf_registry *registry, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(candidate) found = examine(path, &error);

	if (!found) {
		skip(path, error);
		return;
	}
	kf_each(const candidate, other, registry->candidates) {
		if (other->file.st_dev == found->file.st_dev &&
		    other->file.st_ino == found->file.st_ino)
			return;
		/* They would share their cache and data. */
		if (g_str_equal(other->plugin.name, found->plugin.name)) {
			kf_warn("skipping %s: duplicate plugin name; %s comes first", path,
				other->plugin.path);
			return;
		}
	}
	g_ptr_array_add(registry->candidates, g_steal_pointer(&found));
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_folder(kf_registry *registry, const char *folder, GError **error)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	if (!entries)
		return false;
	for (const char *name; (name = g_dir_read_name(entries));)
		if (*name != '.' && g_str_has_suffix(name, SUFFIX))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, by_text);
	kf_each(const char, path, paths)
		add_file(registry, path);
	return true;
}

/* Unlike in PATH, an empty entry is not the current folder: that is often the tree under study. */
static void add_search_path(kf_registry *registry)
{
	const char *search_path = g_getenv("KFLOW_PLUGIN_PATH");
	g_auto(GStrv) entries = g_strsplit(search_path ? search_path : "", ":", -1);

	for (char **entry = entries; *entry; entry++) {
		g_autofree char *path = g_canonicalize_filename(*entry, NULL);
		g_autoptr(GError) error = NULL;

		if (!**entry)
			continue;
		if (g_str_has_suffix(path, SUFFIX) && !g_file_test(path, G_FILE_TEST_IS_DIR))
			add_file(registry, path);
		else if (!add_folder(registry, path, &error))
			kf_warn("KFLOW_PLUGIN_PATH: %s", error->message);
	}
}

static json_t *ask_for_description(const kf_plugin *plugin, GError **error)
{
	g_autoptr(json_t) request = json_pack("{s:s}", "do", "describe");
	g_autoptr(kf_worker) worker = kf_worker_start(
		plugin, NULL, &(kf_worker_options){ .memory_mb = DESCRIBE_MEMORY_MB }, error);
	g_auto(kf_message) reply = {};

	if (!worker)
		return NULL;
	kf_worker_begin(worker, DESCRIBE_SECONDS);
	if (!kf_worker_send(worker, request, NULL, error) ||
	    !kf_worker_receive(worker, &reply, error) || !kf_message_check(reply.json, error))
		return NULL;

	json_t *description = json_object_get(reply.json, "results");
	return kf_description_check(description, error) ? json_incref(description) : NULL;
}

static bool describe(size_t index, void *unknown, GError **error)
{
	candidate *found = g_ptr_array_index((GPtrArray *)unknown, index);
	g_autoptr(GError) fault = NULL;

	found->description = ask_for_description(&found->plugin, &fault);
	if (!kf_task_check(error))
		return false;
	if (found->description)
		kf_description_remember(&found->plugin, &found->file, found->description);
	else
		skip(found->plugin.path, fault);
	return true;
}

static bool describe_unknown(const GPtrArray *candidates, GError **error)
{
	g_autoptr(GPtrArray) unknown = g_ptr_array_new();

	kf_each(candidate, found, candidates)
		if (!found->description)
			g_ptr_array_add(unknown, found);
	if (unknown->len == 0)
		return true;
	return kf_worker_check_kernel(error) &&
	       kf_task_map(unknown->len, 2 * g_get_num_processors(), describe, unknown, error);
}

static void add_tools(kf_registry *registry, const candidate *found)
{
	kf_json_each(entry, found->description) {
		const char *name = kf_json_string(entry, "name");
		const kf_tool *other = g_hash_table_lookup(registry->by_name, name);

		if (other) {
			kf_warn("skipping tool '%s' of %s: duplicate name; %s comes first", name,
				found->plugin.path, other->plugin->path);
			continue;
		}

		kf_tool *tool = kf_tool_new(&found->plugin, entry);
		g_ptr_array_add(registry->tools, tool);
		g_hash_table_insert(registry->by_name, tool->name, tool);
	}
}

static int by_tool_name(const void *a, const void *b)
{
	return strcmp((*(const kf_tool *const *)a)->name, (*(const kf_tool *const *)b)->name);
}

/* Adds the candidates' tools. With TOOL, it puts off those that the build knows to lack it. */
static bool take_up(kf_registry *registry, const char *tool, GError **error)
{
	g_autoptr(GPtrArray) taken = g_ptr_array_new();

	kf_each(candidate, found, registry->candidates) {
		if (found->taken_up ||
		    (tool && kf_description_lacks(&found->plugin, &found->file, tool)))
			continue;
		found->taken_up = true;
		found->description = kf_description_recall(&found->plugin, &found->file);
		g_ptr_array_add(taken, found);
	}
	if (!describe_unknown(taken, error))
		return false;
	kf_each(const candidate, found, taken)
		add_tools(registry, found);
	g_ptr_array_sort(registry->tools, by_tool_name);
	return true;
}

kf_registry *kf_registry_load(GError **error)
{
	return kf_registry_load_for(NULL, error);
}

kf_registry *kf_registry_load_for(const char *tool, GError **error)
{
	g_autoptr(kf_registry) registry = g_new0(kf_registry, 1);
	g_autofree char *users = kf_home_path(KF_HOME_CONFIG, "plugins");
	g_autofree char *shipped = kf_prefix_path("lib/kflow/plugins");

	registry->candidates = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
	registry->tools = g_ptr_array_new_with_free_func((GDestroyNotify)kf_tool_free);
	registry->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	registry->listed = g_ptr_array_new();

	add_search_path(registry);
	if ((g_file_test(users, G_FILE_TEST_EXISTS) && !add_folder(registry, users, error)) ||
	    !add_folder(registry, shipped, error)) {
		kf_fail_in(error, "cannot look for plugins");
		return NULL;
	}
	if (!take_up(registry, tool, error))
		return NULL;
	/* The message about an unknown name suggests one of all the others. */
	if (tool && !g_hash_table_contains(registry->by_name, tool) &&
	    !take_up(registry, NULL, error))
		return NULL;
	return g_steal_pointer(&registry);
}

void kf_registry_free(kf_registry *registry)
{
	if (!registry)
		return;
	g_ptr_array_unref(registry->listed);
	g_datalist_clear(&registry->source_state);
	g_hash_table_unref(registry->by_name);
	g_ptr_array_unref(registry->tools);
	g_ptr_array_unref(registry->candidates);
	g_free(registry);
}

/* Adds the plugins' tools, and those of the sources that NAME could be among. */
static bool gather(const kf_registry *registry, const char *name, GPtrArray *tools, GError **error)
{
	g_ptr_array_extend(tools, registry->tools, NULL, NULL);
	for (const kf_tool_source *const *source = __start_kf_tool_sources;
	     source < __stop_kf_tool_sources; source++)
		if (!(*source)->add_tools((GData **)&registry->source_state, name, tools, error))
			return false;
	return true;
}

const kf_tool *kf_registry_find(const kf_registry *registry, const char *name, GError **error)
{
	const kf_tool *wanted = g_hash_table_lookup(registry->by_name, name);

	if (wanted)
		return wanted;

	g_autoptr(GPtrArray) tools = g_ptr_array_new();
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	if (!gather(registry, name, tools, error))
		return NULL;
	kf_each(const kf_tool, tool, tools) {
		if (g_str_equal(tool->name, name))
			return tool;
		g_ptr_array_add(names, tool->name);
	}

	g_autofree char *hint = kf_text_suggest(name, names);
	kf_fail(error, KF_ERROR_INPUT, "unknown tool '%s'%s", name, hint);
	return NULL;
}

GPtrArray *kf_registry_match(const kf_registry *registry, const char *prefix, GError **error)
{
	g_autoptr(GPtrArray) tools = g_ptr_array_new();
	g_autoptr(GPtrArray) matches = g_ptr_array_new();

	if (!gather(registry, prefix, tools, error))
		return NULL;
	kf_each(kf_tool, tool, tools)
		if (g_str_has_prefix(tool->name, prefix))
			g_ptr_array_add(matches, tool);
	if (!matches->len) {
		kf_fail(error, KF_ERROR_INPUT, "no tool's name starts with '%s'", prefix);
		return NULL;
	}
	g_ptr_array_sort(matches, by_tool_name);
	return g_steal_pointer(&matches);
}

const GPtrArray *kf_registry_tools(const kf_registry *registry)
{
	g_autoptr(GError) error = NULL;

	g_ptr_array_set_size(registry->listed, 0);
	if (!gather(registry, NULL, registry->listed, &error))
		kf_warn("%s", error->message);
	g_ptr_array_sort(registry->listed, by_tool_name);
	return registry->listed;
}

const GPtrArray *kf_registry_plugin_tools(const kf_registry *registry)
{
	return registry->tools;
}
