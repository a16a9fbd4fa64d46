#include "excerpt.h"

#include "heading.h"

/* Git calls a file binary if it has a NUL this early. */
#define BINARY_PROBE 8000

typedef struct {
	const char *start;
	size_t number;
} line;

typedef struct {
	const char *text;
	const char *end; /* of the last line, before its newline */
	const char *name;
	const heading_rule *headings;
	GString *out;
	size_t printed;
	size_t last_shown;
} printer;

/* A path as git prints it: in C's notation if it has any unusual byte. */
static char *quote_path(const char *path)
{
	static const char special[] = "\a\b\t\n\v\f\r\"\\", letters[] = "abtnvfr\"\\";
	g_autoptr(GString) quoted = g_string_new(NULL);

	for (const char *at = path; *at; at++) {
		const char *known = strchr(special, *at);

		if (known)
			g_string_append_printf(quoted, "\\%c", letters[known - special]);
		else if (g_ascii_isprint(*at))
			g_string_append_c(quoted, *at);
		else
			g_string_append_printf(quoted, "\\%03o", (unsigned char)*at);
	}
	return quoted->len == strlen(path) ? g_strdup(path)
					   : g_strdup_printf("\"%s\"", quoted->str);
}

/* Ends the line of output that began at START, and cuts it between two characters if too wide. */
static void end_line(GString *out, size_t start)
{
	size_t cut = start + WIDEST_LINE;

	if (out->len > cut) {
		const char *last = g_utf8_find_prev_char(out->str + cut - 3, out->str + cut + 1);

		if (last && g_utf8_next_char(last) > out->str + cut &&
		    g_utf8_get_char_validated(last, -1) <= 0x10ffff)
			cut = last - out->str;
		g_string_truncate(out, cut);
		g_string_append(out, "...");
	}
	g_string_append_c(out, '\n');
}

static size_t line_length(const printer *p, line l)
{
	return l.start > p->end ? 0 : kf_line_end(l.start, p->end) - l.start;
}

static line line_before(const printer *p, line l)
{
	return (line){ kf_line_start(p->text, l.start - 1), l.number - 1 };
}

static line line_after(const printer *p, line l)
{
	return (line){ l.start + line_length(p, l) + 1, l.number + 1 };
}

static bool is_heading(const printer *p, line l)
{
	return heading_matches(p->headings, l.start, l.start + line_length(p, l));
}

static void show(printer *p, line l, char sign)
{
	if (p->last_shown && l.number > p->last_shown + 1) {
		g_string_append(p->out, "--\n");
		p->printed++;
	}

	size_t start = p->out->len;
	g_string_append_printf(p->out, "%s%c%zu%c", p->name, sign, l.number, sign);
	g_string_append_len(p->out, l.start, MIN(line_length(p, l), WIDEST_LINE));
	end_line(p->out, start);
	p->last_shown = l.number;
	p->printed++;
}

/* Shows the line before HIT and the nearest heading, as far as they are not shown yet. */
static void show_lead_in(printer *p, line hit)
{
	if (hit.number <= p->last_shown + 1)
		return;

	line context = line_before(p, hit), heading = context;
	bool found = is_heading(p, heading);
	while (!found && heading.number > p->last_shown + 1) {
		heading = line_before(p, heading);
		found = is_heading(p, heading);
	}
	if (found)
		show(p, heading, '=');
	if (p->last_shown < context.number)
		show(p, context, '-');
}

static line advance_to(const printer *p, line l, const char *start)
{
	while (l.start < start)
		l = line_after(p, l);
	return l;
}

/*
 * While git skips ahead to its next match, it takes the nothing after the last newline for one more
 * line. It does not skip ahead in the context of a match.
 */
static void show_phantom_line(printer *p, const kf_matcher *matcher, line unsearched)
{
	const char *ignored, *phantom = p->end + 1;

	if (*p->end != '\n' || unsearched.start >= phantom ||
	    kf_matcher_find(matcher, phantom, phantom, &ignored) != KF_MATCH_FOUND)
		return;

	line hit = advance_to(p, unsearched, phantom);
	show_lead_in(p, hit);
	show(p, hit, ':');
}

/* MATCH and FOUND are the outcome of the first search. Returns that of the last. */
static kf_match show_matches(printer *p, const kf_matcher *matcher, kf_match match,
			     const char *found)
{
	line next = { p->text, 1 };

	while (match == KF_MATCH_FOUND && p->printed <= MOST_LINES) {
		line hit = advance_to(p, next, found);

		show_lead_in(p, hit);
		show(p, hit, ':');
		next = line_after(p, hit);
		if (next.start > p->end)
			return KF_MATCH_NONE;
		match = kf_matcher_find(matcher, next.start, p->end, &found);
		if (match != KF_MATCH_FOUND || found != next.start) {
			show(p, next, '-');
			next = line_after(p, next);
		}
	}
	if (match == KF_MATCH_NONE)
		show_phantom_line(p, matcher, next);
	return match;
}

static bool is_binary(const char *driver, const kflow_bytes *content)
{
	if (strcmp(driver, DIFF_BINARY) == 0)
		return true;
	return strcmp(driver, DIFF_TEXT) != 0 &&
	       memchr(content->data, '\0', MIN(content->size, BINARY_PROBE));
}

excerpt *excerpt_new(const kf_matcher *matcher, attributes *all, const char *path,
		     const kflow_bytes *content)
{
	if (!content->size)
		return NULL;

	const char *text = content->data, *after = text + content->size, *first = NULL;
	const char *end = after - (after[-1] == '\n');
	kf_match match = kf_matcher_find(matcher, text, end, &first);
	if (match == KF_MATCH_NONE &&
	    (end == after || kf_matcher_find(matcher, after, after, &first) != KF_MATCH_FOUND))
		return NULL;

	const char *driver = attributes_diff(all, path);
	g_autofree char *name = quote_path(path);
	excerpt *found = g_new(excerpt, 1);
	*found = (excerpt){ .text = g_string_new(NULL), .binary = is_binary(driver, content) };
	if (found->binary) {
		g_string_printf(found->text, "Binary file %s matches", name);
		end_line(found->text, 0);
	} else {
		printer p = { text, end, name, heading_rule_for(driver), .out = found->text };

		match = show_matches(&p, matcher, match, first);
	}
	found->too_costly = match == KF_MATCH_TOO_COSTLY;
	return found;
}

void excerpt_free(excerpt *found)
{
	g_string_free(found->text, TRUE);
	g_free(found);
}
