#include "lib/mbox/subject.h"

#define MOST_PARTS 9999
#define WIDE_COLON "："

static bool is_one_of(kf_span word, const char *const *words)
{
	for (; *words; words++)
		if (word.size == strlen(*words) &&
		    g_ascii_strncasecmp(word.at, *words, word.size) == 0)
			return true;
	return false;
}

static bool read_position(kf_span word, kf_subject *subject)
{
	unsigned part, parts;

	if (!kf_span_number(&word, &part) || !kf_span_skip(&word, "/") ||
	    !kf_span_number(&word, &parts) || word.size || !parts || parts > MOST_PARTS)
		return false;
	subject->part = part;
	subject->parts = parts;
	return true;
}

/* "5.10", "v4.19.y", "linux-6.1.y", "5.4/5.10"; but "for-6.9" is a branch of the future. */
static bool names_stable_tree(kf_span word)
{
	unsigned number;

	/* Despite their names, mm-stable and mm-unstable lead to mainline. */
	if (kf_span_starts(word, "mm-"))
		return false;
	if (kf_span_has(word, "stable") || kf_span_is(word, "autosel") || kf_span_ends(word, ".y"))
		return true;
	kf_span_skip(&word, "v");
	return kf_span_number(&word, &number) && number >= 3 && kf_span_skip(&word, ".") &&
	       kf_span_number(&word, &number) && !kf_span_starts(word, "-");
}

/* Takes "v2" off the front, as in "v2", "v2-resend" and "v2_1/3"; not "v9fs" or "v5.3-rc2". */
static void read_version(kf_span *word, kf_subject *subject)
{
	kf_span rest = *word;
	unsigned version;

	if (!kf_span_skip(&rest, "v") || !kf_span_number(&rest, &version) ||
	    (rest.size && (g_ascii_isalpha(*rest.at) || *rest.at == '.')))
		return;
	subject->has_version = true;
	subject->version = version;
	*word = kf_span_from(rest, kf_span_starts(rest, "-") || kf_span_starts(rest, "_"));
}

static void read_word(kf_span word, kf_subject *subject)
{
	bool is_rfc = kf_span_skip(&word, "rfc");

	subject->is_rfc |= is_rfc;
	if (is_rfc && !kf_span_skip(&word, "/"))
		kf_span_skip(&word, "-");
	subject->is_patch |= kf_span_skip(&word, "patch") || is_rfc;
	kf_span_skip(&word, "-");
	if (names_stable_tree(word)) {
		subject->is_backport = true;
		return;
	}

	const char *inner = memmem(word.at, word.size, "-v", 2);
	if (inner && !kf_span_starts(word, "v"))
		word = kf_span_from(word, inner + 1 - word.at);
	read_version(&word, subject);
	subject->is_patch |= read_position(word, subject) || subject->has_version;
}

static void read_tag(kf_span tag, kf_subject *subject)
{
	g_autofree char *lower = g_ascii_strdown(tag.at, tag.size);
	g_auto(GStrv) words = g_strsplit_set(lower, " \t,:;()[", -1);

	for (char **word = words; *word; word++)
		read_word((kf_span){ *word, strlen(*word) }, subject);
}

/* Takes "WORD:" off the front. */
static bool take_prefix(kf_span *text, kf_span *word)
{
	size_t length = strcspn(text->at, ":[ ");
	const char *wide = memmem(text->at, length, WIDE_COLON, strlen(WIDE_COLON));
	kf_span rest = kf_span_from(*text, wide ? (size_t)(wide - text->at) : length);
	unsigned count;

	*word = kf_span_between(*text, rest);
	/* "Re[2]:", and the French "RE :". */
	if (kf_span_skip(&rest, "[") &&
	    !(kf_span_number(&rest, &count) && kf_span_skip(&rest, "]")))
		return false;
	kf_span_skip(&rest, " ");
	if (!kf_span_skip(&rest, ":") && !kf_span_skip(&rest, WIDE_COLON))
		return false;
	*text = rest;
	return true;
}

static bool read_prefix(kf_span *text, kf_subject *subject)
{
	static const char *const forwards[] = { "fw", "fwd", "wg", "tr", "转发", "subject", NULL };
	static const char *const replies[] = { "re",   "aw",   "sv",   "antw", "odp",
					       "回复", "答复", "回覆", "答覆", "返信",
					       "회신", "Отв",  NULL };
	kf_span rest = *text, word;

	if (!take_prefix(&rest, &word))
		return false;

	/* In whatever language, nothing else stands before a patch's tag. */
	bool is_reply = is_one_of(word, replies) ||
			(!subject->is_patch && kf_span_starts(kf_span_trim(rest), "[PATCH"));
	if (!is_reply && !is_one_of(word, forwards))
		return false;
	/* "[PATCH] Re: a bug's title" is a patch. */
	subject->is_reply |= !is_one_of(word, forwards) && !subject->is_patch;
	subject->is_forward |= is_one_of(word, forwards);
	*text = rest;
	return true;
}

kf_subject kf_subject_parse(const char *text)
{
	kf_subject subject = { .version = 1 };
	kf_span rest = { text, strlen(text) };

	for (;;) {
		rest = kf_span_from(rest, strspn(rest.at, " \t"));

		const char *end = kf_span_starts(rest, "[") ? strchr(rest.at, ']') : NULL;
		if (end) {
			read_tag((kf_span){ rest.at + 1, end - rest.at - 1 }, &subject);
			rest = kf_span_from(rest, end + 1 - rest.at);
		} else if (!rest.size || !read_prefix(&rest, &subject)) {
			break;
		}
	}
	subject.title = kf_span_trim(rest);
	return subject;
}
