#include <string.h>

#include "history.h"
#include "lib/c/definitions.h"

#define USUAL_COMMITS 20
#define MOST_COMMITS 100
/* Git would take anything else for "now", and find nothing. */
#define DATE "^(\\d{4}-\\d\\d-\\d\\d|\\d+[ .](day|week|month|year)s?([ .]ago)?)$"

/* Each line starts with the commit's parents and a tab. */
static const char log_script[] =
	"git log --no-merges --no-patch " ABBREV " --format='%p%x09%h %as %s' HEAD \"$@\"";

/* Git's own -L:NAME would stop at a prototype, or at a longer name. */
static bool add_definition(kflow_call *call, json_t *arguments, const char *name, const char *path)
{
	g_autoptr(json_t) object = json_pack("[s+]", "HEAD:", path);
	g_autoptr(json_t) reply = run_git(call, "git cat-file blob \"$1\"", object, NULL);

	if (!reply)
		return false;

	const char *text = kflow_string(reply, "Output", "");
	g_autoptr(kf_tokens) tokens = kf_tokens_new(text, strlen(text));
	g_autoptr(GPtrArray) definitions = kf_c_definitions(tokens);
	size_t before = json_array_size(arguments);

	for (unsigned i = 0; i < definitions->len; i++) {
		const kf_definition *each = definitions->pdata[i];

		if (!each->is_declaration && each->kind != KF_C_FIELD &&
		    (g_str_equal(each->name, name) || kf_token_is(each->word, name)))
			add_argument(arguments, "-L%u,%u:%s", each->first->line, each->last->line,
				     path);
	}
	if (json_array_size(arguments) == before)
		kflow_mistake(
			call,
			"%s, as it is committed, does not define %.200s; leave SourcePath out "
			"to find the commits that add or remove that word",
			path, name);
	return json_array_size(arguments) > before;
}

static bool add_filters(kflow_call *call, json_t *arguments, const json_t *args)
{
	const json_t *messages = json_object_get(args, "MessageRegexps");
	const char *code = kflow_string(args, "CodeRegexp", "");
	const char *since = kflow_string(args, "Since", "");
	json_int_t count = kflow_int(args, "Count", 0);

	if (*since && !g_regex_match_simple(DATE, since, G_REGEX_CASELESS, 0)) {
		kflow_mistake(call, "Since must look like 2021-03-01 or like '2 years'");
		return false;
	}
	add_argument(arguments, "--max-count=%d",
		     count > 0 ? (int)MIN(count, MOST_COMMITS) : USUAL_COMMITS);
	if (*since)
		add_argument(arguments, "--since=%s%s", since, strchr(since, '-') ? " 00:00" : "");
	if (*code)
		add_argument(arguments, "-G%s", code);
	for (size_t i = 0; i < json_array_size(messages); i++)
		add_argument(arguments, "--grep=%s",
			     json_string_value(json_array_get(messages, i)));
	if (json_array_size(messages)) {
		add_argument(arguments, "--all-match");
		add_argument(arguments, "--extended-regexp");
		add_argument(arguments, "--regexp-ignore-case");
	}
	return true;
}

static bool add_place(kflow_call *call, json_t *arguments, const json_t *args)
{
	const char *symbol = kflow_string(args, "SymbolName", "");
	g_autofree char *file = path_argument(call, args, "SourcePath");
	g_autofree char *folder = path_argument(call, args, "PathPrefix");

	if (!file || !folder)
		return false;
	if (*symbol && *kflow_string(args, "CodeRegexp", "")) {
		kflow_mistake(call, "give SymbolName or CodeRegexp, not both");
		return false;
	}
	if (*symbol && *file)
		return add_definition(call, arguments, symbol, file);
	if (*symbol)
		add_argument(arguments, "-S%s", symbol);
	add_argument(arguments, "--");
	if (*file || *folder)
		add_argument(arguments, "%s", *file ? file : folder);
	return true;
}

/* A commit with no parent seems to have written every line, which a reader must be told. */
static json_t *describe(const json_t *reply)
{
	g_auto(GStrv) lines = g_strsplit(kflow_string(reply, "Output", ""), "\n", -1);
	g_autoptr(GString) text = g_string_new(NULL);

	for (char **line = lines; *line; line++) {
		const char *tab = strchr(*line, '\t');

		if (tab)
			g_string_append_printf(text, "%s%s\n", tab + 1,
					       tab == *line ? " [the history starts here]" : "");
	}
	if (kflow_bool(reply, "TimedOut", false))
		g_string_append(text, "[Git ran out of time. Older commits may match too.]\n");
	return output_of(text->len ? text->str : "No commit matches.\n", "");
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(json_t) arguments = json_array();

	if (!add_filters(call, arguments, args) || !add_place(call, arguments, args))
		return NULL;

	g_autoptr(json_t) reply = run_git(call, log_script, arguments, NULL);
	return reply ? describe(reply) : NULL;
}

const kflow_tool log_tool = {
	KFLOW_TOOL_INIT,
	.name = "git-log",
	.description =
		"List earlier commits, newest first and without merges. Each argument narrows "
		"the list. A search of the code is slow without a path.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CodeRegexp", OPTIONAL_STRING,
			    "An extended regular expression that an added or removed line matches"),
		KFLOW_FIELD("SymbolName", OPTIONAL_STRING,
			    "A function or type of SourcePath whose definition the commit changes; "
			    "without SourcePath, a word that it adds or removes"),
		KFLOW_FIELD("SourcePath", OPTIONAL_STRING, "A file that the commit changes"),
		KFLOW_FIELD("MessageRegexps", OPTIONAL_STRING | KFLOW_LIST,
			    "Expressions that must all match the message, in either letter case"),
		KFLOW_FIELD("PathPrefix", OPTIONAL_STRING, "A folder or file that it changes"),
		KFLOW_FIELD("Count", KFLOW_INT | KFLOW_OPTIONAL,
			    "How many commits; 20 by default, and 100 at the most"),
		KFLOW_FIELD("Since", OPTIONAL_STRING,
			    "As in 2021-03-01, or '2 years' before today")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Output", KFLOW_STRING, "The id, date and subject of each commit")),
	.run = run,
};
