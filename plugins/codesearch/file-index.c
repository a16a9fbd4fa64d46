#include "source.h"
#include "tools.h"

#define MOST_ENTITIES 2000

/* Members are seen in their type's source, and what is only declared belongs to another file. */
static bool is_listed(const kf_definition *definition)
{
	return !definition->is_declaration && definition->kind != KF_C_FIELD &&
	       (definition->kind != KF_C_ENUMERATOR || !definition->parent);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *path = kflow_string(args, "SourceFile", "");
	g_autoptr(source) file = source_read(call, path);

	if (!file)
		return NULL;
	if (!is_source_file(path))
		return kflow_mistake(call, "%s is neither C nor assembly; use read-file", path);

	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_t *entities = json_array();

	for (unsigned i = 0; i < file->definitions->len; i++) {
		const kf_definition *each = file->definitions->pdata[i];
		const char *kind = kf_c_kind_name(each->kind);

		if (!is_listed(each) ||
		    !g_hash_table_add(seen, g_strconcat(kind, " ", each->name, NULL)))
			continue;
		if (g_hash_table_size(seen) > MOST_ENTITIES)
			break;
		json_array_append_new(entities,
				      json_pack("{s:s, s:s}", "Kind", kind, "Name", each->name));
	}
	return json_pack("{s:o, s:b}", "Entities", entities, "TruncatedOutput",
			 g_hash_table_size(seen) > MOST_ENTITIES);
}

const kflow_tool file_index_tool = {
	KFLOW_TOOL_INIT,
	.name = "codesearch-file-index",
	.description =
		"List the functions, macros, types and global variables that a file defines.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("SourceFile", KFLOW_STRING, "The path from the top of the tree")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Entities", KFLOW_OBJECT | KFLOW_LIST, "In the file's order",
			    .fields = KFLOW_FIELDS(KFLOW_FIELD("Kind", KFLOW_STRING, "What it is"),
						   KFLOW_FIELD("Name", KFLOW_STRING, "Its name"))),
		KFLOW_FIELD("TruncatedOutput", KFLOW_BOOL, "Whether there are more than 2,000")),
	.run = run,
};
