#include <string.h>

#include "report.h"
#include "triage.h"

#define FILES_NAMED 5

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

static void explain_not_compiled(GString *text, const change *c)
{
	for (unsigned i = 0, named = 0; i < c->files->len && named < FILES_NAMED; i++) {
		const changed_file *file = c->files->pdata[i];

		if (file->effect != EFFECT_NOT_COMPILED)
			continue;

		g_autofree char *why = kf_options_explain(kf_kbuild_options(c->kbuild),
							  file->conditions->pdata[0]);
		g_string_append_printf(text, " For %s, %s.", file->path, why);
		named++;
	}
}

static void explain_settled(GString *text, const GPtrArray *files, const kf_arch *target)
{
	static const char *const phrases[EFFECT_COUNT] = {
		[EFFECT_DOCUMENTATION] = "documentation",
		[EFFECT_USER_SPACE] = "user-space tools and tests",
		[EFFECT_OTHER_ARCH] = "code for another architecture",
		[EFFECT_COMMENTS] = "comments, help text or white space",
		[EFFECT_NOT_COMPILED] = "code that no config compiles",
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

static void explain_left_out(GString *text, const change *c)
{
	unsigned named = 0;

	for (unsigned i = 0; i < c->definitions->len && named < FILES_NAMED; i++) {
		const changed_definition *changed = c->definitions->pdata[i];

		if (changed->aim == AIM_HOT || changed->aim == AIM_EVERYWHERE)
			g_string_append_printf(text, "%s%s",
					       named++ ? ", " : "Too common to aim at: ",
					       changed->definition->name);
	}
	g_string_append(text, named ? ". " : "");
}

static void explain_open(GString *text, const change *c, size_t listed, size_t symbols)
{
	g_string_append(text, "The patch changes ");
	name_files(text, c->files, EFFECT_KERNEL);
	g_string_append_printf(text, ", which may affect the %s kernel. ", c->target->name);
	if (symbols > listed)
		g_string_append_printf(text,
				       "Of %zu functions to aim at, the first %zu are listed. ",
				       symbols, listed);
	explain_left_out(text, c);
	report_plan_limits(c, text);
	g_string_append(text, "Rules do not check whether a fuzzer can reach the change.");
}

static json_t *apply_rules(kflow_call *call, const json_t *args)
{
	g_autoptr(change) c = change_study(call, kflow_string(args, "TargetArch", "amd64"));

	if (!c)
		return NULL;

	g_autoptr(GString) reasoning = g_string_new(NULL);
	bool settled = !count_files(c->files, EFFECT_KERNEL);
	size_t symbols;
	json_t *focus = report_focus_symbols(c, &symbols);
	if (settled) {
		explain_settled(reasoning, c->files, c->target);
		explain_not_compiled(reasoning, c);
	} else {
		explain_open(reasoning, c, json_array_size(focus), symbols);
	}

	json_t *results =
		json_pack("{s:b, s:b, s:o, s:o, s:o}", "Settled", settled, "WorthFuzzing", !settled,
			  "Reasoning", kflow_text(reasoning->str, reasoning->len), "FocusSymbols",
			  focus, "EnableConfigs", report_options(c, KF_BUILT_IN));
	report_facts(c, kflow_int(args, "DiffLimit", G_MAXSSIZE), results);
	return results;
}

const kflow_tool triage_rules = {
	KFLOW_TOOL_INIT,
	.name = "triage-rules",
	.description =
		"Settles a patch that cannot change the target's kernel: documentation, "
		"user space, another architecture, comments, or code that Kconfig rules out. "
		"For any other it finds the functions to aim at and the options to enable.",
	.arguments = KFLOW_FIELDS(TARGET_FIELD, DIFF_LIMIT_FIELD),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Settled", KFLOW_BOOL, "The patch is surely not worth fuzzing"),
		VERDICT_FIELDS(0), FACT_FIELDS(0)),
	.run = apply_rules,
	.flags = KFLOW_TOOL_READ_ONLY,
};
