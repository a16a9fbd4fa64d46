#include "history.h"
#include "lib/tree/files.h"

#define NOT_COMMITTED 3
#define FILE_SIZE_LIMIT (32 << 20)

/* The content comes in base64, since a byte that JSON cannot carry would make its line look new. */
static const char blame_script[] =
	"path=$1; shift\n"
	"git cat-file -e \"HEAD:$path\" 2>/dev/null || exit 3\n"
	"base64 -d /in/content | git --work-tree=. blame --contents - \"$@\" -- \"$path\"";

static json_t *run_blame(kflow_call *call, const char *path, const kflow_bytes *content,
			 const json_t *options)
{
	g_autofree char *encoded = g_base64_encode((const guchar *)content->data, content->size);
	g_autoptr(json_t) arguments = json_array();

	add_argument(arguments, "%s", path);
	json_array_extend(arguments, (json_t *)options);
	return run_git(call, blame_script, arguments, json_pack("{s:s}", "content", encoded));
}

/* What the file at PATH was called on the side FROM. */
static char *earlier_name(kflow_call *call, kflow_side from, kflow_side to, const char *path)
{
	g_autoptr(json_t) changes = from == to ? NULL : kflow_changes(call, from, to);

	for (size_t i = 0; i < json_array_size(changes); i++) {
		const json_t *change = json_array_get(changes, i);

		if (g_str_equal(kflow_string(change, "Path", ""), path) &&
		    g_str_equal(kflow_string(change, "Status", ""), "renamed"))
			return g_strdup(kflow_string(change, "OldPath", path));
	}
	return g_strdup(path);
}

static const kflow_bytes *read_plain_file(kflow_call *call, kflow_side side, const char *path)
{
	const kflow_bytes *content = kflow_read(call, side, path);
	g_autofree kf_file *file = content ? kf_file_find(call, side, path) : NULL;

	if (!content)
		return NULL;
	if (!file || file->mode == KFLOW_MODE_LINK)
		kflow_mistake(call, "%s is reached by a symbolic link; name the file itself", path);
	else if (content->size > FILE_SIZE_LIMIT)
		kflow_mistake(call, "%s is larger than %d MiB", path, FILE_SIZE_LIMIT >> 20);
	else
		return content;
	return NULL;
}

char *blame(kflow_call *call, kflow_side side, const char *path, const json_t *options)
{
	const kflow_bytes *content = read_plain_file(call, side, path);

	if (!content)
		return NULL;

	g_autofree char *unedited = earlier_name(call, KFLOW_START, side, path);
	g_autoptr(json_t) reply = run_blame(call, unedited, content, options);

	if (reply && kflow_int(reply, "Status", 0) == NOT_COMMITTED) {
		g_autofree char *unpatched = earlier_name(call, KFLOW_BASE, KFLOW_START, unedited);

		json_decref(reply);
		reply = run_blame(call, unpatched, content, options);
	}
	if (!reply)
		return NULL;
	if (kflow_int(reply, "Status", 0) == NOT_COMMITTED)
		kflow_mistake(call, "%s is new: no commit has it yet", path);
	else if (kflow_int(reply, "Status", 0) != 0)
		kflow_mistake(call, "git blame did not finish");
	else
		return g_strdup(kflow_string(reply, "Output", ""));
	return NULL;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autofree char *path = path_argument(call, args, "File");
	json_int_t start = CLAMP(kflow_int(args, "Start", 1), 1, G_MAXINT);
	json_int_t end = kflow_int(args, "End", start);

	if (!path)
		return NULL;
	if (end < start)
		return kflow_mistake(call, "End must not lie before Start");

	g_autoptr(json_t) options = json_pack("[s, s]", ABBREV, "--date=short");
	add_argument(options, "-L%lld,%lld", start, MIN(end, start + MOST_LINES));

	g_autofree char *output = blame(call, KFLOW_CURRENT, path, options);
	return output ? output_of(output, "Ask again for the rest.") : NULL;
}

const kflow_tool blame_tool = {
	KFLOW_TOOL_INIT,
	.name = "git-blame",
	.description =
		"Show the commit that last changed each of up to 1,000 lines. An id of zeros "
		"marks a line that is not committed, and ^ one that is as old as the history.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("File", KFLOW_STRING, "The path from the top of the tree"),
		KFLOW_FIELD("Start", KFLOW_INT, "The first line, as read-file numbers it"),
		KFLOW_FIELD("End", KFLOW_INT, "The last line")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Output", KFLOW_STRING, "What git blame prints")),
	.run = run,
};
