#include <kflow/plugin.h>
#include <string.h>

static kflow_walk_step add_entry(const kflow_entry *entry, void *index)
{
	const char *slash = strrchr(entry->path, '/');
	const char *name = slash ? slash + 1 : entry->path;
	bool is_folder = entry->mode == KFLOW_MODE_FOLDER || entry->mode == KFLOW_MODE_SUBMODULE;

	json_array_append_new(json_object_get(index, is_folder ? "Subdirs" : "Files"),
			      kflow_text(name, strlen(name)));
	return KFLOW_WALK_SKIP;
}

static json_t *list_folder(kflow_call *call, const json_t *args)
{
	const char *folder = kflow_string(args, "Dir", "");
	json_auto_t *index = json_pack("{s:[], s:[]}", "Subdirs", "Files");

	return kflow_walk(call, KFLOW_CURRENT, folder, add_entry, index) ? json_incref(index)
									 : NULL;
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "codesearch-dir-index",
	.description = "List what lies directly in one folder of the source tree.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD(
		"Dir", KFLOW_STRING, "The folder, as in 'net/ipv4'. The top of the tree is '.'")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Subdirs", KFLOW_STRING | KFLOW_LIST, "The names of its folders"),
		KFLOW_FIELD("Files", KFLOW_STRING | KFLOW_LIST,
			    "The names of its files and links")),
	.run = list_folder,
};

KFLOW_PLUGIN(KFLOW_NEEDS_READ, &tool);
