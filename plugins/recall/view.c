#include "view.h"

#include <string.h>

GHashTable *fix_set_new(void)
{
	return g_hash_table_new(g_int64_hash, g_int64_equal);
}

static bool fix_set_has(GHashTable *seen, const instance *bug)
{
	for (int i = 0; i < FIX_KEYS; i++)
		if (bug->fix_keys[i] && g_hash_table_contains(seen, &bug->fix_keys[i]))
			return true;
	return false;
}

bool fix_set_add(GHashTable *seen, const instance *bug)
{
	bool is_new = true;

	for (int i = 0; i < FIX_KEYS; i++)
		if (bug->fix_keys[i])
			is_new &= g_hash_table_add(seen, (void *)&bug->fix_keys[i]);
	return is_new;
}

static known_file *intern_file(view *in, const char *path)
{
	known_file *file = g_hash_table_lookup(in->by_path, path);

	if (file)
		return file;
	file = g_new0(known_file, 1);
	file->path = g_string_chunk_insert(in->strings, path);
	file->index = in->files->len;
	g_ptr_array_add(in->files, file);
	g_hash_table_insert(in->by_path, (void *)file->path, file);
	return file;
}

static void read_files(view *in, instance *bug, const char *list)
{
	g_autofree char *paths = g_strdup(list);

	for (char *path = paths, *space; (space = strchr(path, ' ')); path = space + 1) {
		*space = '\0';
		bug->files = g_renew(known_file *, bug->files, bug->file_count + 1);
		bug->files[bug->file_count++] = intern_file(in, path);
	}
}

static void read_instances(view *in, gint64 before, GHashTable *excluded)
{
	kf_each_row(
		row, in->memory,
		"SELECT number, bug, type, known_at, hash_key, title_key, diff_key, patterns, "
		"categories, requests, lines, terms, files, unseen FROM recall_instances ORDER BY number",
		"") {
		instance bug = {
			.number = kf_row_int(row, 0),
			.bug = g_string_chunk_insert(in->strings, kf_row_text(row, 1)),
			.type = g_string_chunk_insert_const(in->strings, kf_row_text(row, 2)),
			.known_at = kf_row_int(row, 3),
			.fix_keys = { kf_row_int(row, 4), kf_row_int(row, 5), kf_row_int(row, 6) },
			.patterns = kf_row_int(row, 7),
			.categories = kf_row_int(row, 8),
			.requests = kf_row_int(row, 9),
			.lines = kf_row_int(row, 10),
			.terms = kf_row_int(row, 11),
			.is_unseen = kf_row_int(row, 13),
		};

		bug.hidden = (before && (!bug.known_at || bug.known_at >= before)) ||
			     g_hash_table_contains(excluded, bug.bug);
		read_files(in, &bug, kf_row_text(row, 12));
		g_array_append_val(in->all, bug);
	}
}

/* One bug may share a hash with a second, and that a title with a third. */
static void hide_shared_fixes(GArray *all)
{
	g_autoptr(GHashTable) fixes = fix_set_new();
	instance *bugs = (instance *)all->data;

	for (unsigned i = 0; i < all->len; i++)
		if (bugs[i].hidden)
			fix_set_add(fixes, &bugs[i]);
	for (bool again = g_hash_table_size(fixes); again;) {
		again = false;
		for (unsigned i = 0; i < all->len; i++) {
			if (bugs[i].hidden || !fix_set_has(fixes, &bugs[i]))
				continue;
			fix_set_add(fixes, &bugs[i]);
			bugs[i].hidden = again = true;
		}
	}
}

static void show(view *in, instance *bug)
{
	g_ptr_array_add(in->bugs, bug);
	g_ptr_array_set_size(in->by_number, (int)bug->number);
	g_ptr_array_add(in->by_number, bug);
	in->latest = MAX(in->latest, bug->known_at);
	for (unsigned i = 0; i < bug->file_count; i++) {
		bug->files[i]->fixes++;
		bug->files[i]->unseen_fixes += bug->is_unseen / (double)bug->file_count;
		bug->files[i]->fixed_at = MAX(bug->files[i]->fixed_at, bug->known_at);
	}
}

static void clear_instance(void *bug)
{
	g_free(((instance *)bug)->files);
}

view *view_load(kf_memory *memory, gint64 before, GHashTable *excluded)
{
	view *in = g_new(view, 1);

	*in = (view){
		.memory = memory,
		.bugs = g_ptr_array_new(),
		.files = g_ptr_array_new_with_free_func(g_free),
		.all = g_array_new(FALSE, FALSE, sizeof(instance)),
		.by_number = g_ptr_array_new(),
		.by_path = g_hash_table_new(g_str_hash, g_str_equal),
		.strings = g_string_chunk_new(1 << 16),
	};
	g_array_set_clear_func(in->all, clear_instance);
	read_instances(in, before, excluded);
	hide_shared_fixes(in->all);
	for (unsigned i = 0; i < in->all->len; i++) {
		instance *bug = &g_array_index(in->all, instance, i);

		if (bug->hidden)
			in->hidden++;
		else
			show(in, bug);
	}
	return in;
}

void view_free(view *in)
{
	if (!in)
		return;
	g_ptr_array_unref(in->bugs);
	g_ptr_array_unref(in->files);
	g_array_unref(in->all);
	g_ptr_array_unref(in->by_number);
	g_hash_table_unref(in->by_path);
	g_string_chunk_free(in->strings);
	g_free(in);
}

instance *view_bug(const view *in, gint64 number)
{
	return number >= 0 && number < in->by_number->len ? in->by_number->pdata[number] : NULL;
}

const known_file *view_file(const view *in, const char *path)
{
	const known_file *file = g_hash_table_lookup(in->by_path, path);

	return file && file->fixes ? file : NULL;
}

char *view_frames(const view *in, const instance *bug)
{
	return kf_memory_text(in->memory, "SELECT frames FROM recall_details WHERE number = ?", "l",
			      bug->number)
		       ?: g_strdup("");
}

static int compare_bugs(const void *first, const void *second, void *offset)
{
	const instance *a = *(instance *const *)first, *b = *(instance *const *)second;
	double lead = G_STRUCT_MEMBER(double, a, GPOINTER_TO_SIZE(offset)) -
		      G_STRUCT_MEMBER(double, b, GPOINTER_TO_SIZE(offset));

	if (lead != 0)
		return lead > 0 ? -1 : 1;
	if (a->known_at != b->known_at)
		return a->known_at > b->known_at ? -1 : 1;
	return strcmp(a->bug, b->bug);
}

void view_sort(GPtrArray *bugs, size_t offset)
{
	g_ptr_array_sort_with_data(bugs, compare_bugs, GSIZE_TO_POINTER(offset));
}

bool instance_touches(const instance *bug, const known_file *file)
{
	for (unsigned i = 0; i < bug->file_count; i++)
		if (bug->files[i] == file)
			return true;
	return false;
}
