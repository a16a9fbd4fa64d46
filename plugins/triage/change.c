#include "change.h"

#include <string.h>

#include "uses.h"

/* A patch to more is no candidate for settling, and has more functions than a fuzzer can aim at. */
#define MOST_SOURCES 500

typedef struct {
	change *change;
	uses *uses; /* found on first need */
	unsigned sources;
} study;

static void drop_source(changed_file *file)
{
	g_clear_pointer(&file->guards, kf_guards_free);
	g_clear_pointer(&file->before, source_free);
	g_clear_pointer(&file->after, source_free);
}

static void changed_file_free(void *data)
{
	changed_file *file = data;

	drop_source(file);
	g_free(file->path);
	g_free(file->user);
	g_ptr_array_unref(file->conditions);
	g_free(file);
}

static void changed_definition_free(void *data)
{
	g_ptr_array_unref(((changed_definition *)data)->symbols);
	g_free(data);
}

static changed_file *place_file(study *s, const char *path)
{
	const change *c = s->change;
	changed_file *file = g_new0(changed_file, 1);

	file->path = g_strdup(path);
	file->effect = place_effect(c->target, path);
	file->conditions = g_ptr_array_new();
	g_ptr_array_add(c->files, file);
	if (file->effect == EFFECT_KERNEL)
		return file;

	if (!s->uses && !(s->uses = uses_find(c->call, c->target)))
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

static source *parse_version(const char *path, const kflow_bytes *content)
{
	return source_new(path, content ? content->data : "", content ? content->size : 0);
}

/* Whether the two surely differ in comments or help text alone. */
static bool has_same_code(const changed_file *file, const kflow_bytes *before)
{
	language kind = source_language(file->path);

	if (!file->is_edited || kind == LANGUAGE_RUST || place_has_live_comments(file->path))
		return false;
	if (kind == LANGUAGE_KCONFIG)
		return source_same_kconfig(before, file->text);
	return kf_tokens_same_code(file->before->tokens, file->after->tokens);
}

static bool read_code(study *s, changed_file *file, const char *old_path)
{
	kflow_call *call = s->change->call;
	language kind = source_language(file->path);
	const kflow_bytes *before = NULL;

	if (file->effect != EFFECT_KERNEL || kind == LANGUAGE_OTHER || kind == LANGUAGE_MAKE)
		return true;
	if (!read_version(call, KFLOW_BASE, old_path, &before) ||
	    !read_version(call, KFLOW_START, file->path, &file->text))
		return false;

	file->before = parse_version(file->path, before);
	file->after = parse_version(file->path, file->text);
	file->is_edited = before && file->text && strcmp(old_path, file->path) == 0;
	if (has_same_code(file, before))
		file->effect = EFFECT_COMMENTS;
	if (before)
		kflow_release(call, before);

	bool is_code = file->effect == EFFECT_KERNEL && kind != LANGUAGE_KCONFIG &&
		       kind != LANGUAGE_DEVICE_TREE;
	if (is_code && s->sources < MOST_SOURCES) {
		s->sources++;
		return true;
	}
	s->change->unstudied += is_code;
	drop_source(file);
	if (file->text)
		kflow_release(call, g_steal_pointer(&file->text));
	return true;
}

static bool study_file(study *s, const json_t *entry)
{
	const char *path = kflow_string(entry, "Path", ""), *old_path = path;

	if (strcmp(kflow_string(entry, "Status", ""), "renamed") == 0) {
		old_path = kflow_string(entry, "OldPath", "");

		changed_file *gone = place_file(s, old_path);
		if (!gone || !read_code(s, gone, old_path))
			return false;
	}

	changed_file *file = place_file(s, path);
	if (!file || kflow_cancelled(s->change->call))
		return false;
	/* Code that moves in from outside the kernel is all new to it. */
	if (place_effect(s->change->target, old_path) != EFFECT_KERNEL)
		old_path = path;
	return read_code(s, file, old_path);
}

static bool study_build(change *c)
{
	c->kbuild = kf_kbuild_open(c->call, KFLOW_START, c->target);
	if (!c->kbuild)
		return false;
	c->plan = kf_plan_new(kf_kbuild_options(c->kbuild));
	change_find_conditions(c);
	return !kf_kbuild_has_failed(c->kbuild) && change_find_focus(c);
}

change *change_study(kflow_call *call, const char *target)
{
	g_autoptr(change) c = g_new0(change, 1);
	study s = { .change = c };

	c->call = call;
	c->target = kf_arch_find(call, target);
	c->files = g_ptr_array_new_with_free_func(changed_file_free);
	c->definitions = g_ptr_array_new_with_free_func(changed_definition_free);

	json_auto_t *entries = c->target ? kflow_changes(call, KFLOW_BASE, KFLOW_START) : NULL;
	bool ok = entries;
	for (size_t i = 0; ok && i < json_array_size(entries); i++)
		ok = study_file(&s, json_array_get(entries, i));
	g_clear_pointer(&s.uses, uses_free);
	return ok && (!s.sources || study_build(c)) ? g_steal_pointer(&c) : NULL;
}

void change_free(change *c)
{
	g_ptr_array_unref(c->definitions);
	g_ptr_array_unref(c->files);
	g_clear_pointer(&c->plan, kf_plan_free);
	g_clear_pointer(&c->kbuild, kf_kbuild_close);
	g_free(c);
}
