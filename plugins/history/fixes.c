/* Proposes the commit that the edits fix: the one that most of the lines they touch go back to. */
#include <stdlib.h>
#include <string.h>

#include "history.h"
#include "suspects.h"

#define MOST_FILES 10
#define MOST_SUSPECTS 200 /* of each kind in a file */
#define ID_DIGITS 40

typedef struct {
	char *id, *subject;
	gint64 time;
	bool is_boundary;
	unsigned removed, neighbours; /* the lines that go back to it */
} candidate;

static void candidate_free(void *data)
{
	candidate *self = data;

	g_free(self->id);
	g_free(self->subject);
	g_free(self);
}

static candidate *candidate_for(GHashTable *candidates, const char *line)
{
	g_autofree char *id = g_strndup(line, ID_DIGITS);
	candidate *found = g_hash_table_lookup(candidates, id);

	if (!found) {
		found = g_new0(candidate, 1);
		found->id = g_steal_pointer(&id);
		g_hash_table_insert(candidates, found->id, found);
	}
	return found;
}

/* In git's porcelain, each line of the file has a header "ID OLD-NUMBER NUMBER". */
static void count_lines(GHashTable *candidates, const char *porcelain, bool are_removed)
{
	g_auto(GStrv) lines = g_strsplit(porcelain, "\n", -1);
	candidate *current = NULL;

	for (char **line = lines; *line; line++) {
		if (strspn(*line, "0123456789abcdef") == ID_DIGITS) {
			current = candidate_for(candidates, *line);
			*(are_removed ? &current->removed : &current->neighbours) += 1;
		} else if (current && g_str_has_prefix(*line, "committer-time ")) {
			current->time = g_ascii_strtoll(strchr(*line, ' '), NULL, 10);
		} else if (current && !current->subject && g_str_has_prefix(*line, "summary ")) {
			current->subject = g_strdup(strchr(*line, ' ') + 1);
		} else if (current && g_str_equal(*line, "boundary")) {
			current->is_boundary = true;
		}
	}
}

static bool blame_file(kflow_call *call, GHashTable *candidates, const json_t *change)
{
	const char *path = kflow_string(change, "Path", "");
	const kflow_bytes *diff = kflow_diff(call, KFLOW_START, KFLOW_CURRENT, path);

	if (!diff)
		return false;

	/* A commit that indented or moved a line did not write it. */
	g_autoptr(json_t) options = json_pack("[s, s, s, s]", "--porcelain", "-w", "-M", "-C");
	g_auto(suspects) found = suspects_in(diff->data);
	const GArray *lines = found.removed->len ? found.removed : found.neighbours;

	for (unsigned i = 0; i < MIN(lines->len, MOST_SUSPECTS); i++)
		add_argument(options, "-L%u,+1", g_array_index(lines, unsigned, i));
	if (!lines->len)
		return true;

	g_autofree char *porcelain = blame(call, KFLOW_START, path, options);
	if (porcelain)
		count_lines(candidates, porcelain, lines == found.removed);
	return porcelain || kflow_error_is_mistake(call);
}

static bool is_likelier(const candidate *a, const candidate *b)
{
	if (a->removed != b->removed)
		return a->removed > b->removed;
	if (a->neighbours != b->neighbours)
		return a->neighbours > b->neighbours;
	if (a->is_boundary != b->is_boundary)
		return b->is_boundary;
	return a->time != b->time ? a->time > b->time : strcmp(a->id, b->id) < 0;
}

static const candidate *likeliest(GHashTable *candidates)
{
	const candidate *best = NULL;
	GHashTableIter each;
	void *next;

	g_hash_table_iter_init(&each, candidates);
	while (g_hash_table_iter_next(&each, NULL, &next))
		if (!best || is_likelier(next, best))
			best = next;
	return best;
}

static json_t *answer(const char *tag, const char *reason)
{
	return json_pack("{s:s, s:s}", "Fixes", tag, "FixesReason", reason);
}

/* If the likeliest has no name, the second best would be a wrong one. */
static json_t *propose(const candidate *best)
{
	if (!best || !best->subject)
		return answer("", "The edits touch no committed code.");
	if (strspn(best->id, "0") == ID_DIGITS)
		return answer("", "The lines concerned are not committed.");
	if (best->is_boundary)
		return answer("", "The lines concerned are as old as this repository's history.");

	g_autofree char *tag = g_strdup_printf("%.12s (\"%s\")", best->id, best->subject);
	return answer(tag, best->removed ? "It wrote most of the lines that the edits change."
					 : "It wrote most of the lines beside what the edits add.");
}

static json_t *run(kflow_call *call, G_GNUC_UNUSED const json_t *args)
{
	g_autoptr(json_t) changes = kflow_changes(call, KFLOW_START, KFLOW_CURRENT);
	g_autoptr(GHashTable) candidates =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, candidate_free);

	if (!changes)
		return NULL;
	for (size_t i = 0, files = 0; i < json_array_size(changes) && files < MOST_FILES; i++) {
		const json_t *change = json_array_get(changes, i);

		if (!g_str_equal(kflow_string(change, "Status", ""), "modified"))
			continue;
		if (!blame_file(call, candidates, change))
			return NULL;
		files++;
	}
	return propose(likeliest(candidates));
}

const kflow_tool fixes_tool = {
	KFLOW_TOOL_INIT,
	.name = "fixes-tag",
	.description =
		"Propose the commit that the edits fix, from git blame of the lines they touch.",
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Fixes", KFLOW_STRING, "As in: 0123456789ab (\"subject\"); or empty"),
		KFLOW_FIELD("FixesReason", KFLOW_STRING, "Why this commit, or why none")),
	.run = run,
};
