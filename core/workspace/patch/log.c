#include "workspace/patch/log.h"

#include "base/util.h"
#include "lib/mbox/mbox.h"
#include "workspace/patch/text.h"

#define SHORTEST_ID 7
#define INDENT "    "

static bool is_commit_line(kf_span text)
{
	kf_span line = kf_span_take(&text);

	return kf_span_skip(&line, "commit ") && kf_span_hex(&line).size >= SHORTEST_ID &&
	       (kf_span_starts(text, "Author:") || kf_span_starts(text, "Merge:") ||
		kf_span_starts(text, "tree ") || kf_span_starts(text, "gpg:") ||
		kf_span_starts(text, "Reflog:"));
}

/* As --oneline writes it. */
static bool is_one_line(kf_span text)
{
	return kf_span_hex(&text).size >= SHORTEST_ID && kf_span_starts(text, " ");
}

static kf_span find_first_commit(kf_span text)
{
	while (text.size && !is_commit_line(text) && !kf_diff_begins(text))
		kf_span_take_raw(&text);
	return text;
}

bool kf_log_begins(kf_span text)
{
	return is_one_line(text) || is_commit_line(find_first_commit(text));
}

static void read_message(kf_patch *patch, kf_span text)
{
	g_autoptr(GString) subject = g_string_new(NULL);
	g_autoptr(GString) message = g_string_new(NULL);

	text = kf_skip_empty_lines(text);
	while (kf_span_starts(text, INDENT) && kf_span_trim(kf_span_peek(text)).size) {
		g_string_append(subject, subject->len ? " " : "");
		kf_span_append(subject, kf_span_trim(kf_span_take(&text)));
	}
	while (kf_span_skip(&text, INDENT) || (text.size && !kf_span_peek(text).size))
		kf_span_append(message, kf_span_take_raw(&text));
	kf_patch_set_string(&patch->info.subject, subject->str);
	kf_patch_set_string(&patch->info.message, message->str);
}

static void read_info(kf_patch *patch)
{
	kf_span text = patch->diff->preamble, first = kf_span_take(&text);

	if (is_one_line(first)) {
		kf_span_hex(&first);
		kf_patch_set(&patch->info.subject, kf_span_trim(first));
		return;
	}
	for (kf_span line; (line = kf_span_take(&text)).size;) {
		if (kf_span_skip(&line, "Author:"))
			kf_patch_set(&patch->info.author, kf_span_trim(line));
		else if (kf_span_skip(&line, "Date:") || kf_span_skip(&line, "AuthorDate:"))
			kf_patch_set(&patch->info.date, kf_span_trim(line));
	}
	read_message(patch, text);
}

static bool may_be_same_blob(kf_span a, kf_span b)
{
	a.size = b.size = MIN(a.size, b.size);
	return kf_span_equal(a, b);
}

static char *path_of(const kf_file_diff *file, kf_side side)
{
	return (char *)kf_diff_strip(file->name[file->absent[side] ? !side : side], file->strip);
}

/* LEFT maps a path to the id that it was last left with, or to NULL if it was removed. */
static int count_surprises_in(const kf_diff *diff, GHashTable *left)
{
	int surprises = 0;
	void *id;

	kf_each(const kf_file_diff, file, diff->files)
		if (!file->absent[KF_OLD] &&
		    g_hash_table_lookup_extended(left, path_of(file, KF_OLD), NULL, &id))
			surprises += !id || !may_be_same_blob(*(kf_span *)id, file->id[KF_OLD]);
	kf_each(const kf_file_diff, file, diff->files)
		if (file->absent[KF_NEW] || file->kind == KF_DIFF_RENAME)
			g_hash_table_insert(left, path_of(file, KF_OLD), NULL);
	kf_each(kf_file_diff, file, diff->files) {
		if (file->absent[KF_NEW])
			continue;
		if (file->absent[KF_OLD] || file->kind != KF_DIFF_IN_PLACE)
			surprises += g_hash_table_lookup(left, path_of(file, KF_NEW)) != NULL;
		g_hash_table_insert(left, path_of(file, KF_NEW), &file->id[KF_NEW]);
	}
	return surprises;
}

/* How often a patch would not find a file as the ones before it have left it. */
static int count_surprises(const GPtrArray *patches, bool backwards)
{
	g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
	int surprises = 0;

	for (unsigned i = 0; i < patches->len; i++) {
		const kf_patch *patch = patches->pdata[backwards ? patches->len - 1 - i : i];

		surprises += count_surprises_in(patch->diff, left);
	}
	return surprises;
}

int kf_log_direction(const GPtrArray *patches)
{
	return count_surprises(patches, true) - count_surprises(patches, false);
}

void kf_log_reverse(GPtrArray *patches)
{
	for (unsigned i = 0; i < patches->len / 2; i++) {
		void *upper = patches->pdata[i];

		patches->pdata[i] = patches->pdata[patches->len - 1 - i];
		patches->pdata[patches->len - 1 - i] = upper;
	}
}

/* Nothing marks the output of --reverse. A rebase can muddle the dates, but not the blobs. */
static bool is_oldest_first(const GPtrArray *patches)
{
	int direction = kf_log_direction(patches);
	const kf_patch *first = patches->pdata[0], *last = patches->pdata[patches->len - 1];

	if (direction)
		return direction > 0;
	return kf_date_parse(first->info.date) < kf_date_parse(last->info.date);
}

static bool read_commit(GBytes *log, kf_span commit, GPtrArray *patches, GError **error)
{
	g_autoptr(GBytes) text =
		g_bytes_new_from_bytes(log, commit.at - kf_span_of(log).at, commit.size);
	g_autoptr(kf_patch) patch = kf_patch_new(text, error);

	if (!patch) {
		kf_span_skip(&commit, "commit ");

		kf_span id = kf_span_hex(&commit);
		return kf_fail_in(error, "commit %.*s", (int)MIN(id.size, 12), id.at);
	}
	if (patches->len == KF_PATCH_COUNT_LIMIT)
		return kf_fail(error, KF_ERROR_INPUT, "it holds more than the limit of %d commits",
			       KF_PATCH_COUNT_LIMIT);
	if (patch->diff->files->len) {
		read_info(patch);
		g_ptr_array_add(patches, g_steal_pointer(&patch));
	}
	return true;
}

bool kf_log_read(GBytes *log, GPtrArray *patches, GError **error)
{
	kf_span text = kf_span_of(log);
	bool (*begins_commit)(kf_span) = is_one_line(text) ? is_one_line : is_commit_line;

	if (!is_one_line(text))
		text = find_first_commit(text);
	while (text.size) {
		kf_span start = text;

		do
			kf_span_take_raw(&text);
		while (text.size && !begins_commit(text));
		if (!read_commit(log, kf_span_between(start, text), patches, error))
			return false;
	}
	if (patches->len && !is_oldest_first(patches))
		kf_log_reverse(patches);
	return true;
}
