#include "marks.h"

/* FNV-1a, stirred once more so that the last letters reach all bits. */
uint64_t hash_name(const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
	return ((hash ^ hash >> 32) * 0x9e3779b97f4a7c15) >> 26;
}

static mark mark_of(const kf_definition *definition)
{
	return (mark){ .hash = hash_name(definition->name),
		       .kind = definition->kind,
		       .is_static = definition->is_static,
		       .is_declaration = definition->is_declaration };
}

GArray *marks_in(const char *path, const kflow_bytes *content)
{
	g_autoptr(source) file = source_parse(path, content);
	GArray *marks = g_array_new(FALSE, FALSE, sizeof(mark));

	for (unsigned i = 0; i < file->definitions->len; i++) {
		const kf_definition *definition = file->definitions->pdata[i];
		mark made = mark_of(definition);

		if (definition->kind != KF_C_FIELD)
			g_array_append_val(marks, made);
	}
	return marks;
}
