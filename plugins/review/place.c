#include "place.h"

#include "lib/c/functions.h"
#include "lib/text.h"

/* Outside a function, a change accounts for what a diff would show around it. */
#define CONTEXT 3

typedef struct {
	unsigned first, last;
} range;

kf_line_fate follow_to_the_end(const kf_submission *series, place *at)
{
	kf_line_fate most = KF_LINE_KEPT;

	for (unsigned i = at->part; i < series->parts->len; i++) {
		const kf_part *later = series->parts->pdata[i];
		const kf_patched_file *file = kf_hunks_from(later->files, at->file);

		if (!file)
			continue;

		kf_line_fate fate = at->line ? kf_hunks_follow(file, &at->line) : KF_LINE_KEPT;
		most = file->is_deleted ? KF_LINE_GONE : MAX(most, fate);
		at->file = file->path;
	}
	return most;
}

/* Whether a patch changes a line within LINES of the file that ends up at PATH. */
static bool changes(const kf_submission *series, const kf_part *part, const char *path, range lines)
{
	kf_each(const kf_patched_file, file, part->files) {
		place end = { file->path, 0, part->number };

		follow_to_the_end(series, &end);
		if (!g_str_equal(end.file, path))
			continue;
		if (!lines.last)
			return true;
		kf_each_line(line, file)
		{
			place at = { file->path, line->new, part->number };

			if (line->sign != '+' && line->sign != '-')
				continue;
			follow_to_the_end(series, &at);
			if (at.line >= lines.first && at.line <= lines.last)
				return true;
		}
	}
	return false;
}

static range around(unsigned line)
{
	return (range){ line - MIN(line, CONTEXT), line ? line + CONTEXT : 0 };
}

/* A change can make any line of its function wrong, such as a return that now keeps a lock. */
static range reach_of(const kflow_bytes *content, place at)
{
	if (!at.line || !kf_pattern_match("\\.[ch]$", at.file, NULL))
		return around(at.line);

	g_autoptr(kf_tokens) tokens = kf_tokens_new(content->data, content->size);
	g_autoptr(GPtrArray) functions = kf_c_functions(tokens);

	kf_each(const kf_function, function, functions)
		if (function->first->line <= at.line && at.line <= function->last->line)
			return (range){ function->first->line, function->last->line };
	return around(at.line);
}

static bool names_a_patch_of_the_file(const kf_submission *series, place at)
{
	return at.part && at.part <= series->parts->len &&
	       kf_hunks_to(((kf_part *)series->parts->pdata[at.part - 1])->files, at.file);
}

const char *find_fault(kflow_call *call, const kf_submission *series, place *at)
{
	if (!names_a_patch_of_the_file(series, *at))
		at->part = 0;
	else if (follow_to_the_end(series, at) != KF_LINE_KEPT)
		return "a later patch in the series mends it";

	range reach = around(at->line);
	if (series->is_applied) {
		const kflow_bytes *content = kflow_read(call, KFLOW_START, at->file);

		if (!content)
			return "its file is not in the tree";
		if (at->line > kf_count_lines(content->data, content->size))
			return "its line is not in the file";
		reach = reach_of(content, *at);
		kflow_release(call, content);
	}
	for (unsigned number = series->parts->len; number; number--)
		if (changes(series, series->parts->pdata[number - 1], at->file, reach)) {
			at->part = at->part ?: number;
			return NULL;
		}
	return "it is about code that the patch did not cause";
}
