/* Built against abi-1/kflow/plugin.h, the first header. Neither that nor this file ever changes. */
#include <kflow/plugin.h>

static kflow_walk_step note_entry(const kflow_entry *entry, void *entries)
{
	json_array_append_new(entries, json_pack("{s:s, s:s, s:i}", "Path", entry->path, "Id",
						 entry->id, "Mode", (int)entry->mode));
	return KFLOW_WALK_ON;
}

static json_t *look(kflow_call *call, const json_t *args)
{
	const kflow_bytes *file = kflow_read(call, KFLOW_CURRENT, kflow_string(args, "File", ""));
	json_auto_t *entries = json_array();

	if (!file || !kflow_walk(call, KFLOW_CURRENT, "", note_entry, entries))
		return NULL;
	return json_pack("{s:o, s:O}", "Text", kflow_text(file->data, file->size), "Entries",
			 entries);
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "veteran",
	.description = "Uses every struct of the first ABI.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("File", KFLOW_STRING, "Which", .choices = KFLOW_CHOICES("a", "b")),
		KFLOW_FIELD("Weight", KFLOW_NUMBER | KFLOW_OPTIONAL, "Unused")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Text", KFLOW_STRING, "Its content"),
		KFLOW_FIELD("Entries", KFLOW_OBJECT | KFLOW_LIST, "The tree",
			    .fields = KFLOW_FIELDS(KFLOW_FIELD("Path", KFLOW_STRING, ""),
						   KFLOW_FIELD("Id", KFLOW_STRING, ""),
						   KFLOW_FIELD("Mode", KFLOW_INT, "")))),
	.run = look,
	.flags = KFLOW_TOOL_READ_ONLY,
	.timeout = 42,
};

KFLOW_PLUGIN(KFLOW_NEEDS_EDIT, &tool);
