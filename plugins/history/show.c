#include <string.h>

#include "history.h"

/* Every way to go on from an id leads back in time. */
#define REVISION "^(HEAD|[0-9a-fA-F]{4,40})((?:[~^][0-9]{0,6}){0,20})(:.+)?$"
#define UNKNOWN_COMMIT 3

/*
 * The arguments are an id, the way back from it, ":FILE" or "", and perhaps a path. A commit that
 * is later than HEAD gets the same answer as one that does not exist. The first line lists the
 * parents.
 */
static const char show_script[] =
	"start=$(git rev-parse --quiet --verify \"$1^{commit}\" 2>/dev/null) &&\n"
	"git merge-base --is-ancestor \"$start\" HEAD &&\n"
	"commit=$(git rev-parse --quiet --verify \"$start$2^{commit}\" 2>/dev/null) || exit 3\n"
	"git log -1 --format=%p \"$commit\" --\n"
	"file=$3; shift 3\n"
	"git -c core.attributesFile=/in/attributes show \"$commit$file\" -- \"$@\" | head -n 1001";

/* They tell git which lines start a function. */
static json_t *attributes(kflow_call *call)
{
	const kflow_bytes *file = kflow_read(call, KFLOW_START, ".gitattributes");

	return json_pack("{s:o}", "attributes",
			 file ? kflow_text(file->data, file->size) : json_string(""));
}

static json_t *describe(const char *output, bool is_file)
{
	const char *parents_end = output + strcspn(output, "\n");
	const char *shown = parents_end + (*parents_end == '\n');
	g_autofree char *text = g_strconcat(
		parents_end == output && !is_file
			? "[The history starts here, so all files look new in this commit.]\n"
			: "",
		shown, NULL);

	if (!*shown && !is_file)
		return output_of("The commit changes nothing there.\n", "");
	return output_of(text, is_file ? "" : "PathPrefix shows one file or folder.");
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autofree char *commit = g_strstrip(g_strdup(kflow_string(args, "Commit", "")));
	g_auto(GStrv) parts = g_regex_split_simple(REVISION, commit + (*commit == '^'), 0, 0);
	g_autofree char *path = path_argument(call, args, "PathPrefix");

	if (!path)
		return NULL;
	if (g_strv_length(parts) < 4 || *parts[0])
		return kflow_mistake(call,
				     "Commit must be an id or HEAD, perhaps followed by ~N, ^ "
				     "or :FILE. Branches and tags are not known here");

	g_autoptr(json_t) arguments = json_pack("[s, s, s]", parts[1], parts[2], parts[3]);
	if (*path)
		add_argument(arguments, "%s", path);

	g_autoptr(json_t) reply = run_git(call, show_script, arguments, attributes(call));
	if (!reply)
		return NULL;
	if (kflow_int(reply, "Status", 0) == UNKNOWN_COMMIT)
		return kflow_mistake(call,
				     "%s%s names no single commit in the history of this tree",
				     parts[1], parts[2]);
	return describe(kflow_string(reply, "Output", ""), *parts[3]);
}

const kflow_tool show_tool = {
	KFLOW_TOOL_INIT,
	.name = "git-show",
	.description = "Show an earlier commit's message and diff, up to 1,000 lines.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD(
			"Commit", KFLOW_STRING,
			"An id or HEAD, perhaps with ~N. ID:FILE shows that file as it was then"),
		KFLOW_FIELD("PathPrefix", KFLOW_STRING | KFLOW_OPTIONAL,
			    "Show only the changes to this file or folder")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Output", KFLOW_STRING, "What git show prints")),
	.run = run,
};
