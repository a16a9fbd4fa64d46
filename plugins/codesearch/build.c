#include "build.h"

#include <string.h>

typedef struct {
	GPtrArray *files;    /* all entries of the new table */
	GHashTable *numbers; /* of the files that are to be parsed */
	GArray *marks;
} builder;

static kflow_walk_step list_entry(const kflow_entry *entry, void *files)
{
	if (entry->mode == KFLOW_MODE_FOLDER || is_source_entry(entry))
		g_ptr_array_add(files, kf_file_new(entry));
	return KFLOW_WALK_ON;
}

/* For each entry of EARLIER, one more than the number of the same file in FILES, or 0. */
static unsigned *match_files(const table *earlier, const GPtrArray *files)
{
	unsigned *successors = g_new0(unsigned, earlier->entry_count + 1);

	for (unsigned i = 0; i < files->len; i++) {
		const kf_file *file = files->pdata[i];
		unsigned number = table_seek(earlier, file->path);

		if (!g_strcmp0(table_path(earlier, number), file->path) &&
		    g_str_equal(earlier->entries[number].id, file->id))
			successors[number] = i + 1;
	}
	return successors;
}

/* Takes over the marks of the files that have not changed, and sets IS_DONE for those. */
static void inherit(builder *b, const table *earlier, bool *is_done)
{
	g_autofree unsigned *successors = match_files(earlier, b->files);

	for (unsigned bucket = 0, count; bucket < earlier->bucket_count; bucket++) {
		const mark *marks = table_bucket(earlier, bucket, &count);

		if (!marks) {
			g_array_set_size(b->marks, 0);
			return;
		}
		for (unsigned i = 0; i < count; i++) {
			unsigned successor = successors[MIN(marks[i].file, earlier->entry_count)];
			mark copy = marks[i];

			copy.file = successor - 1;
			if (successor)
				g_array_append_val(b->marks, copy);
		}
	}
	for (unsigned i = 0; i < earlier->entry_count; i++)
		if (successors[i])
			is_done[successors[i] - 1] = true;
}

static void *study(const kf_file *file, const kflow_bytes *content, G_GNUC_UNUSED void *data)
{
	return marks_in(file->path, content);
}

static bool take(const kf_file *file, void *finding, void *data)
{
	const builder *b = data;
	GArray *marks = finding;
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(b->numbers, file));

	for (unsigned i = 0; i < marks->len; i++)
		g_array_index(marks, mark, i).file = number;
	g_array_append_vals(b->marks, marks->data, marks->len);
	return true;
}

static bool parse_rest(kflow_call *call, builder *b, const bool *is_done)
{
	g_autoptr(GPtrArray) rest = g_ptr_array_new();

	for (unsigned i = 0; i < b->files->len; i++) {
		kf_file *file = b->files->pdata[i];

		if (is_done[i] || file->mode == KFLOW_MODE_FOLDER)
			continue;
		g_ptr_array_add(rest, file);
		g_hash_table_insert(b->numbers, file, GUINT_TO_POINTER(i));
	}
	kflow_progress(call, "listing the definitions of %u files, once", rest->len);
	return kf_files_scan(call, rest,
			     &(kf_scanner){ study, take, (GDestroyNotify)g_array_unref }, b);
}

bool table_build(kflow_call *call, const char *path, const table *earlier)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(mark));
	g_autoptr(GError) error = NULL;
	builder b = { files, numbers, marks };

	if (!kflow_walk(call, KFLOW_CURRENT, "", list_entry, files))
		return false;
	if (files->len >= MOST_TABLE_ENTRIES)
		return kflow_fail(call, "the tree has more than %d source files and folders",
				  MOST_TABLE_ENTRIES);

	g_autofree bool *is_done = g_new0(bool, files->len + 1);
	if (earlier)
		inherit(&b, earlier, is_done);
	if (!parse_rest(call, &b, is_done))
		return false;
	return table_write(path, files, marks, &error) || kflow_fail(call, "%s", error->message);
}
