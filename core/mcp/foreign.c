#include "mcp/foreign.h"

#include <string.h>

#include "base/schema.h"
#include "mcp/reduce.h"

#define IDENTIFIER G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define LONGEST_NAME 64
#define LONGEST_SERVER_NAME 32
#define HASH_LENGTH 8

/* Takes NAME, and ends it in a hash of ORIGINAL within LONGEST characters. */
static char *with_hash(char *name, const char *original, int longest)
{
	g_autofree char *stem = name;
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, original, -1);

	return g_strdup_printf("%.*s_%.*s", longest - HASH_LENGTH - 1, stem, HASH_LENGTH, hash);
}

static char *safe_name(const char *original, const char *allowed, int longest)
{
	char *name = g_strconcat(g_ascii_isalpha(*original) || *original == '_' ? "" : "_",
				 original, NULL);

	g_strcanon(name, allowed, '_');
	return strlen(name) > (size_t)longest ? with_hash(name, original, longest) : name;
}

char *kf_mcp_tool_name(const char *name)
{
	return safe_name(name, IDENTIFIER "-", LONGEST_NAME);
}

char *kf_mcp_prefix(const char *server)
{
	g_autofree char *name = safe_name(server, IDENTIFIER "-", LONGEST_SERVER_NAME);

	return g_strconcat(name, "__", NULL);
}

/*
 * A name for ORIGINAL that is not in TAKEN. Another one of ORIGINALS that needs no change keeps its
 * name wherever it stands in the list.
 */
static char *unique_name(const char *original, const char *allowed, const json_t *originals,
			 const json_t *taken)
{
	char *name = safe_name(original, allowed, LONGEST_NAME);

	if (json_object_get(taken, name) ||
	    (!g_str_equal(name, original) && json_object_get(originals, name)))
		return with_hash(name, original, LONGEST_NAME);
	return name;
}

/* Adds the fields of FROM to TO under names that a flow's variables can have, and returns those. */
static json_t *add_fields(json_t *to, const json_t *from)
{
	const json_t *fields = json_object_get(from, "properties");
	json_t *taken = json_object_get(to, "properties");
	json_t *names = json_object();

	kf_json_each_member(field, fields) {
		const char *original = kf_json_key(field);
		g_autofree char *name = unique_name(original, IDENTIFIER, fields, taken);

		if (json_object_get(taken, name))
			continue;
		json_object_set(taken, name, field);
		json_object_set_new(names, name, json_string(original));
		if (kf_schema_requires(from, original))
			json_array_append_new(json_object_get(to, "required"), json_string(name));
	}
	return names;
}

static void read_arguments(kf_mcp_tool *tool, const json_t *schema)
{
	g_autoptr(json_t) reduced = kf_mcp_reduce(schema);

	tool->arguments = json_copy(reduced);
	if (json_object_get(reduced, "properties"))
		json_object_update_new(tool->arguments,
				       json_pack("{s:{}, s:[]}", "properties", "required"));
	tool->argument_names = add_fields(tool->arguments, reduced);
}

static void read_results(kf_mcp_tool *tool, const json_t *schema)
{
	g_autoptr(json_t) reduced = kf_mcp_reduce(schema);
	g_autoptr(json_t) loose = kf_mcp_loosen(reduced);

	tool->results = json_pack("{s:s, s:{s:{s:s, s:s}}, s:[s]}", "type", "object", "properties",
				  "Text", "type", "string", "description", "The result as text",
				  "required", "Text");
	tool->result_names = add_fields(tool->results, loose);
	if (!json_object_size(tool->result_names))
		json_object_set_new(json_object_get(tool->results, "properties"), "Data",
				    json_pack("{s:s}", "description",
					      "The structured result, if there is one"));
}

/* Takes NAME. */
static kf_mcp_tool *tool_new(char *name, const json_t *entry)
{
	kf_mcp_tool *tool = g_new0(kf_mcp_tool, 1);

	tool->name = name;
	tool->own_name = g_strdup(kf_json_string(entry, "name"));
	tool->description = g_strdup(kf_json_string(entry, "description")
					     ?: kf_json_string(entry, "title") ?: "");
	tool->read_only = kf_json_bool(json_object_get(entry, "annotations"), "readOnlyHint");
	read_arguments(tool, json_object_get(entry, "inputSchema"));
	read_results(tool, json_object_get(entry, "outputSchema"));
	return tool;
}

static void tool_free(void *data)
{
	kf_mcp_tool *tool = data;

	g_free(tool->name);
	g_free(tool->own_name);
	g_free(tool->description);
	json_decref(tool->arguments);
	json_decref(tool->results);
	json_decref(tool->argument_names);
	json_decref(tool->result_names);
	g_free(tool);
}

GPtrArray *kf_mcp_tools_read(const char *server, const json_t *entries)
{
	GPtrArray *tools = g_ptr_array_new_with_free_func(tool_free);
	g_autofree char *prefix = kf_mcp_prefix(server);
	g_autoptr(json_t) by_name = json_object();
	g_autoptr(json_t) taken = json_object();

	kf_json_each(entry, entries) {
		const char *own_name = kf_json_string(entry, "name");
		g_autofree char *name = g_strconcat(prefix, own_name, NULL);

		if (own_name && !json_object_get(by_name, name))
			json_object_set(by_name, name, entry);
	}
	kf_json_each_member(entry, by_name) {
		char *name = unique_name(kf_json_key(entry), IDENTIFIER "-", by_name, taken);

		json_object_set_new(taken, name, json_true());
		g_ptr_array_add(tools, tool_new(name, entry));
	}
	return tools;
}

json_t *kf_mcp_tool_arguments(const kf_mcp_tool *tool, const json_t *args)
{
	json_t *renamed = json_object();

	kf_json_each_member(value, args) {
		const char *name = kf_json_key(value);

		json_object_set(renamed, kf_json_string(tool->argument_names, name) ?: name, value);
	}
	return renamed;
}

/* Models get text alone from kflow, so anything else is only named. */
static void append_content(GString *text, const json_t *item)
{
	const json_t *resource = json_object_get(item, "resource") ?: item;
	const char *content = kf_json_string(resource, "text");

	if (text->len)
		g_string_append_c(text, '\n');
	if (content)
		g_string_append(text, content);
	else
		g_string_append_printf(text, "[%s: %s]", kf_json_string(item, "type") ?: "content",
				       kf_json_string(resource, "uri")
					       ?: kf_json_string(resource, "mimeType") ?: "left out");
}

static char *text_of(const json_t *result)
{
	const json_t *structured = json_object_get(result, "structuredContent");
	g_autoptr(GString) text = g_string_new(NULL);

	kf_json_each(item, json_object_get(result, "content"))
		append_content(text, item);
	return !text->len && json_is_object(structured) ? kf_json_dump(structured)
							: g_strdup(text->str);
}

json_t *kf_mcp_tool_results(const kf_mcp_tool *tool, const json_t *result, GError **error)
{
	json_t *structured = json_object_get(result, "structuredContent");
	g_autofree char *text = text_of(result);

	if (kf_json_bool(result, "isError")) {
		kf_fail(error, KF_ERROR_MISTAKE, "%s", *text ? text : "the tool gave no reason");
		return NULL;
	}

	g_autoptr(json_t) results = json_pack("{s:s}", "Text", text);
	if (!json_object_size(tool->result_names))
		json_object_set(results, "Data", structured);
	kf_json_each_member(own_name, tool->result_names)
		json_object_set(results, kf_json_key(own_name),
				json_object_get(structured, json_string_value(own_name)));

	json_t *fitted = kf_schema_conform(tool->results, results, error);
	if (!fitted) {
		kf_fail_as(error, KF_ERROR_CRASHED);
		kf_fail_in(error, "%s returned what it does not declare", tool->name);
	}
	return fitted;
}
