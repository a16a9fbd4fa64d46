#include "engine/host-grants.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/schema.h"
#include "base/util.h"
#include "plugin/protocol.h"

static bool is_url(const char *text)
{
	const char *scheme = g_uri_peek_scheme(text);

	return scheme && g_str_has_prefix(text + strlen(scheme), "://");
}

static bool names_path(const char *format, const char *text)
{
	if (g_strcmp0(format, "program") == 0)
		return strchr(text, '/') && g_file_test(text, G_FILE_TEST_IS_DIR);
	return g_strcmp0(format, "path") == 0 && *text && !is_url(text);
}

/* Returns what is to stand in the place of VALUE. */
static json_t *add_input(GPtrArray *inputs, const json_t *schema, json_t *value)
{
	const char *text = json_string_value(value);

	kf_grants_add_inputs(inputs, schema, value);
	if (!text || !names_path(kf_json_string(schema, "format"), text))
		return json_incref(value);

	g_autofree char *path = g_canonicalize_filename(text, NULL);
	if (!g_ptr_array_find_with_equal_func(inputs, path, g_str_equal, NULL))
		g_ptr_array_add(inputs, g_strdup(path));
	return kf_json_text(path, -1);
}

void kf_grants_add_inputs(GPtrArray *inputs, const json_t *schema, json_t *values)
{
	const json_t *items = json_object_get(schema, "items");

	for (size_t i = 0; items && i < json_array_size(values); i++)
		json_array_set_new(values, i, add_input(inputs, items, json_array_get(values, i)));
	kf_json_each_member(field, json_object_get(schema, "properties")) {
		const char *name = kf_json_key(field);
		json_t *value = json_object_get(values, name);

		if (value)
			json_object_set_new(values, name, add_input(inputs, field, value));
	}
}

static bool lies_in(const char *path, const char *root)
{
	size_t length = g_str_equal(root, "/") ? 0 : strlen(root);

	return strncmp(path, root, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

bool kf_grants_cover(const GPtrArray *inputs, const char *path)
{
	g_autofree char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;

	if (!real)
		return false;
	kf_each(const char, input, inputs) {
		g_autofree char *root = realpath(input, NULL);

		if (root && lies_in(real, root))
			return true;
	}
	return false;
}

static bool grant_folder(GStrvBuilder *grants, const char *option, kf_home home, const char *name,
			 GError **error)
{
	g_autofree char *folder = kf_home_folder(home, name, error);

	if (folder)
		g_strv_builder_add_many(grants, option, folder, NULL);
	return folder;
}

/* Where there is no repository, the tool hears so if it reads. Many never do. */
static void grant_objects(GStrvBuilder *grants, kf_workspace *workspace)
{
	for (const char *const *folder = kf_workspace_object_folders(workspace, NULL);
	     folder && *folder; folder++)
		g_strv_builder_add_many(grants, KF_WORKER_OBJECTS, *folder, NULL);
}

static char *folder_of(const kf_plugin *plugin)
{
	if (plugin->needs & KFLOW_NEEDS_SHARED)
		return g_strdup("shared");
	return g_build_filename("plugins", plugin->name, NULL);
}

bool kf_grants_cache_holds(const kf_plugin *plugin, const char *path)
{
	g_autofree char *own = folder_of(plugin);
	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(folders, kf_home_path(KF_HOME_CACHE, own));
	return plugin->needs & KFLOW_NEEDS_CACHE && kf_grants_cover(folders, path);
}

char **kf_grants_for(const kf_call *call, const GPtrArray *inputs, GError **error)
{
	const kf_plugin *plugin = call->tool->plugin;
	g_autoptr(GStrvBuilder) grants = g_strv_builder_new();
	g_autofree char *own = folder_of(plugin);

	if (plugin->needs & KFLOW_NEEDS_READ && call->workspace)
		grant_objects(grants, call->workspace);
	if (plugin->needs & KFLOW_NEEDS_INPUTS)
		kf_each(const char, input, inputs)
			g_strv_builder_add_many(grants, KF_WORKER_READ, input, NULL);
	if ((plugin->needs & KFLOW_NEEDS_CACHE &&
	     !grant_folder(grants, KF_WORKER_CACHE, KF_HOME_CACHE, own, error)) ||
	    (plugin->needs & KFLOW_NEEDS_DATA &&
	     !grant_folder(grants, KF_WORKER_DATA, KF_HOME_DATA, own, error)) ||
	    (plugin->needs & KFLOW_NEEDS_SANDBOX &&
	     !grant_folder(grants, KF_WORKER_READ, KF_HOME_CACHE, "sandbox/layers", error)))
		return NULL;
	return g_strv_builder_end(grants);
}
