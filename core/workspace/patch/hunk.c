#include "workspace/patch/hunk.h"

#include "base/text.h"

#define QUOTE_WIDTH 100

static bool read_range(kf_span *line, const char *sign, kf_hunk *hunk, kf_side side)
{
	hunk->count[side] = 1;
	return kf_span_skip(line, sign) && kf_span_number(line, &hunk->start[side]) &&
	       (!kf_span_skip(line, ",") || kf_span_number(line, &hunk->count[side]));
}

static bool read_header(kf_span *text, kf_hunk *hunk, GError **error)
{
	kf_span line = kf_span_take(text), rest = line;

	if (!read_range(&rest, "@@ -", hunk, KF_OLD) || !read_range(&rest, " +", hunk, KF_NEW) ||
	    !kf_span_skip(&rest, " @@") || hunk->count[KF_OLD] + hunk->count[KF_NEW] == 0) {
		g_autofree char *quoted = kf_line_quote(line);

		return kf_fail(error, KF_ERROR_INPUT, "%s is no hunk header: the patch is %s",
			       quoted, text->size ? "damaged" : "cut off");
	}
	if (MAX(hunk->count[KF_OLD], hunk->count[KF_NEW]) > KF_PATCH_LINE_LIMIT)
		return kf_fail(error, KF_ERROR_INPUT, "it is longer than the limit of %d lines",
			       KF_PATCH_LINE_LIMIT);
	hunk->header = kf_span_between(line, rest);
	return true;
}

/* Takes a line's sign off. Editors and mail clients strip the lone space of an empty line. */
static char take_sign(kf_span *line)
{
	if (kf_span_is(*line, "\n") || kf_span_is(*line, "\r\n"))
		return ' ';

	char sign = line->at[0];
	*line = kf_span_from(*line, 1);
	return sign;
}

static bool is_on_side(char sign, kf_side side)
{
	return sign == ' ' || sign == (side == KF_OLD ? '-' : '+');
}

/* "\ No newline at end of file", in any language. */
static bool take_no_newline(kf_span *text)
{
	return kf_span_starts(*text, "\\ ") && kf_span_take_raw(text).size;
}

/* TEXT begins at the line that does not fit. */
static bool fail_at_line(kf_span text, const unsigned left[2], GError **error)
{
	kf_span line = kf_span_peek(text);
	g_autofree char *quoted = kf_line_quote(line);
	unsigned missing = MAX(left[KF_OLD], left[KF_NEW]);

	if (!kf_span_trim(text).size)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"the patch is cut off, %u line%s before the hunk's end; save it again",
			missing, missing == 1 ? "" : "s");
	if (!line.size || strchr(" +-", line.at[0]) || kf_span_starts(line, "@@ -") ||
	    kf_diff_begins(text))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"its lines do not add up to its header's counts at %s: it is cut off, was edited by hand, or was damaged by a mail client; get the original, or run recountdiff",
			quoted);
	return kf_fail(
		error, KF_ERROR_INPUT,
		"the line %s begins with none of ' ', '+' and '-': the patch is cut off, or a mail client wrapped its lines or damaged its white space; get the original",
		quoted);
}

/* A mail's signature would pass for the removal of a line "- ". */
static bool is_signature(kf_span text)
{
	return kf_span_is(kf_span_take(&text), "-- ") && text.size && g_ascii_isdigit(text.at[0]);
}

bool kf_hunk_read(kf_span *text, kf_hunk *hunk, GError **error)
{
	if (!read_header(text, hunk, error))
		return false;

	unsigned left[2] = { hunk->count[KF_OLD], hunk->count[KF_NEW] };
	kf_span start = *text;
	bool changes = false;

	while (left[KF_OLD] || left[KF_NEW]) {
		kf_span here = *text, line = kf_span_take_raw(text);
		char sign = line.size ? take_sign(&line) : '\0';
		bool old = is_on_side(sign, KF_OLD), new = is_on_side(sign, KF_NEW);

		if ((!old && !new) || old > left[KF_OLD] || new > left[KF_NEW] ||
		    (sign == '-' && left[KF_NEW] && is_signature(here)))
			return fail_at_line(here, left, error);
		left[KF_OLD] -= old;
		left[KF_NEW] -= new;
		hunk->trailing = sign == ' ' ? hunk->trailing + 1 : 0;
		hunk->context += sign == ' ';
		changes |= sign != ' ';
		take_no_newline(text);
	}
	hunk->body = kf_span_between(start, *text);
	/* git would drop these lines without a word. */
	if (kf_span_starts(*text, "+") && !kf_span_starts(*text, "++"))
		return fail_at_line(*text, left, error);
	return changes ||
	       kf_fail(error, KF_ERROR_INPUT, "it adds and removes nothing: the patch is damaged");
}

kf_line *kf_hunk_lines(const kf_hunk *hunk, kf_side side, kf_cr_rule rule)
{
	kf_line *lines = g_new0(kf_line, hunk->count[side] + 1), *next = lines;

	for (kf_span body = hunk->body; body.size;) {
		kf_span text = kf_span_take_raw(&body);
		char sign = take_sign(&text);
		bool newline = !take_no_newline(&body);

		kf_span_drop(&text, "\n");
		if (rule == KF_CR_DROP || (rule == KF_CR_KEEP && !newline))
			kf_span_drop(&text, "\r");
		if (is_on_side(sign, side))
			*next++ = (kf_line){ text, newline };
	}
	return lines;
}

GArray *kf_lines_split(kf_span content, GError **error)
{
	g_autoptr(GArray) lines = g_array_sized_new(FALSE, FALSE, sizeof(kf_line), 64);

	while (content.size) {
		kf_line line = { .text = kf_span_take_raw(&content) };

		if (lines->len == KF_PATCH_LINE_LIMIT) {
			kf_fail(error, KF_ERROR_INPUT, "it is longer than the limit of %d lines",
				KF_PATCH_LINE_LIMIT);
			return NULL;
		}
		line.newline = kf_span_drop(&line.text, "\n");
		g_array_append_val(lines, line);
	}
	return g_steal_pointer(&lines);
}

guint32 kf_line_hash(const kf_line *line)
{
	guint32 hash = 2166136261;

	for (size_t i = 0; i < line->text.size; i++) {
		guchar c = line->text.at[i];

		/* C2 A0 is the no-break space that web mail puts in. */
		if (c > ' ' && c != 0xc2 && c != 0xa0)
			hash = (hash ^ c) * 16777619;
	}
	return hash;
}

char *kf_line_quote(kf_span text)
{
	g_autoptr(GString) shown = g_string_new_len(text.at, MIN(text.size, 4 * QUOTE_WIDTH));

	g_string_replace(shown, "\t", "\\t", 0);
	g_string_replace(shown, "\r", "\\r", 0);

	g_autofree char *excerpt = kf_text_excerpt(shown->str, QUOTE_WIDTH);
	return g_strdup_printf("\"%s\"", excerpt);
}
