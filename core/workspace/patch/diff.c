#include "workspace/patch/diff.h"

#include "workspace/patch/binary.h"
#include "workspace/patch/header.h"
#include "workspace/patch/hunk.h"

#define FILE_LIMIT 200000

static void file_free(void *data)
{
	kf_file_diff *file = data;

	g_free(file->name[KF_OLD]);
	g_free(file->name[KF_NEW]);
	g_array_unref(file->hunks);
	g_free(file);
}

void kf_diff_free(kf_diff *diff)
{
	if (!diff)
		return;
	g_ptr_array_unref(diff->files);
	g_free(diff);
}

const char *kf_diff_strip(const char *name, int level)
{
	for (; name && level > 0; level--) {
		name = strchr(name, '/');
		if (name)
			name += strspn(name, "/");
	}
	return name;
}

const char *kf_file_diff_name(const kf_file_diff *file)
{
	const char *name = file->name[file->absent[KF_NEW] ? KF_OLD : KF_NEW];

	return kf_diff_strip(name, file->strip);
}

static bool is_combined(kf_span text)
{
	return kf_span_starts(text, "diff --cc ") || kf_span_starts(text, "diff --combined ");
}

static bool is_context_format(kf_span text)
{
	return kf_span_starts(kf_span_take(&text), "*** ") &&
	       kf_span_starts(kf_span_take(&text), "--- ") && kf_span_starts(text, "*********");
}

static bool is_binary_notice(kf_span text)
{
	return kf_span_starts(text, "Binary files ") && kf_span_ends(kf_span_peek(text), " differ");
}

static bool is_git_header(kf_span text)
{
	return kf_span_skip(&text, "diff --git ") && kf_span_peek(text).size;
}

bool kf_diff_begins(kf_span text)
{
	return is_git_header(text) || kf_header_has_names(text) || is_combined(text) ||
	       is_context_format(text) || is_binary_notice(text);
}

static bool is_empty_blob(kf_span id)
{
	return kf_span_starts(id, "e69d") || kf_span_starts(id, "473a0f4") ||
	       kf_span_starts(id, "0000");
}

/* Whether a header that no hunk follows says all that there is to say. */
static bool needs_no_hunks(const kf_file_diff *file, kf_span header)
{
	const kf_span *id = file->id;

	if (!file->is_git || kf_span_has(header, "\n+++ ") || !kf_span_ends(header, "\n"))
		return false;
	/* `git diff -D` leaves out what a deleted file held. The id still tells. */
	if (file->absent[KF_NEW])
		return id[KF_OLD].size;
	if (file->absent[KF_OLD])
		return is_empty_blob(id[KF_NEW]);
	if (!kf_span_equal(id[KF_OLD], id[KF_NEW]))
		return false;
	if (file->kind != KF_DIFF_IN_PLACE)
		return !kf_span_has(header, "similarity index ") || kf_span_has(header, " 100%");
	return file->mode[KF_OLD] && file->mode[KF_NEW];
}

static bool read_hunks(kf_span *text, kf_diff *diff, kf_file_diff *file, GError **error)
{
	for (kf_span rest = *text; kf_span_starts(rest, "@@ -");) {
		kf_hunk hunk = { 0 };

		if (!kf_hunk_read(&rest, &hunk, error))
			return kf_fail_in(error, "hunk %u", file->hunks->len + 1);
		g_array_append_val(file->hunks, hunk);
		diff->has_context |= hunk.context > 0;
		diff->changed_lines += hunk.count[KF_OLD] + hunk.count[KF_NEW] - 2 * hunk.context;
		file->open_ended = !kf_span_ends(hunk.body, "\n");
		*text = rest;
		while (rest.size && !kf_span_peek(rest).size)
			kf_span_take(&rest);
	}
	return true;
}

static bool fail_binary_notice(GError **error)
{
	return kf_fail(
		error, KF_ERROR_INPUT,
		"the patch says that a binary file differs, but not how; make it with `git diff --binary` or `git format-patch`");
}

static bool read_content(kf_span *text, kf_span header, kf_diff *diff, kf_file_diff *file,
			 GError **error)
{
	if (kf_span_is(kf_span_peek(*text), "GIT binary patch")) {
		kf_span_take(text);
		return kf_binary_read(text, file, error);
	}
	if (is_binary_notice(*text)) {
		kf_span_take(text);
		if (!needs_no_hunks(file, header))
			return fail_binary_notice(error);
	}
	if (!read_hunks(text, diff, file, error))
		return false;
	if (!file->hunks->len && !needs_no_hunks(file, header))
		return kf_fail(error, KF_ERROR_INPUT,
			       "no hunk follows its header: the patch is %s; get it again",
			       kf_span_has(*text, "\n@@ -") ? "damaged" : "cut off");
	return true;
}

static bool read_file(kf_span *text, kf_diff *diff, GError **error)
{
	kf_span start = *text, first = *text;

	if (diff->files->len == FILE_LIMIT)
		return kf_fail(error, KF_ERROR_INPUT,
			       "the patch changes more than the limit of %d files", FILE_LIMIT);

	kf_file_diff *file = g_new0(kf_file_diff, 1);
	file->hunks = g_array_new(FALSE, FALSE, sizeof(kf_hunk));
	file->saved_crlf = kf_span_ends(kf_span_take_raw(&first), "\r\n");
	g_ptr_array_add(diff->files, file);

	if (!(is_git_header(*text) ? kf_header_read_git : kf_header_read_plain)(text, file, error))
		return false;
	return read_content(text, kf_span_between(start, *text), diff, file, error) ||
	       kf_fail_in(error, "%s", kf_file_diff_name(file));
}

/* Whether the text ends in the middle of what would have begun a hunk or a file. */
static bool is_stump(kf_span text)
{
	static const char *const starts[] = { "@@ -", "diff --git " };
	kf_span rest = text;

	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (text.size <= strlen(starts[i]) && memcmp(text.at, starts[i], text.size) == 0)
			return true;
	return kf_span_starts(kf_span_take(&rest), "--- ") &&
	       kf_span_has(kf_span_peek(text), "/") && rest.size <= strlen("+++");
}

/* A line between or below the diffs is passed over, unless it shows that something is lost. */
static bool check_stray_line(kf_span text, kf_diff *diff, GError **error)
{
	diff->only_in += kf_span_starts(text, "Only in ");
	if (!diff->files->len)
		return true;

	const char *last = kf_file_diff_name(diff->files->pdata[diff->files->len - 1]);
	if (is_stump(text))
		return kf_fail(error, KF_ERROR_INPUT,
			       "the patch is cut off after %s; save it again", last);
	if (kf_span_starts(text, "@@ -"))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"%s: other text stands between its hunks: the patch was edited by hand or damaged by a mail client; get the original",
			last);
	return true;
}

static bool read_next(kf_span *text, kf_diff *diff, GError **error)
{
	if (is_combined(*text))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"this is the combined diff of a merge, which cannot be applied; use `git diff MERGE^ MERGE`, or --rev");
	if (is_context_format(*text))
		return kf_fail(error, KF_ERROR_INPUT,
			       "this diff is in context format; make it with `diff -u`");
	if (is_binary_notice(*text)) {
		g_autofree char *notice = kf_line_quote(kf_span_peek(*text));

		fail_binary_notice(error);
		return kf_fail_in(error, "%s", notice);
	}
	if (kf_diff_begins(*text))
		return read_file(text, diff, error);
	return check_stray_line(*text, diff, error) && kf_span_take_raw(text).size;
}

kf_diff *kf_diff_parse(kf_span text, GError **error)
{
	g_autoptr(kf_diff) diff = g_new0(kf_diff, 1);

	diff->files = g_ptr_array_new_with_free_func(file_free);
	diff->preamble = (kf_span){ text.at, 0 };
	while (text.size) {
		if (!read_next(&text, diff, error))
			return NULL;
		if (!diff->files->len)
			diff->preamble = kf_span_between(diff->preamble, text);
	}
	return g_steal_pointer(&diff);
}
