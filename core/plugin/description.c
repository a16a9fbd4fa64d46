#include "plugin/description.h"

#include <kflow/plugin.h>
#include <string.h>

#include "base/files.h"
#include "base/schema.h"
#include "base/text.h"

#define CACHE_VERSION 1
/* The build describes the shipped plugins there, so that a first start is a warm one. */
#define BUILD_CACHE "lib/kflow/cache"
#define LONGEST_NAME 64
#define DEFAULT_TIMEOUT 300

static bool is_made_of(const char *name, const char *characters)
{
	size_t length = strlen(name);

	return length > 0 && length <= LONGEST_NAME && strspn(name, characters) == length;
}

static bool fail_name(GError **error, const char *kind, const char *name, const char *allowed)
{
	g_autofree char *shown = kf_text_excerpt(name, LONGEST_NAME + 16);

	return kf_fail(error, KF_ERROR_FAILED, "'%s' cannot name a %s: use 1 to %d %s", shown, kind,
		       LONGEST_NAME, allowed);
}

bool kf_tool_check_name(const char *name, GError **error)
{
	return (is_made_of(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_") && *name != '-') ||
	       fail_name(error, "tool", name, "letters, digits, '_' and '-' (not first)");
}

/* A result becomes a flow's variable, so its name must be an identifier. */
static bool check_field_name(const char *name, GError **error)
{
	return (is_made_of(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_") &&
		!g_ascii_isdigit(*name)) ||
	       fail_name(error, "field", name, "letters, '_' and digits (not first)");
}

static bool is_well_formed(const json_t *schema)
{
	static const char *const types[] = {
		"string", "integer", "number", "boolean", "array", "object", NULL,
	};
	const char *type = kf_json_string(schema, "type");
	const json_t *fields = json_object_get(schema, "properties");

	kf_json_each(required, json_object_get(schema, "required"))
		if (!json_is_string(required))
			return false;
	return json_is_object(schema) && (!fields || json_is_object(fields)) &&
	       (!json_object_get(schema, "type") || (type && g_strv_contains(types, type)));
}

static bool check_schema(const json_t *schema, unsigned depth, GError **error)
{
	const json_t *items = json_object_get(schema, "items");

	if (depth > KF_FIELD_DEPTH_LIMIT)
		return kf_fail(error, KF_ERROR_FAILED, "fields nest more than %d deep",
			       KF_FIELD_DEPTH_LIMIT);
	if (!is_well_formed(schema))
		return kf_fail(error, KF_ERROR_FAILED, "a schema is malformed");
	kf_json_each_member(field, json_object_get(schema, "properties"))
		if (!check_field_name(kf_json_key(field), error) ||
		    !check_schema(field, depth + 1, error))
			return false;
	return !items || check_schema(items, depth + 1, error);
}

static bool check_object(const json_t *shape, const char *part, GError **error)
{
	const json_t *schema = json_object_get(shape, part);

	if (!kf_schema_is(schema, "object"))
		return kf_fail(error, KF_ERROR_FAILED, "its %s are not an object", part);
	return check_schema(schema, 0, error);
}

bool kf_description_check_shape(const json_t *shape, GError **error)
{
	return check_object(shape, "arguments", error) && check_object(shape, "results", error);
}

bool kf_description_check(const json_t *description, GError **error)
{
	if (json_array_size(description) == 0)
		return kf_fail(error, KF_ERROR_FAILED, "it has no tools");
	kf_json_each(entry, description) {
		const char *name = kf_json_string(entry, "name");

		if (!kf_tool_check_name(name ? name : "", error))
			return false;
		if (!kf_description_check_shape(entry, error))
			return kf_fail_in(error, "tool '%s'", name);
	}
	return true;
}

kf_tool *kf_tool_new(const kf_plugin *plugin, const json_t *entry)
{
	const char *description = kf_json_string(entry, "description");
	json_int_t timeout = kf_json_int(entry, "timeout");
	kf_tool *tool = g_new0(kf_tool, 1);

	tool->plugin = plugin;
	tool->name = g_strdup(kf_json_string(entry, "name"));
	tool->description = g_strdup(description ? description : "");
	tool->arguments = json_incref(json_object_get(entry, "arguments"));
	tool->results = json_incref(json_object_get(entry, "results"));
	tool->read_only = !(plugin->needs & KFLOW_NEEDS_EDIT) ||
			  (kf_json_int(entry, "flags") & KFLOW_TOOL_READ_ONLY);
	tool->for_background = kf_json_int(entry, "flags") & KFLOW_TOOL_BACKGROUND;
	tool->has_shape = kf_json_bool(entry, "shape");
	tool->timeout = timeout > 0 ? MIN(timeout, G_MAXUINT) : DEFAULT_TIMEOUT;
	return tool;
}

void kf_tool_free(kf_tool *tool)
{
	g_free(tool->name);
	g_free(tool->description);
	json_decref(tool->arguments);
	json_decref(tool->results);
	g_free(tool);
}

/* One file for each plugin, replaced whole, so that runs need no lock. */
static char *cache_name(const kf_plugin *plugin)
{
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, plugin->path, -1);

	return g_strdup_printf("tools/%s.json", hash);
}

/* No program can set the change time, so it also tells of a file that was rewritten in place. */
static char *identify(const struct stat *file)
{
	return g_strdup_printf("%d %s %ju %ju %jd %jd.%09ld", CACHE_VERSION, KFLOW_VERSION,
			       (uintmax_t)file->st_dev, (uintmax_t)file->st_ino,
			       (intmax_t)file->st_size, (intmax_t)file->st_ctim.tv_sec,
			       file->st_ctim.tv_nsec);
}

static json_t *recall(const char *cache, const char *name, const char *identity)
{
	g_autofree char *path = g_build_filename(cache, name, NULL);
	g_autoptr(json_t) kept = json_load_file(path, 0, NULL);
	json_t *description = json_object_get(kept, "tools");

	if (g_strcmp0(kf_json_string(kept, "identity"), identity) != 0 ||
	    !kf_description_check(description, NULL))
		return NULL;
	return json_incref(description);
}

json_t *kf_description_recall(const kf_plugin *plugin, const struct stat *file)
{
	g_autofree char *built = kf_prefix_path(BUILD_CACHE);
	g_autofree char *users = kf_home_path(KF_HOME_CACHE, NULL);
	g_autofree char *name = cache_name(plugin);
	g_autofree char *identity = identify(file);
	json_t *description = recall(built, name, identity);

	return description ? description : recall(users, name, identity);
}

bool kf_description_lacks(const kf_plugin *plugin, const struct stat *file, const char *tool)
{
	g_autofree char *built = kf_prefix_path(BUILD_CACHE);
	g_autofree char *name = cache_name(plugin);
	g_autofree char *path = g_build_filename(built, name, NULL);
	g_autofree char *identity = identify(file);
	g_autofree char *quoted = g_strconcat("\"", tool, "\"", NULL);
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, identity) &&
	       !strstr(text, quoted);
}

void kf_description_remember(const kf_plugin *plugin, const struct stat *file, json_t *description)
{
	g_autofree char *folder = kf_home_folder(KF_HOME_CACHE, "tools", NULL);
	g_autofree char *name = cache_name(plugin);
	g_autofree char *path = kf_home_path(KF_HOME_CACHE, name);
	g_autofree char *identity = identify(file);
	g_autoptr(json_t) kept =
		json_pack("{s:s, s:O}", "identity", identity, "tools", description);
	g_autofree char *text = kf_json_dump(kept);

	if (folder)
		g_file_set_contents_full(path, text, -1,
					 G_FILE_SET_CONTENTS_CONSISTENT |
						 G_FILE_SET_CONTENTS_ONLY_EXISTING,
					 0600, NULL);
}
