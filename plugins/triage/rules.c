#include <string.h>

#include "change.h"
#include "triage.h"

#define FILES_NAMED 5
#define MOST_FOCUS_SYMBOLS 200

static unsigned count_files(const GPtrArray *files, effect wanted)
{
	unsigned count = 0;

	for (unsigned i = 0; i < files->len; i++)
		count += ((const changed_file *)files->pdata[i])->effect == wanted;
	return count;
}

static void name_files(GString *text, const GPtrArray *files, effect wanted)
{
	unsigned count = count_files(files, wanted);

	for (unsigned i = 0, named = 0; i < files->len && named < FILES_NAMED; i++) {
		const changed_file *file = files->pdata[i];

		if (file->effect != wanted)
			continue;
		g_string_append_printf(text, "%s%s", named++ ? ", " : "", file->path);
		if (file->user && wanted == EFFECT_KERNEL)
			g_string_append_printf(text, " (used by %s)", file->user);
	}
	if (count > FILES_NAMED)
		g_string_append_printf(text, " and %u more", count - FILES_NAMED);
}

static void explain_settled(GString *text, const GPtrArray *files, const kf_arch *target)
{
	static const char *const phrases[EFFECT_COUNT] = {
		[EFFECT_DOCUMENTATION] = "documentation",
		[EFFECT_USER_SPACE] = "user-space tools and tests",
		[EFFECT_OTHER_ARCH] = "code for another architecture",
		[EFFECT_COMMENTS] = "comments, help text or white space",
	};

	for (effect kind = EFFECT_DOCUMENTATION; kind < EFFECT_COUNT; kind++) {
		if (!count_files(files, kind))
			continue;
		g_string_append(text, text->len ? " and " : "The patch changes only ");
		g_string_append_printf(text, "%s (", phrases[kind]);
		name_files(text, files, kind);
		g_string_append_c(text, ')');
	}
	g_string_append_printf(text, "%s, so the %s kernel stays the same.",
			       files->len ? "" : "The patch changes no file", target->name);
}

static void explain_open(GString *text, const GPtrArray *files, const kf_arch *target,
			 size_t functions)
{
	g_string_append(text, "The patch changes ");
	name_files(text, files, EFFECT_KERNEL);
	g_string_append_printf(text, ", which may affect the %s kernel. ", target->name);
	if (functions)
		g_string_append_printf(text, "It adds or changes %zu function%s. ", functions,
				       functions == 1 ? "" : "s");
	if (functions > MOST_FOCUS_SYMBOLS)
		g_string_append_printf(text, "The first %d are listed. ", MOST_FOCUS_SYMBOLS);
	g_string_append(text, "Rules do not check whether a fuzzer can reach the change.");
}

/* Returns how many there are in all. */
static size_t list_functions(const GPtrArray *files, json_t *list)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = 0; i < files->len; i++) {
		const GPtrArray *names = ((const changed_file *)files->pdata[i])->functions;

		for (unsigned j = 0; j < names->len; j++)
			if (g_hash_table_add(seen, names->pdata[j]) &&
			    json_array_size(list) < MOST_FOCUS_SYMBOLS)
				json_array_append_new(list, json_string(names->pdata[j]));
	}
	return g_hash_table_size(seen);
}

static json_t *apply_rules(kflow_call *call, const json_t *args)
{
	const kf_arch *target = kf_arch_find(call, kflow_string(args, "TargetArch", "amd64"));
	g_autoptr(GPtrArray) files = target ? change_study(call, target) : NULL;

	if (!files)
		return NULL;

	g_autoptr(GString) reasoning = g_string_new(NULL);
	bool settled = !count_files(files, EFFECT_KERNEL);
	json_t *focus = json_array();
	if (settled)
		explain_settled(reasoning, files, target);
	else
		explain_open(reasoning, files, target, list_functions(files, focus));
	return json_pack("{s:b, s:b, s:o, s:o, s:[]}", "Settled", settled, "WorthFuzzing", !settled,
			 "Reasoning", kflow_text(reasoning->str, reasoning->len), "FocusSymbols",
			 focus, "EnableConfigs");
}

const kflow_tool triage_rules = {
	KFLOW_TOOL_INIT,
	.name = "triage-rules",
	.description = "Settles a patch that cannot change the target's kernel: documentation, "
		       "user space, another architecture or comments. For any other it lists the "
		       "changed functions.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL,
					      "The architecture to fuzz; amd64 by default")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Settled", KFLOW_BOOL, "The patch is surely not worth fuzzing"),
		VERDICT_FIELDS(0)),
	.run = apply_rules,
	.flags = KFLOW_TOOL_READ_ONLY,
};
