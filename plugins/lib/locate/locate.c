#include "lib/locate/locate.h"

#include <string.h>

#include "lib/c/definitions.h"
#include "lib/each.h"

typedef struct {
	GRegex *mention; /* of any of the names */
	GHashTable *locations;
} hunt;

static void free_location(void *data)
{
	g_free(((kf_location *)data)->path);
	g_free(data);
}

GHashTable *kf_locations_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_location);
}

static GRegex *any_of(const GPtrArray *names)
{
	g_autoptr(GString) pattern = g_string_new("\\b(?:(*F)");

	kf_each(char, name, names)
		g_string_append_printf(pattern, "|\\Q%s\\E", name);
	g_string_append(pattern, ")\\b");
	return g_regex_new(pattern->str, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static void add_definitions(GHashTable *found, const kflow_bytes *content)
{
	g_autoptr(kf_tokens) tokens = kf_tokens_new(content->data, content->size);
	g_autoptr(GPtrArray) definitions = kf_c_definitions(tokens);

	kf_each(kf_definition, definition, definitions) {
		kf_location *location =
			g_hash_table_lookup(found, kf_source_name(definition->name));

		if (!location || definition->is_declaration ||
		    (definition->kind != KF_C_FUNCTION && definition->kind != KF_C_MACRO) ||
		    location->last - location->first >
			    definition->last->line - definition->first->line)
			continue;
		location->first = definition->first->line;
		location->last = definition->last->line;
	}
}

/* A definition's first line is not indented, which spares parsing the files that only call. */
static GHashTable *locate_in(const GRegex *mention, const char *path, const kflow_bytes *content)
{
	g_autoptr(GMatchInfo) match = NULL;
	GHashTable *found = kf_locations_new();
	bool may_define = false;
	int start;

	g_regex_match_full(mention, content->data, (gssize)content->size, 0, 0, &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_match_info_fetch_pos(match, 0, &start, NULL);

		const char *newline = memrchr(content->data, '\n', start);
		kf_location location = { .path = g_strdup(path) };

		may_define |= !g_ascii_isspace(newline ? newline[1] : content->data[0]);
		g_hash_table_replace(found, g_match_info_fetch(match, 0),
				     g_memdup2(&location, sizeof(location)));
	}
	if (may_define)
		add_definitions(found, content);
	return found;
}

static void merge(GHashTable *locations, GHashTable *found)
{
	GHashTableIter iterator;
	void *name, *value;

	g_hash_table_iter_init(&iterator, found);
	while (g_hash_table_iter_next(&iterator, &name, &value)) {
		kf_location *known = g_hash_table_lookup(locations, name), *location = value;

		if (!known || (location->first && !known->first)) {
			g_hash_table_iter_steal(&iterator);
			g_hash_table_replace(locations, name, location);
		} else if (location->first && !g_str_equal(known->path, location->path)) {
			known->twins++;
		}
	}
}

void kf_locate_in_file(kflow_call *call, const char *path, const GPtrArray *names,
		       GHashTable *locations)
{
	const kflow_bytes *content = kflow_read(call, KFLOW_CURRENT, path);

	if (!content)
		return;

	g_autoptr(GRegex) mention = any_of(names);
	g_autoptr(GHashTable) found = locate_in(mention, path, content);

	merge(locations, found);
	kflow_release(call, content);
}

static bool is_kernel_source(const char *path, G_GNUC_UNUSED void *data)
{
	const char *suffix = strrchr(path, '.');

	return suffix &&
	       g_strv_contains((const char *[]){ ".c", ".h", ".S", ".rs", NULL }, suffix) &&
	       !g_str_has_prefix(path, "tools/") && !g_str_has_prefix(path, "samples/") &&
	       !g_str_has_prefix(path, "scripts/") && !g_str_has_prefix(path, "Documentation/");
}

static void *study(const kf_file *file, const kflow_bytes *content, void *data)
{
	return locate_in(((hunt *)data)->mention, file->path, content);
}

static bool take(G_GNUC_UNUSED const kf_file *file, void *found, void *data)
{
	merge(((hunt *)data)->locations, found);
	return true;
}

bool kf_locate_in_tree(kflow_call *call, const GPtrArray *names, GHashTable *locations)
{
	static const kf_scanner scanner = { study, take, (GDestroyNotify)g_hash_table_unref };
	g_autoptr(GPtrArray) wanted = g_ptr_array_new();

	kf_each(char, name, names) {
		const kf_location *known = g_hash_table_lookup(locations, name);

		if (!known || !known->first)
			g_ptr_array_add(wanted, name);
	}
	if (!wanted->len)
		return true;

	g_autoptr(GRegex) mention = any_of(wanted);
	g_ptr_array_add(wanted, NULL);

	kf_search search = { .words = (const char *const *)wanted->pdata,
			     .wanted = is_kernel_source };
	return kf_search_scan(call, &search, &scanner, &(hunt){ mention, locations });
}

const char *kf_source_name(const char *function)
{
	const char *call = strstr(function, "_sys_");

	return call && g_regex_match_simple("^__(x64|ia32|arm64|riscv|s390x?|se|do)_(compat_)?sys_",
					    function, 0, 0)
		       ? call + strlen("_sys_")
		       : function;
}
