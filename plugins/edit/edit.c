#include <kflow/plugin.h>
#include <string.h>

#include "lines.h"

#define MOST_PLACES 8 /* that an ambiguous match lists */
#define CONTEXT 2

typedef struct {
	kflow_call *call;
	const char *path;
	const GArray *file;
	GArray *current, *replacement;
	match_mode mode;
	unsigned numbered_from; /* the line number that was pasted with CurrentCode, or 0 */
} edit;

static json_t *output(const char *text, size_t size)
{
	return json_pack("{so}", "Output", kflow_text(text, size));
}

static json_t *say(const char *verb, const char *path)
{
	g_autofree char *text = g_strdup_printf("%s %s.\n", verb, path);

	return output(text, strlen(text));
}

static GArray *find(edit *e)
{
	g_autoptr(GArray) exact = lines_find(e->file, e->current, MATCH_EXACTLY, MOST_PLACES + 1);

	e->mode = exact->len ? MATCH_EXACTLY : MATCH_LOOSELY;
	return exact->len ? g_steal_pointer(&exact)
			  : lines_find(e->file, e->current, MATCH_LOOSELY, MOST_PLACES + 1);
}

/* Line numbers that came along from read-file are not code, but they do say which place is meant.
 */
static GArray *find_places(edit *e)
{
	g_autoptr(GArray) places = find(e);

	if (!places->len && (e->numbered_from = lines_strip_numbers(e->current, true))) {
		g_array_unref(places);
		places = find(e);
	}
	lines_strip_numbers(e->replacement, e->numbered_from);

	for (unsigned i = 0; i < places->len; i++) {
		line_range place = g_array_index(places, line_range, i);

		if (place.first + 1 == e->numbered_from)
			g_array_append_val(g_array_set_size(places, 0), place);
	}
	return g_steal_pointer(&places);
}

static json_t *explain_no_match(const edit *e)
{
	g_autoptr(GArray) done = lines_find(e->file, e->replacement, MATCH_LOOSELY, 2);
	g_autoptr(GString) text = g_string_new(NULL);
	line_range nearest = lines_nearest(e->file, e->current);

	if (done->len == 1)
		g_string_append_printf(text,
				       " NewCode is at line %u already: has this edit been made?",
				       g_array_index(done, line_range, 0).first + 1);
	if (nearest.count)
		lines_show(g_string_append(text, " The nearest text is:\n"), e->file, nearest,
			   CONTEXT);
	else
		g_string_append(text, " Nothing in the file is like it.");
	return kflow_mistake(
		e->call,
		"CurrentCode does not match %s. It must be whole lines, as the file has them now.%s",
		e->path, text->str);
}

static json_t *explain_ambiguity(const edit *e, const GArray *places)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned i = 0; i < MIN(places->len, MOST_PLACES); i++) {
		line_range place = g_array_index(places, line_range, i);

		g_string_append_printf(text, "At line %u:\n", place.first + 1);
		lines_show(text, e->file, place, CONTEXT);
	}
	return kflow_mistake(
		e->call,
		"CurrentCode matches %s%u places in %s. Add lines above or below until it matches one.\n%s",
		places->len > MOST_PLACES ? "more than " : "", MIN(places->len, MOST_PLACES),
		e->path, text->str);
}

/* A loose match leaves out blank lines at its ends, so the new code must not bring them again. */
static void drop_shared_blank_ends(edit *e)
{
	GArray *old = e->current, *new = e->replacement;
	unsigned start = 0;

	while (new->len && line_is_blank(line_at(old, old->len - 1)) &&
	       line_is_blank(line_at(new, new->len - 1))) {
		g_array_set_size(old, old->len - 1);
		g_array_set_size(new, new->len - 1);
	}
	while (start < new->len && line_is_blank(line_at(old, start)) &&
	       line_is_blank(line_at(new, start)))
		start++;
	g_array_remove_range(new, 0, start);
}

static json_t *describe_edit(const edit *e, const GString *content, line_range place)
{
	g_autoptr(GArray) lines = lines_split(content->str, content->len);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "Edited %s%s%s. It now reads:\n", e->path,
			e->mode == MATCH_LOOSELY ? ", ignoring white space" : "",
			e->numbered_from
				? ", without the line numbers that were pasted with the code"
				: "");
	lines_show(text, lines, (line_range){ place.first, e->replacement->len }, CONTEXT);
	return output(text->str, text->len);
}

static json_t *delete_file(kflow_call *call, const char *path)
{
	return kflow_remove(call, path) ? say("Deleted", path) : NULL;
}

static json_t *replace_code(kflow_call *call, const char *path, const char *current_code,
			    const char *new_code)
{
	const kflow_bytes *before = kflow_read(call, KFLOW_CURRENT, path);
	if (!before)
		return NULL;

	g_autoptr(GArray) file = lines_split(before->data, before->size);
	g_autoptr(GArray) current = lines_split(current_code, strlen(current_code));
	g_autoptr(GArray) replacement = lines_split(new_code, strlen(new_code));
	edit e = { .call = call,
		   .path = path,
		   .file = file,
		   .current = current,
		   .replacement = replacement };
	g_autoptr(GArray) places = find_places(&e);

	if (places->len != 1)
		return places->len ? explain_ambiguity(&e, places) : explain_no_match(&e);
	if (e.mode == MATCH_LOOSELY)
		drop_shared_blank_ends(&e);

	line_range place = g_array_index(places, line_range, 0);
	g_autoptr(GString) after = lines_replace(file, place, current, replacement);

	if (after->len == before->size && memcmp(after->str, before->data, after->len) == 0)
		return kflow_mistake(
			call, "The edit changes nothing: %s has NewCode there already.", path);
	if (!after->len)
		return delete_file(call, path);
	return kflow_write(call, path, 0, after->str, after->len) ? describe_edit(&e, after, place)
								  : NULL;
}

static json_t *create_file(kflow_call *call, const char *path, const char *code)
{
	const kflow_bytes *existing = kflow_read(call, KFLOW_CURRENT, path);

	if (!existing && !kflow_error_is_mistake(call))
		return NULL;
	if (existing && existing->size)
		return kflow_mistake(
			call,
			"%s exists, so CurrentCode must not be empty. To add lines, give a line next to them in both CurrentCode and NewCode. To delete the file, set Delete.",
			path);

	g_autofree char *content =
		g_strconcat(code, !*code || g_str_has_suffix(code, "\n") ? "" : "\n", NULL);

	return kflow_write(call, path, 0, content, strlen(content)) ? say("Created", path) : NULL;
}

static json_t *run_codeeditor(kflow_call *call, const json_t *args)
{
	const char *path = kflow_string(args, "SourceFile", "");
	const char *current_code = kflow_string(args, "CurrentCode", "");
	const char *new_code = kflow_string(args, "NewCode", NULL);

	if (kflow_bool(args, "Delete", false)) {
		if (*current_code || (new_code && *new_code))
			return kflow_mistake(
				call,
				"Delete removes the whole file and takes no code. To remove some lines, leave it out and make NewCode empty.");
		return delete_file(call, path);
	}
	if (!new_code)
		return kflow_mistake(call, "NewCode is missing. To remove lines, make it empty.");
	return *current_code ? replace_code(call, path, current_code, new_code)
			     : create_file(call, path, new_code);
}

static json_t *run_patch_diff(kflow_call *call, const json_t *args)
{
	const char *path = kflow_string(args, "File", "");
	const kflow_bytes *diff = kflow_diff(call, KFLOW_START, KFLOW_CURRENT, *path ? path : NULL);

	return diff ? output(diff->data, diff->size) : NULL;
}

static const kflow_tool codeeditor = {
	KFLOW_TOOL_INIT,
	.name = "codeeditor",
	.description =
		"Replaces whole lines of a file: source, Kconfig or Makefile. CurrentCode must "
		"match in exactly one place. It also creates and deletes files. Every other "
		"tool sees the edit.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("SourceFile", KFLOW_STRING, "The path from the root of the tree"),
		KFLOW_FIELD("CurrentCode", KFLOW_STRING | KFLOW_OPTIONAL,
			    "The lines to replace, without line numbers. Empty to create the file"),
		KFLOW_FIELD("NewCode", KFLOW_STRING | KFLOW_OPTIONAL,
			    "The lines to put in their place. Empty to remove them"),
		KFLOW_FIELD("Delete", KFLOW_BOOL | KFLOW_OPTIONAL,
			    "Delete the whole file instead")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Output", KFLOW_STRING,
					    "What was done, and the lines as they are now")),
	.run = run_codeeditor,
};

static const kflow_tool patch_diff = {
	KFLOW_TOOL_INIT,
	.name = "patch-diff",
	.description = "Shows the edits made so far, as a diff.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("File", KFLOW_STRING | KFLOW_OPTIONAL, "Only this file or folder")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Output", KFLOW_STRING, "The diff; empty if nothing is edited")),
	.run = run_patch_diff,
	.flags = KFLOW_TOOL_READ_ONLY,
};

KFLOW_PLUGIN(KFLOW_NEEDS_EDIT, &codeeditor, &patch_diff);
