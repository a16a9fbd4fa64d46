#include <string.h>

#include "lib/fields.h"
#include "lib/kbuild/answer.h"
#include "lib/text.h"
#include "lib/tree/path.h"

static const char *const verdicts[] = {
	[KF_COMPILED] = "yes",
	[KF_NOT_COMPILED] = "no",
	[KF_UNCERTAIN] = "not-certain",
};

static json_t *describe(kf_kbuild *kbuild, const kf_condition *when, const char *source,
			GString *why)
{
	kf_options *options = kf_kbuild_options(kbuild);
	g_autoptr(kf_plan) plan = kf_plan_new(options);
	kf_verdict verdict = kf_kbuild_answer(kbuild, plan, when, why);
	g_autofree char *condition = kf_options_format(
		options, verdict == KF_NOT_COMPILED
				 ? when
				 : kf_options_simplify(options, kf_kbuild_pool(kbuild), when));

	if (kf_kbuild_has_failed(kbuild))
		return NULL;
	return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "Compiled", verdicts[verdict],
			 "Reason", json_of(g_string_append_c(why, '.')->str), "Condition",
			 json_of(condition), "BuiltBy", json_of(source ? source : ""),
			 "EnableConfigs", kf_plan_to_json(plan, KF_BUILT_IN, json_array()),
			 "ModuleConfigs", kf_plan_to_json(plan, KF_MODULE, json_array()),
			 "DisableConfigs", kf_plan_to_json(plan, KF_OFF, json_array()));
}

static json_t *find_facts(kflow_call *call, const json_t *args)
{
	const kf_arch *target = kf_arch_find(call, kflow_string(args, "TargetArch", "amd64"));
	const char *given = kflow_string(args, "File", "");
	const kflow_bytes *content = target ? kflow_read(call, KFLOW_CURRENT, given) : NULL;
	g_autofree char *path = kf_path_resolve("", given);
	json_int_t line = kflow_int(args, "Line", 0);

	if (!content)
		return NULL;
	if (!path)
		return kflow_mistake(call, "give '%s' as a path from the root of the tree", given);

	json_int_t lines = kf_count_lines(content->data, content->size);
	if (line < 0 || line > lines)
		return kflow_mistake(call, "%s has %lld lines; give one of them as Line, or none",
				     path, lines);

	g_autoptr(kf_kbuild) kbuild = kf_kbuild_open(call, KFLOW_CURRENT, target);
	if (!kbuild)
		return NULL;

	g_autoptr(GString) why = g_string_new(line ? "The line is " : "The file is ");
	kf_inclusion file = kf_kbuild_file(kbuild, path);
	if (line) {
		g_autoptr(kf_tokens) tokens = kf_tokens_new(content->data, content->size);
		g_autoptr(kf_guards) guards =
			kf_guards_new(tokens, kf_kbuild_options(kbuild), kf_kbuild_pool(kbuild));

		file.when = kf_kbuild_code(kbuild, path, kf_guard_of_line(guards, line));
	}
	return describe(kbuild, file.when, file.source, why);
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "kbuild-facts",
	.description =
		"Tells whether a source file, or a line of it, is compiled for an architecture, "
		"and which options that takes. It follows the Makefiles, #include, #if and "
		"Kconfig's dependencies.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("File", KFLOW_STRING, "The path from the root of the tree"),
		KFLOW_FIELD("Line", KFLOW_INT | KFLOW_OPTIONAL,
			    "From 1; by default the file as a whole"),
		KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL, "amd64 by default")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Compiled", KFLOW_STRING,
			    "Whether any config of the architecture compiles it",
			    .choices = KFLOW_CHOICES("yes", "no", "not-certain")),
		KFLOW_FIELD("Reason", KFLOW_STRING, "Why"),
		KFLOW_FIELD(
			"Condition", KFLOW_STRING,
			"What the Makefiles and #if lines ask for; unknowns are in square brackets"),
		KFLOW_FIELD("BuiltBy", KFLOW_STRING,
			    "A Makefile that names the file, or a file that includes it"),
		KFLOW_FIELD("EnableConfigs", KFLOW_STRING | KFLOW_LIST,
			    "Options to set to y in defconfig, with their dependencies"),
		KFLOW_FIELD("ModuleConfigs", KFLOW_STRING | KFLOW_LIST, "Options that must be m"),
		KFLOW_FIELD("DisableConfigs", KFLOW_STRING | KFLOW_LIST, "Options to turn off")),
	.run = find_facts,
};

KFLOW_PLUGIN(KF_SEARCH_NEEDS, &tool);
