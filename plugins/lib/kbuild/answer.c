#include "lib/kbuild/answer.h"

#include <string.h>

#include "lib/kbuild/state.h"

static bool needs_compile_test(const kf_plan *plan)
{
	g_autoptr(GPtrArray) names = kf_plan_options(plan, KF_BUILT_IN);

	return g_ptr_array_find_with_equal_func(names, "COMPILE_TEST", g_str_equal, NULL);
}

kf_verdict kf_kbuild_answer(kf_kbuild *kbuild, kf_plan *plan, const kf_condition *when,
			    GString *why)
{
	kf_options *options = kbuild->options;

	if (kf_options_rule_out(options, when)) {
		g_autofree char *reason = kf_options_explain(options, when);

		g_string_append_printf(why, "never compiled: %s", reason);
		return KF_NOT_COMPILED;
	}

	when = kf_options_simplify(options, kbuild->pool, when);

	const kf_term *met = kf_plan_add(plan, when);
	if (!met)
		kf_plan_insist(plan, when->terms[0]);

	g_autofree char *text = kf_options_format(options, met ? &(kf_condition){ 1, &met } : when);
	if (met && !met->count)
		g_string_append(why, "always compiled");
	else
		g_string_append_printf(why, "compiled if %s", text);
	if (needs_compile_test(plan))
		g_string_append_printf(why, ", which takes COMPILE_TEST on %s",
				       kbuild->target->name);

	if (met && !met->count)
		return KF_COMPILED;
	if (kf_options_doubt(options))
		g_string_append_printf(why, "; not certain, as %s", kf_options_doubt(options));
	else if (!met)
		g_string_append(why, "; not certain, as no such config was found for gcc");
	else if (!kf_term_is_known(met))
		g_string_append(why,
				"; not certain, as no option decides what is in square brackets");
	else
		return KF_COMPILED;
	return KF_UNCERTAIN;
}

json_t *kf_plan_to_json(const kf_plan *plan, unsigned value, json_t *list)
{
	g_autoptr(GPtrArray) names = kf_plan_options(plan, value);

	for (unsigned i = 0; i < names->len; i++)
		json_array_append_new(list, kflow_text(names->pdata[i], strlen(names->pdata[i])));
	return list;
}
