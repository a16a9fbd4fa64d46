#include "lib/search/search.h"

#include <string.h>

#define FEW_FILES 500

typedef struct {
	const kf_search *search;
	const kf_scanner *scanner;
	void *data;
} scan;

static bool is_wanted(const kflow_entry *entry, void *data)
{
	const scan *s = data;
	const char *start = s->search->path_start ? s->search->path_start : "";

	if (entry->mode == KFLOW_MODE_FOLDER)
		return strncmp(entry->path, start, MIN(strlen(entry->path), strlen(start))) == 0;
	return entry->mode != KFLOW_MODE_LINK && g_str_has_prefix(entry->path, start) &&
	       (!s->search->wanted || s->search->wanted(entry->path, s->data));
}

static void *study(const kf_file *file, const kflow_bytes *content, void *data)
{
	const scan *s = data;
	bool fits = !s->search->words;

	for (const char *const *word = s->search->words; !fits && *word; word++)
		fits = memmem(content->data, content->size, *word, strlen(*word));
	return fits ? s->scanner->study(file, content, s->data) : NULL;
}

static bool take(const kf_file *file, void *finding, void *data)
{
	const scan *s = data;

	return s->scanner->take(file, finding, s->data);
}

bool kf_search_scan(kflow_call *call, const kf_search *search, const kf_scanner *scanner,
		    void *data)
{
	scan s = { search, scanner, data };
	g_autoptr(GPtrArray) files = kf_files_list(call, search->side, is_wanted, &s);

	return files &&
	       kf_files_scan(call, files, &(kf_scanner){ study, take, scanner->free_finding }, &s);
}

static kflow_walk_step count_entry(G_GNUC_UNUSED const kflow_entry *entry, void *count)
{
	return ++*(unsigned *)count > FEW_FILES ? KFLOW_WALK_STOP : KFLOW_WALK_ON;
}

bool kf_search_is_ready(kflow_call *call, kflow_side side)
{
	unsigned count = 0;

	return kflow_walk(call, side, "", count_entry, &count) && count <= FEW_FILES;
}
