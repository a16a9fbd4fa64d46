/* What a reply says in its sender's own words. */
#include "lib/crash/pattern.h"
#include "lib/mail/text.h"

/* Beyond this a text is more than a courtesy or a notice, whatever its words. */
#define LONGEST_NOTE 4000

static const char footer[] = "^(?:-- ?|_{20,})$";
/* Outlook puts the whole of the earlier mail below such a line, without marking it as a quote. */
static const char earlier_mail[] =
	"^(?:-{2,} ?(?:Original Message|邮件原件|原始邮件) ?-{2,}|(?:From|发件人): .*\\n(?:Sent|发送时间): )";
static const char attribution[] =
	"(?i)(?:wrote|writes|said|écrit|schrieb|escribió|scritto|napisał|пишет|写道|寫道|작성)"
	"(?:[^:]{0,80}@[^:]{0,80}| )?(?::|：)\\s*$|^(?:On|Am|Le|Op) .{0,60}\\d:\\d\\d|"
	"^(?:From: .*@|Date: \\w{3}, \\d|Quoting .*:$)";

/* clang-format off */
#define WORK "(?:fix|patch(?:es|set)?|series|change|work|update|report|review|one|set|commit)"
#define IT "(?:(?:this|that|it|these|both|all|the|whole)(?: (?:whole |entire |new )?" WORK ")? )?"

/* What is left of a reply without these is its substance. */
static const char courtesy[] =
	"(?im)^[ \\t]*+(?:thanks?|thank you|thx|cheers|br|best|(?:(?:best|kind|with) )*regards)"
		"[,.!]*+ ?(?:\\s*+(?:[^\\s?]{1,20}+ ?){1,3})?\\s*+\\z|"
	"^[ \\t]*+(?:[a-z-]{1,40}-by|cc):.*|"
	"^[ \\t]*+(?:hi|hello|hey|dear)\\b(?: [\\w-]+){0,2}[,.!:]?|"
	"^for (?:the )?\\S+(?: parts?| bits)?:$|"
	"\\b(?:"
		IT "(?:all |now |also |still )?(?:looks?|seems?|is|are|sounds) "
			"(?:good|fine|ok(?:ay)?|great|sane|correct|right|reasonable)"
			"(?: to me| by me| now)*|"
		IT "(?:makes sense|lgtm)(?: to me)?|"
		"(?:many )?(?:thanks?(?: you)?|thx)(?: a lot| again| so much| very much)?"
			"(?: for (?:the|this|your) (?:quick )?" WORK "|"
			" for (?:fixing|doing|cleaning)(?: this| it| that)?(?: up)?)?|"
		"(?:please )?(?:feel free to|you can) add(?: my)?|"
		"for (?:the|this) (?:whole )?" WORK "|"
		"(?:good|nice|great) (?:catch|find|work|job)|"
		"(?:gentle |friendly |kindly )?ping|"
		"acked|ack|ok(?:ay)?|all right|great|nice|good|cool|indeed|yes|yep|yeah|fwiw|cheers"
	")\\b";

static const char applied[] =
	"(?im)(?:^|[.,!] +)[ \\t]*+"
	"(?:(?:thanks?|i|i've|we|have|has|been|is|was|now|all|both|the|this|it|patch(?:es)?|"
		"series|fix|v\\d+|\\d+ patch\\(es\\)),? ){0,6}"
	"(?:"
		"(?:applied|queued|merged|pushed|pulled|picked)(?: it| this)?(?: up)?"
			"(?:[ \\t]*+(?:[.,!:(]|$)| (?:to|it|this|for|in|into|on|as|and|now|with|"
			"thanks|v?\\d+|the (?:patch|series|fix)|both|all|\\S+, thanks)\\b)|"
		"added (?:it |this |the patch )?to (?:my |the )?\\S*(?:next|fixes|tree|queue)\\b"
	")";
/* clang-format on */
static const char reservation[] =
	"(?i)\\b(?:but|however|though|next time|in (?:the )?future|not|instead)\\b|n't\\b|\\?\\s";
/* The letters that b4 and its like write go on for paragraphs. */
static const char form_letter[] = "(?m)^\\[\\d+/\\d+\\] .*\\n.*(?:/c/|commit)|^[0-9a-f]{12} \\S";

static bool matches(const char *pattern, kf_span text)
{
	return kf_pattern_search(pattern, text.at, MIN(text.size, LONGEST_NOTE), NULL);
}

char *kf_text_own_words(const char *body)
{
	GString *words = g_string_new(NULL);
	kf_span rest = { body, strlen(body) };
	bool after_gap = false;

	while (rest.size && !(words->len && matches(earlier_mail, rest))) {
		kf_span line = kf_span_take(&rest), content = kf_span_trim(line);

		if (words->len && matches(footer, line))
			break;
		if (!content.size || kf_span_starts(content, ">") || matches(attribution, line)) {
			after_gap = words->len > 0;
			continue;
		}
		g_string_append(words, after_gap ? "\n\n" : words->len ? "\n" : "");
		kf_span_append(words, kf_span_between(line, kf_span_from(content, content.size)));
		after_gap = false;
	}
	return g_string_free(words, FALSE);
}

/* People sign with a part of their name, or with a short form of it on the last line. */
static bool is_signature(const char *text, const char *name)
{
	g_autofree char *known = g_utf8_strdown(name, -1);
	g_autofree char *lower = g_utf8_strdown(text, -1);
	g_auto(GStrv) words = g_str_tokenize_and_fold(lower, NULL, NULL);
	unsigned others = 0;

	for (char **word = words; *word; word++)
		others += strlen(*word) > 1 && !strstr(known, *word);
	return !others ||
	       (others == 1 && kf_pattern_match("\\n[-\\s]*+[A-Z]\\w+\\s*\\z", text, NULL));
}

bool kf_text_is_courtesy(const char *words, const char *name)
{
	if (strlen(words) > LONGEST_NOTE)
		return false;

	g_autofree char *rest = kf_pattern_replace(courtesy, words, "");
	return is_signature(rest, name);
}

bool kf_text_says_applied(const char *words)
{
	kf_span text = { words, strlen(words) };

	return matches(applied, text) &&
	       (matches(form_letter, text) || !matches(reservation, text));
}
