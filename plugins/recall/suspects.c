/* Says of each ranked file which function to look at, and why. */
#include <string.h>

#include "answer.h"

#define FUNCTION_VOTERS 5

static const char *const stack_names[STACK_COUNT] = {
	[STACK_MAIN] = "on the crashing stack",
	[STACK_ALLOC] = "where the memory was allocated",
	[STACK_FREE] = "where the memory was freed",
	[STACK_OTHER] = "on the other side's stack",
	[STACK_ALL] = "named in the report",
};

/* The innermost function of PATH, in the first stack that has one. */
static const char *function_in_report(const evidence *seen, const char *path, stack_kind *kind)
{
	for (*kind = 0; *kind < STACK_COUNT; ++*kind) {
		for (unsigned i = 0; i < seen->stacks[*kind]->len; i++) {
			const kf_frame *frame = seen->stacks[*kind]->pdata[i];

			if (frame->file && g_str_equal(frame->file, path))
				return frame->function;
		}
	}
	return NULL;
}

static GPtrArray *fixed_in(const view *in, const known_file *file)
{
	g_autoptr(GHashTable) fixes = fix_set_new();
	GPtrArray *bugs = g_ptr_array_new();

	for (unsigned i = 0; file && i < in->bugs->len && bugs->len < FUNCTION_VOTERS; i++) {
		instance *bug = in->bugs->pdata[i];

		if (bug->likeness > 0 && instance_touches(bug, file) && fix_set_add(fixes, bug))
			g_ptr_array_add(bugs, bug);
	}
	return bugs;
}

/* What the likest of BUGS changed in PATH. */
static char *function_in_memory(const view *in, const GPtrArray *bugs, const char *path)
{
	g_autofree char *start = g_strconcat("\n", path, " ", NULL);

	for (unsigned i = 0; i < bugs->len; i++) {
		g_autofree char *changed = kf_memory_text(
			in->memory, "SELECT changed FROM recall_details WHERE number = ?", "l",
			((instance *)bugs->pdata[i])->number);
		const char *line = changed ? strstr(changed, start) : NULL;

		if (line)
			return g_strndup(line + strlen(start), strcspn(line + strlen(start), "\n"));
	}
	return NULL;
}

static json_t *list_features(const candidate *file)
{
	json_t *features = json_object();

	for (feature each = 0; each < FEATURE_COUNT; each++)
		if (file->features[each] != 0)
			json_object_set_new(features, feature_names[each],
					    json_of_share(file->features[each]));
	return features;
}

static json_t *describe(const view *in, const evidence *seen, const candidate *file)
{
	stack_kind kind;
	const char *shown = function_in_report(seen, file->path, &kind);
	g_autoptr(GPtrArray) bugs = fixed_in(in, file->known);
	g_autofree char *function = file->features[F_blamed] != 0 ? g_strdup(seen->function)
				    : shown && *shown             ? g_strdup(shown)
						      : function_in_memory(in, bugs, file->path);
	bool is_named = shown || file->features[F_guilty] != 0;
	json_t *ids = json_array();

	for (unsigned i = 0; i < MIN(bugs->len, CITED_BUGS); i++)
		json_array_append_new(ids, json_of(((instance *)bugs->pdata[i])->bug));
	return json_pack("{so so so so so}", "File", json_of(file->path), "Function",
			 json_of(function), "Chance", json_of_share(file->chance), "Why",
			 json_of(is_named ? stack_names[MIN(kind, STACK_ALL)]
					  : "not in the report, but like bugs were fixed in it"),
			 "Bugs", ids);
}

json_t *answer_suspects(const view *in, const evidence *seen, const GPtrArray *ranked,
			unsigned limit, bool explain)
{
	json_t *suspects = json_array();

	for (unsigned i = 0; i < ranked->len && (explain || i < limit); i++) {
		json_t *suspect = describe(in, seen, ranked->pdata[i]);

		if (explain)
			json_object_set_new(suspect, "Features", list_features(ranked->pdata[i]));
		json_array_append_new(suspects, suspect);
	}
	return suspects;
}
