/*
 * The text of a trajectory on syzbot's page. A row is a heading, a duration and labelled fields:
 *
 *	4/2 2026/09/19 00:34 tool read-file
 *	0m Args:
 *	{...}
 *
 * Nothing is escaped, so a prompt may hold what looks like a label or a heading. One counts only
 * where the page could have put it.
 */
#include <string.h>

#include "exchange/foreign.h"

#define BLANK "(?:[ \\t]|\\xc2\\xa0)"
#define WHEN "(\\d{4})/(\\d\\d)/(\\d\\d)" BLANK "+(\\d\\d:\\d\\d)(:\\d\\d)?"
#define HEADING \
	"^" BLANK "*(\\d{1,9})/(\\d{1,9})" BLANK "+" WHEN BLANK "+([a-z-]+)" BLANK "?([^\\t]*)(.*)"
#define DURATION "^" BLANK "*((?:\\d{1,4}[dhms]){0,4})" BLANK "*(.*)"
#define LABEL "^" BLANK "*([A-Za-z]+):(" BLANK "*)$"
#define TRAILER "^" BLANK "*(LLM|Tool) Calls Summary"

enum {
	SEQ = 1,
	NESTING,
	YEAR,
	MONTH,
	DAY,
	MINUTE,
	SECOND,
	TYPE,
	NAME,
	REST
};

/* No field follows one of a higher rank. */
static const struct label {
	const char *name;
	unsigned rank;
} labels[] = {
	{ "Model", 0 },  { "Error", 0 }, { "Args", 0 },   { "Results", 0 },  { "Instruction", 1 },
	{ "Prompt", 2 }, { "Reply", 3 }, { "Tokens", 3 }, { "Thoughts", 3 },
};

typedef struct {
	GRegex *heading, *duration, *label, *trailer;
	json_t *spans, *span;
	const struct label *field;
	GString *text;
	size_t trailer_at;        /* in the text; it is the real one if no field or row follows */
	bool labels_end_in_blank; /* as they do until an editor trims the lines */
	bool wants_duration, has_ended, has_gap;
} reader;

static void reader_clear(reader *page)
{
	g_regex_unref(page->heading);
	g_regex_unref(page->duration);
	g_regex_unref(page->label);
	g_regex_unref(page->trailer);
	json_decref(page->spans);
	g_string_free(page->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static GRegex *compile(const char *pattern)
{
	return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
}

/* The groups, or NULL. */
static GStrv match(const GRegex *regex, const char *line)
{
	g_autoptr(GMatchInfo) info = NULL;

	return g_regex_match(regex, line, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

static void read_tokens(json_t *span, const char *text)
{
	static const char *const counts[][2] = {
		{ "input:", "InputTokens" },
		{ "output:", "OutputTokens" },
		{ "thoughts:", "OutputThoughtsTokens" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		const char *at = strcasestr(text, counts[i][0]);

		if (at)
			json_object_set_new(
				span, counts[i][1],
				json_integer(g_ascii_strtoll(at + strlen(counts[i][0]), NULL, 10)));
	}
}

static void end_field(reader *page)
{
	char *text = g_strchomp(page->text->str);

	if (page->field && g_str_equal(page->field->name, "Tokens"))
		read_tokens(page->span, text);
	if (page->field)
		json_object_set_new(page->span, page->field->name,
				    kf_json_text(text + strspn(text, "\n"), -1));
	page->field = NULL;
	page->has_ended = false;
	g_string_truncate(page->text, 0);
}

static bool take_label(reader *page, const char *line)
{
	g_auto(GStrv) groups = match(page->label, line);

	for (const struct label *label = labels; groups && label < labels + G_N_ELEMENTS(labels);
	     label++) {
		if (g_ascii_strcasecmp(groups[1], label->name) != 0)
			continue;
		if (!page->field)
			page->labels_end_in_blank = *groups[2];
		else if (label == page->field || label->rank < page->field->rank ||
			 json_object_get(page->span, label->name) ||
			 (page->labels_end_in_blank && !*groups[2]))
			return false;
		end_field(page);
		page->field = label;
		return true;
	}
	return false;
}

static json_int_t seconds_in(const char *duration)
{
	json_int_t seconds = 0;

	for (char *unit; *duration; duration = unit + 1) {
		json_int_t count = g_ascii_strtoll(duration, &unit, 10);
		char letter = g_ascii_tolower(*unit);

		seconds += count * (letter == 'd'   ? 86400
				    : letter == 'h' ? 3600
				    : letter == 'm' ? 60
						    : 1);
	}
	return seconds;
}

/* A span that is still running has no duration. One of "0m" has ended, so it must not be 0. */
static void take_duration(reader *page, const char *line)
{
	g_auto(GStrv) groups = match(page->duration, line);

	if (!groups)
		return;
	if (*groups[1])
		json_object_set_new(page->span, "Duration",
				    json_integer(MAX(seconds_in(groups[1]) * 1000000000, 1)));
	take_label(page, groups[2]);
	page->wants_duration = !*groups[1] && !page->field;
}

static bool take_heading(reader *page, const char *line)
{
	g_auto(GStrv) groups = match(page->heading, line);
	guint64 seq = groups ? g_ascii_strtoull(groups[SEQ], NULL, 10) : 0;

	if (!groups)
		return false;
	page->has_gap = seq > json_array_size(page->spans) ||
			(page->has_gap && seq < json_array_size(page->spans));
	if (seq != json_array_size(page->spans))
		return false;

	g_autofree char *type = g_ascii_strdown(groups[TYPE], -1);
	end_field(page);
	page->span =
		json_pack("{s:I, s:I, s:s, s:o, s:o, s:i}", "Seq", (json_int_t)seq, "Nesting",
			  (json_int_t)g_ascii_strtoll(groups[NESTING], NULL, 10), "Type", type,
			  "Name", kf_json_text(g_strstrip(groups[NAME]), -1), "Started",
			  json_sprintf("%s-%s-%sT%s%sZ", groups[YEAR], groups[MONTH], groups[DAY],
				       groups[MINUTE], *groups[SECOND] ? groups[SECOND] : ":00"),
			  "Duration", 0);
	json_array_append_new(page->spans, page->span);
	take_duration(page, groups[REST]);
	return true;
}

static void take_line(reader *page, const char *line)
{
	if (take_heading(page, line) || !page->span)
		return;
	if (!page->has_ended && g_regex_match(page->trailer, line, 0, NULL)) {
		page->has_ended = true;
		page->trailer_at = page->text->len;
	}
	if (page->wants_duration)
		take_duration(page, line);
	else if (!take_label(page, line))
		g_string_append_printf(page->text, "%s\n", line);
}

bool kf_page_is_in(const char *text)
{
	return g_regex_match_simple("^" BLANK "*\\d{1,9}/\\d{1,9}" BLANK "+" WHEN, text,
				    G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

json_t *kf_page_read(const char *text, GError **error)
{
	g_auto(reader) page = {
		.heading = compile(HEADING),
		.duration = compile(DURATION),
		.label = compile(LABEL),
		.trailer = compile(TRAILER),
		.spans = json_array(),
		.text = g_string_new(NULL),
	};

	while (*text) {
		size_t length = strcspn(text, "\r\n");
		g_autofree char *line = g_strndup(text, length);

		take_line(&page, line);
		text += length;
		text += *text == '\r';
		text += *text == '\n';
	}

	bool is_whole = page.has_ended;
	g_string_truncate(page.text, page.trailer_at);
	end_field(&page);

	if (page.has_gap || !page.span)
		kf_fail(error, KF_ERROR_INPUT, "the page lacks its span %zu; copy all of it",
			json_array_size(page.spans));
	else if (!is_whole)
		kf_fail(error, KF_ERROR_INPUT,
			"the page is cut off in or after span %zu; copy it down to 'LLM Calls Summary'",
			json_array_size(page.spans) - 1);
	else
		return g_steal_pointer(&page.spans);
	return NULL;
}
