/* Telling a diff from the words around it. It may be damaged: nothing here has to apply it. */
#include "lib/crash/pattern.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"

typedef struct {
	bool in_diff;
	unsigned old_lines, new_lines; /* that the hunk has yet to show */
} position;

static bool begins_file(kf_span line, kf_span rest)
{
	if (kf_span_starts(line, "diff --git "))
		return true;
	if (kf_span_starts(line, "diff -"))
		line = kf_span_take(&rest);
	return kf_span_starts(line, "--- ") && kf_span_starts(kf_span_take(&rest), "+++ ") &&
	       kf_span_starts(rest, "@@ ");
}

static bool is_file_header(kf_span line)
{
	return kf_pattern_search(
		"^(?:index [0-9a-f]|--- \\S|\\+\\+\\+ |(?:old|new|deleted)(?: file)? mode |\\\\ |"
		"(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files )",
		line.at, line.size, NULL);
}

static unsigned take_count(kf_span *range)
{
	unsigned start, count = 1;

	kf_span_number(range, &start);
	if (kf_span_skip(range, ","))
		kf_span_number(range, &count);
	return count;
}

static void begin_hunk(position *at, kf_span line)
{
	kf_span_skip(&line, "@@ -");
	at->old_lines = take_count(&line);
	kf_span_skip(&line, " +");
	at->new_lines = take_count(&line);
}

/* Mail clients strip and wrap lines, so whatever comes counts as context. */
static bool continue_hunk(position *at, kf_span line)
{
	if (!at->old_lines && !at->new_lines)
		return false;
	if (kf_span_starts(line, "\\"))
		return true;
	if (at->old_lines && !kf_span_starts(line, "+"))
		at->old_lines--;
	if (at->new_lines && !kf_span_starts(line, "-"))
		at->new_lines--;
	return true;
}

static bool is_diff(position *at, kf_span line, kf_span rest)
{
	if (begins_file(line, rest))
		*at = (position){ .in_diff = true };
	else if (kf_span_starts(line, "@@ -") && at->in_diff)
		begin_hunk(at, line);
	else if (at->in_diff && !continue_hunk(at, line) && !is_file_header(line))
		return false;
	return at->in_diff;
}

void kf_text_split(const char *text, GString *prose, GString *diff)
{
	kf_span rest = { text, strlen(text) };
	position at = { 0 };

	while (rest.size) {
		kf_span line = kf_span_take(&rest);
		GString *layer = is_diff(&at, line, rest) ? diff : prose;

		kf_span_append(layer, line);
		g_string_append_c(layer, '\n');
	}
}

char *kf_text_files(const char *diff)
{
	GString *files = g_string_new(NULL);

	kf_words_add_matches(files, "(?m)^(?:\\+\\+\\+|diff --git \\S+) [^/\\s]+/(\\S+)", diff);
	return g_string_free(files, FALSE);
}
