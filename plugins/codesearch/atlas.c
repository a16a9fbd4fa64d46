#include "atlas.h"

#include <string.h>
#include <unistd.h>

#include "build.h"
#include "shelf.h"

/* Each worker parses these once. For more, a new table is made. */
#define MOST_DIFFERENCES 300
#define MOST_REMEMBERED 4096

struct atlas {
	kflow_call *call;
	char *table_name;
	table *table;         /* NULL for a tree so small that all files count as differences */
	bool *is_current;     /* for each entry of the table */
	GPtrArray *differing; /* kf_file */
};

/* The marks of differing files, by blob and kind of file. It lasts as long as the worker. */
static GHashTable *remembered;

/* Whether the table has ENTRY as it is. If so, that and all below it is current. */
static bool confirm(const atlas *self, const kflow_entry *entry)
{
	bool is_folder = entry->mode == KFLOW_MODE_FOLDER;
	g_autofree char *path = g_strconcat(entry->path, is_folder ? "/" : "", NULL);
	unsigned first = table_seek(self->table, path), end = first + 1;

	if (!*entry->id || g_strcmp0(table_path(self->table, first), path) != 0 ||
	    strcmp(self->table->entries[first].id, entry->id) != 0)
		return false;
	if (is_folder) {
		path[strlen(path) - 1]++;
		end = table_seek(self->table, path);
		/* The search was not misled if it ended between two sound entries. */
		if (end <= first || !table_path(self->table, end - 1) ||
		    (end < self->table->entry_count && !table_path(self->table, end)))
			return false;
	}
	memset(self->is_current + first, true, end - first);
	return true;
}

static kflow_walk_step compare_entry(const kflow_entry *entry, void *data)
{
	atlas *self = data;
	bool is_folder = entry->mode == KFLOW_MODE_FOLDER;

	if (!is_folder && !is_source_entry(entry))
		return KFLOW_WALK_ON;
	if (self->table && confirm(self, entry))
		return is_folder ? KFLOW_WALK_SKIP : KFLOW_WALK_ON;
	if (!is_folder)
		g_ptr_array_add(self->differing, kf_file_new(entry));
	return self->differing->len > MOST_DIFFERENCES ? KFLOW_WALK_STOP : KFLOW_WALK_ON;
}

/* Whether the table of that name, or with NULL no table, is near enough to the workspace. */
static bool try_table(atlas *self, const char *name)
{
	g_free(self->table_name);
	table_free(self->table);
	g_free(self->is_current);
	g_ptr_array_set_size(self->differing, 0);
	self->table_name = g_strdup(name);
	self->table = name ? table_open(name) : NULL;
	self->is_current = self->table ? g_new0(bool, self->table->entry_count + 1) : NULL;
	return (self->table || !name) &&
	       kflow_walk(self->call, KFLOW_CURRENT, "", compare_entry, self) &&
	       self->differing->len <= MOST_DIFFERENCES;
}

static bool try_shelf(atlas *self)
{
	g_auto(GStrv) names = shelf_list(self->call);

	for (char **name = names; *name; name++)
		if (try_table(self, *name))
			return true;
	return try_table(self, NULL);
}

/* Whoever had the lock before may have made the table that is needed. */
static bool build_or_wait(atlas *self)
{
	int lock = shelf_lock(self->call);

	if (lock < 0)
		return false;

	g_auto(GStrv) names = shelf_list(self->call);
	g_autoptr(table) latest = *names ? table_open(*names) : NULL;
	g_autofree char *name = shelf_new_name(self->call);
	bool done =
		try_shelf(self) || (table_build(self->call, name, latest) && try_table(self, name));

	shelf_trim(self->call);
	close(lock);
	return done || (!kflow_error(self->call) && kflow_fail(self->call, "cannot read %s", name));
}

static bool parse_differences(const atlas *self)
{
	if (!remembered)
		remembered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						   (GDestroyNotify)g_array_unref);
	if (g_hash_table_size(remembered) > MOST_REMEMBERED)
		g_hash_table_remove_all(remembered);

	for (unsigned i = 0; i < self->differing->len; i++) {
		const kf_file *file = self->differing->pdata[i];
		g_autofree char *key = g_strconcat(file->id, file->path, NULL);

		if (g_hash_table_contains(remembered, key))
			continue;

		const kflow_bytes *content = kflow_read_id(self->call, file->id);
		if (!content)
			return false;
		g_hash_table_insert(remembered, g_steal_pointer(&key),
				    marks_in(file->path, content));
		kflow_release(self->call, content);
	}
	return true;
}

static bool load(atlas *self)
{
	return (try_shelf(self) || build_or_wait(self)) && parse_differences(self);
}

atlas *atlas_open(kflow_call *call)
{
	g_autoptr(atlas) self = g_new0(atlas, 1);

	self->call = call;
	self->differing = g_ptr_array_new_with_free_func(g_free);
	return kflow_cache_folder(call) && load(self) ? g_steal_pointer(&self) : NULL;
}

void atlas_free(atlas *self)
{
	if (!self)
		return;
	g_free(self->table_name);
	table_free(self->table);
	g_free(self->is_current);
	g_ptr_array_unref(self->differing);
	g_free(self);
}

static void add_site(GPtrArray *sites, mark found, const char *path)
{
	site *added = g_malloc(sizeof(*added) + strlen(path) + 1);

	added->mark = found;
	memcpy(added->path, path, strlen(path) + 1);
	g_ptr_array_add(sites, added);
}

/* False if the table is damaged. */
static bool find_in_table(const atlas *self, uint64_t hash, GPtrArray *sites)
{
	unsigned count;
	const mark *marks = table_bucket(self->table, hash % self->table->bucket_count, &count);

	for (unsigned i = 0; marks && i < count; i++) {
		if (marks[i].hash != hash)
			continue;

		const char *path = table_path(self->table, marks[i].file);
		if (!path)
			return false;
		if (self->is_current[marks[i].file])
			add_site(sites, marks[i], path);
	}
	return marks;
}

bool atlas_find(atlas *self, const char *name, GPtrArray *sites)
{
	uint64_t hash = hash_name(name);
	unsigned before = sites->len;

	while (self->table && !find_in_table(self, hash, sites)) {
		g_ptr_array_set_size(sites, before);
		unlink(self->table_name);
		if (kflow_cancelled(self->call) || !load(self))
			return false;
	}
	for (unsigned i = 0; i < self->differing->len; i++) {
		const kf_file *file = self->differing->pdata[i];
		g_autofree char *key = g_strconcat(file->id, file->path, NULL);
		const GArray *marks = g_hash_table_lookup(remembered, key);

		for (unsigned k = 0; k < marks->len; k++)
			if (g_array_index(marks, mark, k).hash == hash)
				add_site(sites, g_array_index(marks, mark, k), file->path);
	}
	return true;
}
