/*
 * A weave holds every line that a file has at any point of the series, with the patch that adds it
 * and the one that removes it. The edits come in as one more patch. Giving their lines an earlier
 * patch's number moves them there, and cannot conflict with the patches between.
 */
#include "weave.h"

#include <git2.h>

#include "lib/each.h"

#define NEVER G_MAXUINT

typedef struct {
	kf_span text;
	unsigned born, died;
} strand;

#define STRAND(WEAVE, I) (&g_array_index(WEAVE, strand, I))

static bool is_there(const strand *line, unsigned patch)
{
	return line->born <= patch && patch < line->died;
}

static GArray *weave_of(kf_span content)
{
	GArray *weave = g_array_new(FALSE, FALSE, sizeof(strand));

	while (content.size)
		g_array_append_vals(weave, &(strand){ kf_span_take_raw(&content), 0, NEVER }, 1);
	return weave;
}

/* Goes back over one patch. Replaces WEAVE. */
static GArray *unapply(GArray *weave, const kf_patched_file *file, unsigned patch)
{
	g_autoptr(GArray) later = weave;
	GArray *earlier = g_array_new(FALSE, FALSE, sizeof(strand));
	unsigned at = 0, passed = 0;

	kf_each_line(line, file)
	{
		if (line->sign != '+' && line->sign != '-')
			continue;
		for (; at < later->len && passed + (line->sign == '-') < line->new; at++) {
			passed += is_there(STRAND(later, at), patch);
			g_array_append_vals(earlier, STRAND(later, at), 1);
		}
		if (line->sign == '-')
			g_array_append_vals(earlier, &(strand){ line->text, 0, patch }, 1);
		else if (earlier->len)
			STRAND(earlier, earlier->len - 1)->born = patch;
	}
	return at < later->len ? g_array_append_vals(earlier, STRAND(later, at), later->len - at)
			       : earlier;
}

static bool is_edited(const strand *line, unsigned edits)
{
	return line->born == edits || line->died == edits;
}

/* The last patch of the series to touch the line, or 0. */
static unsigned toucher(const strand *line, unsigned edits)
{
	return line->died < edits ? line->died : line->born < edits ? line->born : 0;
}

/* The last patch that wrote any of these lines, or else the one whose change is nearest. */
static unsigned find_owner(const GArray *weave, unsigned first, unsigned end, unsigned edits)
{
	unsigned owner = 0;

	for (unsigned i = first; i < end; i++)
		owner = MAX(owner, toucher(STRAND(weave, i), edits));
	for (unsigned step = 0; !owner && (step < first || end + step < weave->len); step++) {
		if (step < first)
			owner = toucher(STRAND(weave, first - 1 - step), edits);
		if (end + step < weave->len)
			owner = MAX(owner, toucher(STRAND(weave, end + step), edits));
	}
	return owner;
}

/* Marks the patches that get an edit. Those that no patch is near go to LAST. */
static void hand_out(GArray *weave, unsigned edits, unsigned last, bool *is_changed)
{
	g_autoptr(GArray) before = g_array_copy(weave);

	for (unsigned first = 0, end; first < weave->len; first = end + 1) {
		for (end = first; end < weave->len && is_edited(STRAND(weave, end), edits); end++)
			;
		if (end == first)
			continue;

		unsigned owner = find_owner(before, first, end, edits) ?: last;
		for (strand *line = STRAND(weave, first); line < STRAND(weave, end); line++)
			*(line->born == edits ? &line->born : &line->died) = owner;
		is_changed[owner - 1] = true;
	}
}

static GString *content_after(const GArray *weave, unsigned patch)
{
	GString *content = g_string_new(NULL);

	for (unsigned i = 0; i < weave->len; i++)
		if (is_there(STRAND(weave, i), patch))
			kf_span_append(content, STRAND(weave, i)->text);
	return content;
}

static int print_heading(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk,
			 void *out)
{
	g_string_append_len(out, hunk->header, (gssize)hunk->header_len);
	return 0;
}

static int print_line(G_GNUC_UNUSED const git_diff_delta *delta,
		      G_GNUC_UNUSED const git_diff_hunk *hunk, const git_diff_line *line, void *out)
{
	if (strchr(" +-", line->origin))
		g_string_append_c(out, line->origin);
	g_string_append_len(out, line->content, (gssize)line->content_len);
	return 0;
}

/* The old header still says whether the file is new or renamed. Its ids no longer hold. */
static GString *print_file(const kf_patched_file *file, const GArray *weave, unsigned patch)
{
	g_autoptr(GString) old = content_after(weave, patch - 1), new = content_after(weave, patch);
	g_autoptr(GString) hunks = g_string_new(NULL);
	git_diff_options options;
	GString *out = g_string_new(NULL);
	unsigned header_lines = 0;

	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
	if (git_diff_buffers(old->str, old->len, NULL, new->str, new->len, NULL, &options, NULL,
			     NULL, print_heading, print_line, hunks) < 0)
		g_error("%s", git_error_last()->message);
	for (kf_span rest = file->header; rest.size;) {
		kf_span line = kf_span_take_raw(&rest);

		if (!kf_span_starts(line, "index ") && !kf_span_starts(line, "similarity ")) {
			kf_span_append(out, line);
			header_lines++;
		}
	}
	if (hunks->len) {
		g_string_append_printf(out, "--- %s%s\n+++ b/%s\n",
				       file->is_new ? "/dev/null" : "a/",
				       file->is_new ? "" : file->old_path, file->path);
		g_string_append_len(out, hunks->str, (gssize)hunks->len);
	}
	return hunks->len || header_lines > 1 ? out : g_string_truncate(out, 0);
}

/* The file's part of each patch, by the patch's index; NULL where it has none. */
static GPtrArray *trace(const kf_submission *series, const char *path)
{
	GPtrArray *files = g_ptr_array_new();

	g_ptr_array_set_size(files, (int)series->parts->len);
	for (unsigned i = files->len; path && i--;) {
		const kf_patched_file *file =
			kf_hunks_to(((kf_part *)series->parts->pdata[i])->files, path);

		files->pdata[i] = (void *)file;
		if (file)
			path = file->is_new ? NULL : file->old_path;
	}
	return files;
}

static unsigned last_to_touch(const GPtrArray *files)
{
	unsigned last = files->len;

	while (last && !files->pdata[last - 1])
		last--;
	return last;
}

/* Enters the new text of each of FILES in REWRITTEN. */
static void fold_file(const kf_patched_file *edit, const GPtrArray *files, kf_span content,
		      GHashTable *rewritten, bool *is_changed)
{
	unsigned edits = files->len + 1;
	g_autoptr(GArray) weave = unapply(weave_of(content), edit, edits);

	for (unsigned patch = files->len; patch; patch--)
		if (files->pdata[patch - 1])
			weave = unapply(weave, files->pdata[patch - 1], patch);
	hand_out(weave, edits, last_to_touch(files), is_changed);
	for (unsigned i = 0; i < files->len; i++)
		if (files->pdata[i])
			g_hash_table_insert(rewritten, files->pdata[i],
					    print_file(files->pdata[i], weave, i + 1));
}

static void string_free(void *string)
{
	g_string_free(string, TRUE);
}

static GPtrArray *print_parts(const kf_submission *series, GHashTable *rewritten)
{
	GPtrArray *diffs = g_ptr_array_new_with_free_func(string_free);

	kf_each(const kf_part, part, series->parts) {
		GString *diff = g_string_new(NULL);

		kf_each(const kf_patched_file, file, part->files) {
			const GString *new = g_hash_table_lookup(rewritten, file);

			kf_span_append(diff, new ? (kf_span){ new->str, new->len } : file->whole);
		}
		g_ptr_array_add(diffs, diff);
	}
	return diffs;
}

static bool can_fold(const kf_patched_file *edit, const GPtrArray *files)
{
	return last_to_touch(files) && !edit->is_new && !edit->is_deleted &&
	       g_str_equal(edit->path, edit->old_path);
}

/* The other edits may need what this one declares, so it goes with the first of them. */
static void add_whole(GPtrArray *diffs, const kf_patched_file *edit, const GPtrArray *files,
		      bool *is_changed)
{
	unsigned owner = 1;

	while (owner < diffs->len && !is_changed[owner - 1])
		owner++;
	owner = MAX(owner, last_to_touch(files));
	kf_span_append(diffs->pdata[owner - 1], edit->whole);
	is_changed[owner - 1] = true;
}

static GPtrArray *fold_into_series(kflow_call *call, const kf_submission *series, const char *diff,
				   bool *is_changed)
{
	g_autoptr(GPtrArray) edits = kf_hunks_parse(diff);
	g_autoptr(GHashTable) rewritten = g_hash_table_new_full(NULL, NULL, NULL, string_free);

	kf_each(const kf_patched_file, edit, edits) {
		g_autoptr(GPtrArray) files = trace(series, edit->old_path);

		if (!can_fold(edit, files))
			continue;

		const kflow_bytes *content = kflow_read(call, KFLOW_CURRENT, edit->path);
		if (!content)
			return NULL;
		fold_file(edit, files, (kf_span){ content->data, content->size }, rewritten,
			  is_changed);
	}

	GPtrArray *diffs = print_parts(series, rewritten);
	kf_each(const kf_patched_file, edit, edits) {
		g_autoptr(GPtrArray) files = trace(series, edit->old_path);

		if (!can_fold(edit, files))
			add_whole(diffs, edit, files, is_changed);
	}
	return diffs;
}

GPtrArray *fold_edits(kflow_call *call, const kf_submission *series, bool *is_changed)
{
	const kflow_bytes *edits = kflow_diff(call, KFLOW_START, KFLOW_CURRENT, NULL);

	if (!edits)
		return NULL;
	git_libgit2_init();
	if (series->parts->len > 1)
		return fold_into_series(call, series, edits->data, is_changed);

	const kflow_bytes *whole = kflow_diff(call, KFLOW_BASE, KFLOW_CURRENT, NULL);
	if (!whole)
		return NULL;

	GPtrArray *diffs = g_ptr_array_new_with_free_func(string_free);
	g_ptr_array_add(diffs, g_string_new_len(whole->data, (gssize)whole->size));
	*is_changed = edits->size;
	return diffs;
}
