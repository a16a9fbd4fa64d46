#include <string.h>

#include "lib/fields.h"
#include "lib/kbuild/answer.h"
#include "lookup.h"
#include "symbols.h"
#include "triage.h"

#define MOST_NAMES 200
#define LONGEST_NAME 200

typedef struct {
	const char *field;
	const char *prefix, *suffix; /* what models like to add */
	bool (*look_up)(kflow_call *call, GPtrArray *missing, GPtrArray *known);
	const char *complaint;
} name_list;

static const name_list symbols = { "FocusSymbols", "", "()", lookup_symbols, "is not in the tree" };
static const name_list configs = { "EnableConfigs", "CONFIG_", "=y", lookup_configs,
				   "is not defined in any Kconfig file" };

static char *tidy_name(const name_list *list, const char *given)
{
	g_autofree char *name = g_strstrip(g_strdup(given));

	if (g_str_has_suffix(name, list->suffix))
		name[strlen(name) - strlen(list->suffix)] = '\0';
	return g_strdup(name + (g_str_has_prefix(name, list->prefix) ? strlen(list->prefix) : 0));
}

/* The list's names, each once and in their order. */
static json_t *tidy_names(const name_list *list, const json_t *args)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const json_t *given = json_object_get(args, list->field);
	json_t *names = json_array();

	for (size_t i = 0; i < json_array_size(given); i++) {
		char *name = tidy_name(list, json_string_value(json_array_get(given, i)));

		if (g_hash_table_add(seen, name))
			json_array_append_new(names, json_string(name));
	}
	return names;
}

/* Dice's coefficient over pairs of letters, which forgives swapped and missing words. */
static double likeness(const char *a, const char *b)
{
	bool used[LONGEST_NAME] = { false };
	size_t a_length = strlen(a), b_length = strnlen(b, LONGEST_NAME), shared = 0;

	for (size_t i = 0; i < a_length; i++) {
		size_t j = 0;

		while (j < b_length && (used[j] || g_ascii_strncasecmp(a + i, b + j, 2) != 0))
			j++;
		if (j < b_length) {
			used[j] = true;
			shared++;
		}
	}
	return 2.0 * shared / (a_length + b_length);
}

static void suggest(GString *faults, const char *wrong, const GPtrArray *known)
{
	const char *nearest = NULL;
	double best = 0.55;

	for (unsigned i = 0; i < known->len; i++) {
		double score = likeness(wrong, known->pdata[i]);

		if (score > best) {
			best = score;
			nearest = known->pdata[i];
		}
	}
	if (nearest)
		g_string_append_printf(faults, "; did you mean '%s'?", nearest);
}

static bool is_name(const char *text)
{
	size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

	return length && length <= LONGEST_NAME && !text[length];
}

/* Adds a line to FAULTS for each bad name. Returns false if the tree cannot be read. */
static bool check_names(kflow_call *call, const name_list *list, const json_t *names,
			GString *faults)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new();
	g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);

	if (json_array_size(names) > MOST_NAMES) {
		g_string_append_printf(faults,
				       "\n- %s has more than %d names; keep those that matter",
				       list->field, MOST_NAMES);
		return true;
	}
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (is_name(name))
			g_ptr_array_add(missing, (char *)name);
		else
			g_string_append_printf(faults, "\n- %s: '%s' is not a plain name",
					       list->field, name);
	}
	if (missing->len && !list->look_up(call, missing, known))
		return false;
	for (unsigned i = 0; i < missing->len; i++) {
		const char *name = missing->pdata[i];

		g_string_append_printf(faults, "\n- %s: '%s' %s", list->field, name,
				       list->complaint);
		suggest(faults, name, known);
	}
	return true;
}

static bool check_addresses(kflow_call *call, const json_t *focus, GString *faults)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GPtrArray) inlines = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < MIN(json_array_size(focus), MOST_NAMES); i++)
		g_ptr_array_add(names, (char *)json_string_value(json_array_get(focus, i)));
	if (names->len && !lookup_inlines(call, names, inlines))
		return false;
	for (unsigned i = 0; i < inlines->len; i++)
		g_string_append_printf(
			faults,
			"\n- FocusSymbols: '%s' is a macro or a static inline function; name functions that use it",
			(char *)inlines->pdata[i]);
	return true;
}

static void append_once(json_t *list, const char *name)
{
	if (!lists(list, name))
		json_array_append_new(list, json_string(name));
}

static json_t *usable_symbols(const kf_arch *target, kf_options *options, const json_t *focus)
{
	json_t *usable = json_array();

	for (size_t i = 0; i < json_array_size(focus); i++) {
		g_autofree char *name = symbol_for_target(
			target, options, json_string_value(json_array_get(focus, i)));

		if (!symbol_is_hot(name))
			append_once(usable, name);
	}
	return usable;
}

static json_t *with_dependencies(kf_kbuild *kbuild, const json_t *enable)
{
	g_autoptr(kf_plan) plan = kf_plan_new(kf_kbuild_options(kbuild));

	for (size_t i = 0; i < json_array_size(enable); i++)
		kf_plan_add(plan, kf_condition_option(kf_kbuild_pool(kbuild),
						      json_string_value(json_array_get(enable, i)),
						      KF_ON));

	json_t *all = kf_plan_to_json(plan, KF_BUILT_IN, json_array());
	for (size_t i = 0; i < json_array_size(enable); i++)
		append_once(all, json_string_value(json_array_get(enable, i)));
	return all;
}

/* Corrects what a program can, in RESULTS' lists of valid names. */
static bool complete(kflow_call *call, const json_t *args, json_t *results)
{
	const json_t *focus = json_object_get(results, symbols.field);
	const json_t *enable = json_object_get(results, configs.field);

	if (!json_array_size(focus) && !json_array_size(enable))
		return true;

	const kf_arch *target = kf_arch_find(call, kflow_string(args, "TargetArch", "amd64"));
	g_autoptr(kf_kbuild) kbuild = target ? kf_kbuild_open(call, KFLOW_CURRENT, target) : NULL;
	if (!kbuild)
		return false;
	json_object_set_new(results, symbols.field,
			    usable_symbols(target, kf_kbuild_options(kbuild), focus));
	json_object_set_new(results, configs.field, with_dependencies(kbuild, enable));
	return true;
}

static json_t *validate(kflow_call *call, const json_t *args)
{
	g_autofree char *trimmed = g_strstrip(g_strdup(kflow_string(args, "Reasoning", "")));
	bool worth_fuzzing = kflow_bool(args, "WorthFuzzing", false);
	json_auto_t *focus = tidy_names(&symbols, args);
	json_auto_t *enable = tidy_names(&configs, args);
	g_autoptr(GString) faults = g_string_new(NULL);

	if (!*trimmed)
		g_string_append(faults, "\n- Reasoning is empty; say what the verdict rests on");
	if (!worth_fuzzing && json_array_size(focus))
		g_string_append(faults,
				"\n- FocusSymbols must be empty when WorthFuzzing is false");
	else if (!check_names(call, &symbols, focus, faults) ||
		 !check_addresses(call, focus, faults))
		return NULL;
	if (!check_names(call, &configs, enable, faults))
		return NULL;

	if (faults->len)
		return kflow_mistake(call, "correct these and give the results again:%s",
				     faults->str);

	json_auto_t *results = json_pack("{s:b, s:s, s:O, s:O}", "WorthFuzzing", worth_fuzzing,
					 "Reasoning", kflow_string(args, "Reasoning", ""),
					 "FocusSymbols", focus, "EnableConfigs", enable);
	return complete(call, args, results) ? json_incref(results) : NULL;
}

const kflow_tool triage_validate = {
	KFLOW_TOOL_INIT,
	.name = "triage-validate",
	.description = "Checks a triage verdict against the tree. Returns it tidied, or names all "
		       "its faults.",
	.arguments = KFLOW_FIELDS(VERDICT_FIELDS(KFLOW_OPTIONAL), TARGET_FIELD),
	.results = KFLOW_FIELDS(VERDICT_FIELDS(0)),
	.run = validate,
	.flags = KFLOW_TOOL_READ_ONLY,
};
