#include "lib/tree/files.h"

#include <string.h>

#include "lib/tree/path.h"

typedef struct {
	kf_file_filter *wanted;
	void *data;
	GPtrArray *files;
} listing;

/* One allocation each, as Linux has some hundred thousand. */
kf_file *kf_file_new(const kflow_entry *entry)
{
	size_t path_size = strlen(entry->path) + 1, id_size = strlen(entry->id) + 1;
	kf_file *file = g_malloc(sizeof(*file) + path_size + id_size);

	file->mode = entry->mode;
	memcpy(file->path, entry->path, path_size);
	file->id = memcpy(file->path + path_size, entry->id, id_size);
	return file;
}

static kflow_walk_step list_entry(const kflow_entry *entry, void *data)
{
	listing *list = data;

	if (entry->mode == KFLOW_MODE_SUBMODULE || !list->wanted(entry, list->data))
		return entry->mode == KFLOW_MODE_FOLDER ? KFLOW_WALK_SKIP : KFLOW_WALK_ON;
	if (entry->mode != KFLOW_MODE_FOLDER)
		g_ptr_array_add(list->files, kf_file_new(entry));
	return KFLOW_WALK_ON;
}

GPtrArray *kf_files_list(kflow_call *call, kflow_side side, kf_file_filter *wanted, void *data)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	listing list = { wanted, data, files };

	return kflow_walk(call, side, "", list_entry, &list) ? g_steal_pointer(&files) : NULL;
}

static bool leads_to(const kflow_entry *entry, void *path)
{
	if (entry->mode == KFLOW_MODE_FOLDER)
		return kf_path_is_within(path, entry->path);
	return strcmp(entry->path, path) == 0;
}

kf_file *kf_file_find(kflow_call *call, kflow_side side, const char *path)
{
	g_autoptr(GPtrArray) files = kf_files_list(call, side, leads_to, (void *)path);

	return files && files->len ? g_ptr_array_steal_index(files, 0) : NULL;
}
