#include "lib/taxonomy/sentences.h"

#include <string.h>

#include "lib/crash/pattern.h"

/* Prose has no longer lines, and the patterns below need not try them. */
#define LONGEST_LINE 4000
/* A rule with ".*" takes time with the square of this. */
#define LONGEST_SENTENCE 1000

static const char end_of_text[] =
	"(?i)^(?:-- $|_{20,}$|-+ ?(?:Original|Forwarded) Message ?-+|-+\\S*(?:邮件原件|原始邮件))";
static const char quote[] = "^\\s*(?:[A-Za-z]{1,8}>|>|\\|)";
static const char attribution[] =
	"(?i)(?:\\b(?:wrote|writes|said|schrieb.*|escreveu|kirjoitti)|a écrit|ha scritto|写道|"
	"пишет)\\s*(?::|：)\\s*$|^On .*\\d\\d:\\d\\d|^Quoting .*:$";
static const char header[] = "(?i)^\\s*(?:[a-z-]+-by|From|Sent|Date|To|Subject|Link|Closes|"
			     "Message-Id|Cc(?!.*stable))\\s*:|^\\s*#\\s*syz\\b";
static const char courtesy[] = "(?i)^\\s*(?:(?:hi|hello|hey|dear)\\b[^.?]{0,30}|"
			       "(?:thanks|thank you|cheers|(?:best |kind )?regards|best)\\W*)$";
static const char lone_tag[] = "(?i)^\\s*(?:Fixes:\\s*[0-9a-f]{8}|Cc:.*stable)";
static const char diff_start[] = "^(?:diff -|--- \\S|@@ -\\d)";
static const char diff_line[] = "^(?:[-+ \\t\\\\@]|$|index |diff |(?:new|deleted) file )";
static const char code[] =
	"[{}]\\s*$|(?:^\\s|[=)]).*;\\s*(?:/[*/].*)?$|^\\s*(?:/\\*|\\*/|#\\s*(?:if|"
	"endif|define|include))|^[-+]\\t|^\\s+(?:if|for|while|switch) ?\\(|"
	"\\S(?:\\t\\t| {8})";
static const char log_line[] =
	"^\\s*\\[\\s*\\d+\\.\\d+\\]|\\+0x[0-9a-f]+/0x|\\[inline\\]|"
	"\\b[0-9a-f]{16}\\b.*\\b[0-9a-f]{16}\\b|^\\s*(?:\\[\\d+\\]:? *)?https?://\\S+$";
static const char list_item[] = "^\\s*(?:[-*]|\\d+[.)]|v\\d+:)\\s";

typedef struct {
	GStrvBuilder *sentences;
	GString *sentence;
} splitter;

static void end_sentence(splitter *split)
{
	if (split->sentence->len)
		g_strv_builder_add(split->sentences, split->sentence->str);
	g_string_truncate(split->sentence, 0);
}

static bool ends_sentence(const char *word)
{
	static const char *const abbreviations[] = { "e.g.", "i.e.", "vs.", "cf.", "etc.", NULL };

	return strchr(".?!", word[strlen(word) - 1]) &&
	       !g_strv_contains(abbreviations, word + (*word == '('));
}

static void add_words(splitter *split, char *line)
{
	char *rest;

	for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
		if (split->sentence->len)
			g_string_append_c(split->sentence, ' ');
		g_string_append(split->sentence, word);
		if (ends_sentence(word) || split->sentence->len > LONGEST_SENTENCE)
			end_sentence(split);
	}
}

static bool is_prose(const char *line)
{
	static const char *const others[] = { quote, header, courtesy, code, log_line };

	if (!line[strspn(line, " \t")] || strlen(line) > LONGEST_LINE)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		if (kf_pattern_match(others[i], line, NULL))
			return false;
	return true;
}

static void add_line(splitter *split, char *line)
{
	kf_groups item;

	if (!is_prose(line)) {
		end_sentence(split);
	} else if (kf_pattern_match(attribution, line, NULL)) {
		g_string_truncate(split->sentence, 0); /* it may have begun on the line above */
	} else if (kf_pattern_match(lone_tag, line, NULL)) {
		end_sentence(split);
		g_strv_builder_add(split->sentences, g_strstrip(line));
	} else if (kf_pattern_match(list_item, line, &item)) {
		end_sentence(split);
		add_words(split, line + item.length[0]);
	} else {
		add_words(split, line);
	}
}

GStrv kf_own_sentences(const char *body)
{
	g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
	g_autoptr(GString) sentence = g_string_new(NULL);
	g_autofree char *text = g_utf8_make_valid(body ?: "", -1);
	splitter split = { sentences, sentence };
	bool in_diff = false;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		line[strcspn(line, "\r")] = '\0';
		if (kf_pattern_match(end_of_text, line, NULL))
			break;
		in_diff = kf_pattern_match(in_diff ? diff_line : diff_start, line, NULL);
		if (in_diff)
			end_sentence(&split);
		else
			add_line(&split, line);
	}
	end_sentence(&split);
	return g_strv_builder_end(sentences);
}
