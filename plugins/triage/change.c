#include "change.h"

#include <string.h>

#include "lib/tree/files.h"
#include "source.h"
#include "uses.h"

typedef struct {
	kflow_call *call;
	const kf_arch *target;
	uses *uses; /* found on first need */
	GPtrArray *files;
} study;

static void changed_file_free(void *data)
{
	changed_file *file = data;

	g_free(file->path);
	g_free(file->user);
	g_ptr_array_unref(file->functions);
	g_free(file);
}

static changed_file *place_file(study *s, const char *path)
{
	changed_file *file = g_new0(changed_file, 1);

	file->path = g_strdup(path);
	file->effect = place_effect(s->target, path);
	file->functions = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(s->files, file);
	if (file->effect == EFFECT_KERNEL)
		return file;

	if (!s->uses && !(s->uses = uses_find(s->call, s->target)))
		return NULL;
	file->user = g_strdup(uses_user_of(s->uses, path));
	if (file->user)
		file->effect = EFFECT_KERNEL;
	return file;
}

/* Leaves *CONTENT alone if PATH is missing or a link: such a change is never one of comments. */
static bool read_version(kflow_call *call, kflow_side side, const char *path,
			 const kflow_bytes **content)
{
	g_autofree kf_file *file = kf_file_find(call, side, path);

	if (!file || file->mode == KFLOW_MODE_LINK)
		return true;
	*content = kflow_read_id(call, file->id);
	return *content;
}

static bool read_code(kflow_call *call, changed_file *file, const char *old_path)
{
	const kflow_bytes *before = NULL, *after = NULL;

	if (source_language(file->path) == LANGUAGE_OTHER)
		return true;
	if (!read_version(call, KFLOW_BASE, old_path, &before) ||
	    !read_version(call, KFLOW_START, file->path, &after))
		return false;

	if (after && source_compare(file->path, before, after, file->functions) &&
	    strcmp(old_path, file->path) == 0 && !place_has_live_comments(file->path))
		file->effect = EFFECT_COMMENTS;
	if (before)
		kflow_release(call, before);
	if (after)
		kflow_release(call, after);
	return true;
}

static bool study_change(study *s, const json_t *change)
{
	const char *path = kflow_string(change, "Path", ""), *old_path = path;

	if (strcmp(kflow_string(change, "Status", ""), "renamed") == 0) {
		old_path = kflow_string(change, "OldPath", "");
		if (!place_file(s, old_path))
			return false;
	}

	changed_file *file = place_file(s, path);
	if (!file || kflow_cancelled(s->call))
		return false;
	/* Code that moves in from outside the kernel is all new to it. */
	if (place_effect(s->target, old_path) != EFFECT_KERNEL)
		old_path = path;
	return file->effect != EFFECT_KERNEL || read_code(s->call, file, old_path);
}

GPtrArray *change_study(kflow_call *call, const kf_arch *target)
{
	json_auto_t *changes = kflow_changes(call, KFLOW_BASE, KFLOW_START);
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(changed_file_free);
	study s = { .call = call, .target = target, .files = files };
	bool ok = changes;

	for (size_t i = 0; ok && i < json_array_size(changes); i++)
		ok = study_change(&s, json_array_get(changes, i));
	g_clear_pointer(&s.uses, uses_free);
	return ok ? g_steal_pointer(&files) : NULL;
}
