#include "lib/build/notes.h"

#include <string.h>

#define FOLDER "builds-1"

static void add_text(GChecksum *sum, const char *text)
{
	g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static kflow_walk_step add_entry(const kflow_entry *entry, void *sum)
{
	add_text(sum, entry->path);
	add_text(sum, entry->id);
	return *entry->id && entry->mode == KFLOW_MODE_FOLDER ? KFLOW_WALK_SKIP : KFLOW_WALK_ON;
}

static char *path_of_note(kflow_call *call, kflow_side side, const char *name, const char *config)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	const char *cache = kflow_cache_folder(call);

	add_text(sum, name);
	add_text(sum, config ? config : "");
	if (!cache || !kflow_walk(call, side, "", add_entry, sum))
		return NULL;
	return g_build_filename(cache, FOLDER, g_checksum_get_string(sum), NULL);
}

static void write_note(kflow_call *call, kflow_side side, const char *name, const char *config,
		       const char *path)
{
	g_autofree char *note = path_of_note(call, side, name, config);
	g_autofree char *folder = note ? g_path_get_dirname(note) : NULL;

	if (note && g_mkdir_with_parents(folder, 0700) == 0)
		g_file_set_contents_full(note, path, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

void kf_build_note(kflow_call *call, kflow_side side, const char *name, const char *config,
		   const char *path)
{
	if (!*path)
		return;
	write_note(call, side, name, config, path);
	write_note(call, side, name, NULL, path);
}

char *kf_build_recall(kflow_call *call, const char *name, const char *config, kflow_side *side)
{
	for (*side = KFLOW_CURRENT; *side <= KFLOW_BASE; ++*side) {
		g_autofree char *note = path_of_note(call, *side, name, config);
		g_autofree char *path = NULL;

		if (note && g_file_get_contents(note, &path, NULL, NULL) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	return NULL;
}
