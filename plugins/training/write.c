/* The pairs as chat JSON Lines, in a folder that is named after its content. */
#include <errno.h>
#include <string.h>

#include "lib/each.h"
#include "training.h"

#define FORMAT_VERSION 1
#define RESULTS_TOOL "set-results"

typedef struct {
	GString *lines;
	GTree *ids;
	int pairs;
} side;

static int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

static side side_new(void)
{
	return (side){ g_string_new(NULL), g_tree_new(by_name), 0 };
}

static void side_clear(side *pairs)
{
	g_string_free(pairs->lines, TRUE);
	g_tree_unref(pairs->ids);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(side, side_clear)

/* As OpenAI's chat API has it, which is what kflow sends to a local server. */
static json_t *chat_of(const json_t *request, const json_t *answer)
{
	g_autofree char *arguments = json_dumps(answer, 0);
	json_t *tools = json_array();

	kf_json_each(tool, json_object_get(request, "Tools"))
		json_array_append_new(
			tools, json_pack("{s:s, s:O}", "type", "function", "function", tool));

	json_t *messages = json_pack("[{s:s, s:s}, {s:s, s:s}]", "role", "system", "content",
				     kflow_string(request, "Instruction", ""), "role", "user",
				     "content", kflow_string(request, "Prompt", ""));
	json_t *call = json_pack("{s:s, s:s, s:{s:s, s:s}}", "id", "advice001", "type", "function",
				 "function", "name", RESULTS_TOOL, "arguments", arguments);

	json_array_append_new(messages, json_pack("{s:s, s:s, s:[o]}", "role", "assistant",
						  "content", "", "tool_calls", call));
	return json_pack("{s:o, s:o}", "messages", messages, "tools", tools);
}

static void add_pair(side *to, const json_t *pair)
{
	const json_t *about = json_object_get(pair, "Case");
	g_autoptr(json_t) chat =
		chat_of(json_object_get(pair, "Request"), json_object_get(pair, "Answer"));

	json_object_set(chat, "bug", json_object_get(about, "Bug"));
	json_object_set(chat, "version", json_object_get(about, "Version"));
	json_object_set(chat, "ids", json_object_get(about, "Ids"));
	json_object_set(chat, "requests", json_object_get(pair, "Requests"));

	g_autofree char *line = json_dumps(chat, JSON_COMPACT);

	g_string_append_printf(to->lines, "%s\n", line);
	kf_json_each(id, json_object_get(about, "Ids"))
		g_tree_insert(to->ids, (char *)json_string_value(id), NULL);
	to->pairs++;
}

static bool write_file(const char *folder, const char *name, const char *ending, const char *text,
		       GError **error)
{
	g_autofree char *path = g_strconcat(folder, "/", name, ending, NULL);

	return g_file_set_contents(path, text, -1, error);
}

static bool write_side(const char *folder, const char *name, const side *pairs, GError **error)
{
	g_autoptr(GString) ids = g_string_new(NULL);

	for (GTreeNode *id = g_tree_node_first(pairs->ids); id; id = g_tree_node_next(id))
		g_string_append_printf(ids, "%s\n", (char *)g_tree_node_key(id));
	return write_file(folder, name, ".jsonl", pairs->lines->str, error) &&
	       write_file(folder, name, "-ids.txt", ids->str, error);
}

static char *folder_for(kflow_call *call, const char *cut_off, const side *train,
			const side *held_out)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	g_checksum_update(sum, (const guchar *)train->lines->str, (gssize)train->lines->len + 1);
	g_checksum_update(sum, (const guchar *)held_out->lines->str, -1);
	g_checksum_update(sum, (const guchar *)cut_off, -1);
	return g_strdup_printf("%s/training/%.12s", kflow_data_folder(call),
			       g_checksum_get_string(sum));
}

static json_t *write_pairs(kflow_call *call, const json_t *args)
{
	const char *cut_off = kflow_string(args, "CutOff", "");
	g_auto(side) train = side_new(), held_out = side_new();
	int with_requests = 0, left_out = 0;

	kf_json_each(pair, json_object_get(args, "Pairs")) {
		if (*kflow_string(pair, "Error", "")) {
			left_out++;
			continue;
		}
		add_pair(kflow_bool(json_object_get(pair, "Case"), "HeldOut", false) ? &held_out
										     : &train,
			 pair);
		with_requests += json_array_size(json_object_get(pair, "Requests")) > 0;
	}

	g_autofree char *folder = folder_for(call, cut_off, &train, &held_out);
	g_autoptr(json_t) results =
		json_pack("{s:i, s:s, s:i, s:i, s:i, s:i, s:i}", "Format", FORMAT_VERSION, "CutOff",
			  cut_off, "Train", train.pairs, "HeldOut", held_out.pairs, "WithRequests",
			  with_requests, "LeftOut", left_out, "IdCount",
			  g_tree_nnodes(train.ids) + g_tree_nnodes(held_out.ids));
	g_autofree char *manifest = json_dumps(results, JSON_INDENT(2));
	g_autoptr(GError) error = NULL;

	if (g_mkdir_with_parents(folder, 0777) < 0)
		return kflow_fail(call, "cannot make %s: %s", folder, g_strerror(errno));
	if (!write_side(folder, "train", &train, &error) ||
	    !write_side(folder, "held-out", &held_out, &error) ||
	    !write_file(folder, "export", ".json", manifest, &error))
		return kflow_fail(call, "%s", error->message);
	json_object_del(results, "Format");
	json_object_set_new(results, "Folder", kflow_text(folder, strlen(folder)));
	return g_steal_pointer(&results);
}

static const kflow_field pair_fields[] = {
	KFLOW_FIELD("Case", KFLOW_OBJECT, "From training-plan", .fields = case_fields),
	KFLOW_FIELD("Request", KFLOW_OBJECT, "From a rehearsal of the advisor"),
	KFLOW_FIELD("Answer", KFLOW_OBJECT, "The advisor's results"),
	KFLOW_FIELD("Requests", KFLOW_STRING | KFLOW_LIST, "From training-case"),
	KFLOW_FIELD("Error", KFLOW_STRING, "Why to leave the pair out, or empty"),
	{ .name = NULL },
};

const kflow_tool write_tool = {
	KFLOW_TOOL_INIT,
	.name = "training-write",
	.description = "Writes training pairs as chat JSON Lines, with the ids of their bugs.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Pairs", KFLOW_OBJECT | KFLOW_LIST, "In order", .fields = pair_fields),
		KFLOW_FIELD("CutOff", KFLOW_STRING, "The first day that is held out")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Folder", KFLOW_STRING, "Where the files are"),
		KFLOW_FIELD("CutOff", KFLOW_STRING, "As given"),
		KFLOW_FIELD("Train", KFLOW_INT, "Pairs in train.jsonl"),
		KFLOW_FIELD("HeldOut", KFLOW_INT, "Pairs in held-out.jsonl"),
		KFLOW_FIELD("WithRequests", KFLOW_INT, "Pairs with a request about process"),
		KFLOW_FIELD("LeftOut", KFLOW_INT, "Pairs that had an error"),
		KFLOW_FIELD("IdCount", KFLOW_INT, "Lines in the two lists of ids")),
	.run = write_pairs,
};
