/*
 * Lines that lack the expression's literal text or its stretch are skipped. Nearly all others are
 * short and ASCII, and compiled code searches many at a time. Any other line is searched by itself.
 * Where backtracking gets out of hand, PCRE2's DFA takes over: it is slower, but linear in the
 * length of the line.
 */
#include "lib/ere/matcher.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/ere/clue.h"
#include "lib/ere/stretch.h"

/* A match cannot be interrupted, so these bound the time between two looks at the clock. */
#define WINDOW 8192
#define SCOUTED_WINDOW 256
#define BACKTRACK_LIMIT 10000
#define LAST_RESORT_LIMIT 10000000
#define DFA_WORKSPACE 8192

struct kf_matcher {
	pcre2_code *scout, *ascii, *unicode, *dfa;
	kf_stretch stretch;
	pcre2_match_context *brief, *patient;
	bool has_back_reference;
	gint64 deadline;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(pcre2_match_data, pcre2_match_data_free)

static pcre2_code *compile(const GPtrArray *alternatives, kf_pcre_dialect dialect, GError **error)
{
	static const uint32_t options[] = {
		[KF_PCRE_ASCII] = PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX,
		[KF_PCRE_UNICODE] = PCRE2_UTF | PCRE2_UCP | PCRE2_DOLLAR_ENDONLY,
		[KF_PCRE_DFA] = PCRE2_UTF | PCRE2_UCP | PCRE2_DOLLAR_ENDONLY | PCRE2_ANCHORED |
				PCRE2_NO_AUTO_POSSESS,
	};
	/* The DFA tries all starts in one pass. "(?|" numbers each alternative's groups from 1. */
	g_autoptr(GString) text = g_string_new(dialect == KF_PCRE_DFA ? "(*LF)(?s:.*)" : "(*LF)");
	PCRE2_SIZE offset;
	int code;

	for (unsigned i = 0; i < alternatives->len; i++) {
		g_string_append(text, i ? "|" : "(?|");
		kf_ere_write(alternatives->pdata[i], dialect, text);
	}
	g_string_append_c(text, ')');

	pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)text->str, text->len, options[dialect],
					     &code, &offset, NULL);
	if (!compiled)
		g_set_error(error, KF_ERE_ERROR, 0,
			    "it is too complex; use fewer or smaller repeats");
	else if (dialect != KF_PCRE_DFA)
		pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
	return compiled;
}

/* Finds, in any bytes, a text that every matching line holds. NULL if there is none. */
static pcre2_code *compile_scout(const GPtrArray *alternatives)
{
	g_autoptr(kf_clue) clue = kf_clue_of(alternatives);
	g_autoptr(GPtrArray) texts = kf_clue_best_texts(clue);
	g_autoptr(GString) pattern = g_string_new(NULL);
	PCRE2_SIZE offset;
	int code;

	if (!texts)
		return NULL;
	for (unsigned i = 0; i < texts->len; i++) {
		g_string_append(pattern, i ? "|" : "");
		for (const guchar *at = texts->pdata[i]; *at; at++)
			g_string_append_printf(pattern, "\\x%02x", *at);
	}

	pcre2_code *scout =
		pcre2_compile((PCRE2_SPTR)pattern->str, pattern->len, 0, &code, &offset, NULL);
	pcre2_jit_compile(scout, PCRE2_JIT_COMPLETE);
	return scout;
}

static pcre2_match_context *context_new(uint32_t limit)
{
	pcre2_match_context *context = pcre2_match_context_create(NULL);

	pcre2_set_match_limit(context, limit);
	pcre2_set_heap_limit(context, 32 * 1024);
	return context;
}

kf_matcher *kf_matcher_new(const char *expression, GError **error)
{
	g_autoptr(GPtrArray) alternatives = kf_ere_parse_lines(expression, error);
	g_autoptr(kf_matcher) matcher = g_new0(kf_matcher, 1);
	uint32_t highest_reference;

	if (!alternatives)
		return NULL;
	matcher->ascii = compile(alternatives, KF_PCRE_ASCII, error);
	matcher->unicode = matcher->ascii ? compile(alternatives, KF_PCRE_UNICODE, error) : NULL;
	matcher->dfa = matcher->unicode ? compile(alternatives, KF_PCRE_DFA, error) : NULL;
	if (!matcher->dfa)
		return NULL;

	pcre2_pattern_info(matcher->ascii, PCRE2_INFO_BACKREFMAX, &highest_reference);
	matcher->has_back_reference = highest_reference > 0;
	matcher->scout = compile_scout(alternatives);
	if (alternatives->len == 1)
		kf_stretch_of(alternatives->pdata[0], &matcher->stretch);
	matcher->brief = context_new(BACKTRACK_LIMIT);
	matcher->patient = context_new(LAST_RESORT_LIMIT);
	matcher->deadline = G_MAXINT64;
	return g_steal_pointer(&matcher);
}

void kf_matcher_free(kf_matcher *matcher)
{
	pcre2_code_free(matcher->scout);
	pcre2_code_free(matcher->ascii);
	pcre2_code_free(matcher->unicode);
	pcre2_code_free(matcher->dfa);
	pcre2_match_context_free(matcher->brief);
	pcre2_match_context_free(matcher->patient);
	g_free(matcher);
}

void kf_matcher_set_deadline(kf_matcher *matcher, gint64 deadline)
{
	matcher->deadline = deadline;
}

/*
 * In glibc nothing matches a byte that is not UTF-8, just as nothing matches a newline. Yet if it
 * is a letter in Latin-1, it is part of a word.
 */
static GString *mask_invalid_bytes(const char *line, const char *end)
{
	GString *masked = g_string_sized_new(end - line);

	for (const char *bad;; line = bad + 1) {
		g_utf8_validate_len(line, end - line, &bad);
		g_string_append_len(masked, line, bad - line);
		if (bad == end)
			return masked;
		if (g_unichar_isalpha((guchar)*bad))
			g_string_append_unichar(masked, KF_PCRE_MASKED_LETTER);
		else
			g_string_append_c(masked, *bad ? '\n' : '\0');
	}
}

static int match_patiently(const kf_matcher *matcher, PCRE2_SPTR line, size_t size,
			   pcre2_match_data *data)
{
	int workspace[DFA_WORKSPACE];

	if (matcher->has_back_reference)
		return pcre2_match(matcher->unicode, line, size, 0, PCRE2_NO_JIT, data,
				   size > WINDOW ? matcher->brief : matcher->patient);
	return pcre2_dfa_match(matcher->dfa, line, size, 0, PCRE2_DFA_SHORTEST, data,
			       matcher->patient, workspace, DFA_WORKSPACE);
}

static kf_match outcome(int result)
{
	if (result >= 0)
		return KF_MATCH_FOUND;
	return result == PCRE2_ERROR_NOMATCH ? KF_MATCH_NONE : KF_MATCH_TOO_COSTLY;
}

static kf_match match_line(const kf_matcher *matcher, const char *line, const char *end,
			   pcre2_match_data *data)
{
	g_autoptr(GString) masked = mask_invalid_bytes(line, end);
	PCRE2_SPTR subject = (PCRE2_SPTR)masked->str;
	size_t size = masked->len;
	int result = PCRE2_ERROR_MATCHLIMIT;

	if (size <= WINDOW)
		result = pcre2_match(matcher->unicode, subject, size, 0, 0, data, matcher->brief);
	if (result < PCRE2_ERROR_NOMATCH)
		result = match_patiently(matcher, subject, size, data);
	return outcome(result);
}

static const char *skip_ascii(const char *at, const char *end)
{
	for (uint64_t words[4]; end - at >= (ptrdiff_t)sizeof(words); at += sizeof(words)) {
		memcpy(words, at, sizeof(words));
		if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080)
			break;
	}
	while (at < end && !(*at & 0x80))
		at++;
	return at;
}

/* The size, with their newlines, of as many whole ASCII lines as fit in a window. */
static size_t window_size(const kf_matcher *matcher, const char *text, const char *end)
{
	ptrdiff_t most = matcher->scout || matcher->stretch.length ? SCOUTED_WINDOW : WINDOW;
	const char *stop = skip_ascii(text, text + MIN(end - text, most));

	return (stop == end ? end + 1 : kf_line_start(text, stop)) - text;
}

static kf_match match_window(const kf_matcher *matcher, const char *text, size_t size,
			     pcre2_match_data *data, const char **line)
{
	int result =
		pcre2_match(matcher->ascii, (PCRE2_SPTR)text, size, 0, 0, data, matcher->brief);

	if (result >= 0)
		*line = kf_line_start(text, text + *pcre2_get_ovector_pointer(data));
	return outcome(result);
}

/* These move *TEXT to the first line that may match, and return false if there is none. */
static bool skip_to_literal(const kf_matcher *matcher, const char **text, const char *end,
			    pcre2_match_data *data)
{
	if (!matcher->scout)
		return true;

	int result = pcre2_match(matcher->scout, (PCRE2_SPTR)*text, end - *text, 0, 0, data, NULL);
	if (result >= 0)
		*text = kf_line_start(*text, *text + *pcre2_get_ovector_pointer(data));
	return result != PCRE2_ERROR_NOMATCH;
}

static bool skip_to_stretch(const kf_matcher *matcher, const char **text, const char *end)
{
	if (!matcher->stretch.length)
		return true;

	const char *found = kf_stretch_find(&matcher->stretch, *text, end);
	if (found)
		*text = kf_line_start(*text, found);
	return found;
}

kf_match kf_matcher_find(const kf_matcher *matcher, const char *text, const char *end,
			 const char **line)
{
	g_autoptr(pcre2_match_data) data = pcre2_match_data_create(1, NULL);
	const char *hard_until = text; /* the end of a window that was too costly as a whole */
	kf_match match = KF_MATCH_NONE;

	while (match == KF_MATCH_NONE && text <= end &&
	       skip_to_literal(matcher, &text, end, data) && skip_to_stretch(matcher, &text, end)) {
		size_t size = text < hard_until ? 0 : window_size(matcher, text, end);

		if (g_get_monotonic_time() > matcher->deadline)
			return KF_MATCH_TOO_COSTLY;
		if (size)
			match = match_window(matcher, text, size - 1, data, line);
		if (match == KF_MATCH_TOO_COSTLY)
			hard_until = text + size;
		if (!size || match == KF_MATCH_TOO_COSTLY) {
			size = kf_line_end(text, end) + 1 - text;
			match = match_line(matcher, text, text + size - 1, data);
			*line = text;
		}
		text += size;
	}
	return match;
}
