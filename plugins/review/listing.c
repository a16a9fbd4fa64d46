/* The series as a model sees it. Where it is too long, the messages give way before any hunk. */
#include "review.h"

#define DEFAULT_SIZE 100000
/* A longer message holds a log, which the crash report shows better. */
#define LONGEST_MESSAGE 6000
#define GAP "[...]\n"

/* The prompt puts the text between tags, which the text must not be able to close. */
static json_t *enclosed(const char *text)
{
	g_autofree char *safe =
		kf_pattern_replace("(?i)<(?=/?(?:series|report|known)>)", text, "< ");

	return json_of(safe);
}

/* A line that the patch leaves has its number, so that a model need not count. */
static void add_listing(GString *out, const kf_part *part)
{
	kf_each(const kf_patched_file, file, part->files) {
		g_string_append_printf(out, "File %s%s", file->path,
				       file->is_new       ? ", new"
				       : file->is_deleted ? ", deleted"
							  : "");
		if (!g_str_equal(file->path, file->old_path))
			g_string_append_printf(out, ", renamed from %s", file->old_path);
		g_string_append_c(out, '\n');
		kf_each_line(line, file)
		{
			kf_span text = kf_span_peek(line->text);

			if (line->sign == '+' || line->sign == ' ')
				g_string_append_printf(out, "%5u ", line->new);
			else if (line->sign == '-')
				g_string_append(out, "      ");
			g_string_append_printf(out, "%c%.*s\n", line->sign, (int)text.size,
					       text.at);
		}
	}
}

/* The start says what is wrong, and the end what is done about it. A log lies between. */
static void add_message(GString *out, const char *text, size_t limit)
{
	size_t size = strlen(text), room = limit - MIN(limit, strlen(GAP) + 3);

	if (size + 2 <= limit) {
		g_string_append_printf(out, "%s\n\n", text);
	} else if (room) {
		const char *end = memrchr(text, '\n', room / 2) ?: text + room / 2;
		const char *start = strchr(text + size - room / 2, '\n') ?: text + size;

		g_string_append_printf(out, "%.*s\n" GAP "%s\n\n", (int)(end - text), text,
				       start + (*start == '\n'));
	}
}

static GString *write_series(const kf_submission *series, size_t message_limit)
{
	GString *out = g_string_new(NULL);

	if (series->cover) {
		g_string_append_printf(out, "Cover letter: %.200s\n\n", series->cover->subject);
		add_message(out, series->cover->message, message_limit);
	}
	kf_each(const kf_part, part, series->parts) {
		g_string_append_printf(out, "Patch %u of %u: %.200s\n\n", part->number,
				       series->parts->len, part->subject);
		add_message(out, part->message, message_limit);
		add_listing(out, part);
		g_string_append_c(out, '\n');
	}
	return out;
}

/* At the end of a hunk, unless the very first is too long. */
static void cut(GString *text, size_t limit)
{
	const char *first = strstr(text->str, "\n@@ ");
	const char *end = g_strrstr_len(text->str, (gssize)limit, "\n@@ ");

	if (end == first || !end)
		end = memrchr(text->str, '\n', limit) ?: text->str;
	g_string_truncate(text, end - text->str);
	g_string_append(text, "\n[The rest of the diff is left out.]\n");
}

static json_t *run(kflow_call *call, const json_t *args)
{
	json_int_t limit = kflow_int(args, "PatchBytes", DEFAULT_SIZE);
	g_autoptr(kf_submission) series = kf_submission_read(call, args);

	if (!series)
		return NULL;
	if (limit < 500)
		return kflow_bad_input(call, "PatchBytes must be at least 500");

	g_autoptr(GString) bare = write_series(series, 0);
	size_t room = limit - MIN((size_t)limit, bare->len);
	size_t messages = series->parts->len + !!series->cover;
	g_autoptr(GString) text =
		write_series(series, MIN(room / MAX(messages, 1), LONGEST_MESSAGE));
	bool is_cut = text->len > (size_t)limit;

	if (is_cut)
		cut(text, limit);
	return json_pack("{s:o, s:b}", "Listing", enclosed(g_strchomp(text->str)), "IsCut", is_cut);
}

const kflow_tool listing_tool = {
	KFLOW_TOOL_INIT,
	.name = "review-listing",
	.description = "Lay a series out for a prompt, with numbered lines.",
	.arguments = KFLOW_FIELDS(KF_SUBMISSION_FIELDS,
				  KFLOW_FIELD("PatchBytes", KFLOW_INT | KFLOW_OPTIONAL,
					      "About the most to give; 100,000 by default")),
	.results =
		KFLOW_FIELDS(KFLOW_FIELD("Listing", KFLOW_STRING, "Subjects, messages and hunks"),
			     KFLOW_FIELD("IsCut", KFLOW_BOOL, "Whether hunks are left out")),
	.run = run,
};
