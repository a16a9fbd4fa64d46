#include "engine/imported.h"

#include <string.h>

#include "base/schema.h"
#include "engine/host-grants.h"
#include "trajectory/aflow.h"

#define OR_TRUST "or import the file with --trust if it is your own"

bool kf_imported_is_unchecked(const json_t *setup)
{
	return g_strcmp0(kf_json_string(setup, KF_IMPORTED), KF_IMPORTED_UNCHECKED) == 0;
}

/* The flow may be the file's too, so its defaults count. */
static bool check_paths(const kf_flow *flow, const json_t *inputs, const json_t *given,
			GError **error)
{
	g_autoptr(json_t) fitted = kf_schema_conform(flow->inputs, inputs, NULL);

	kf_json_each_member(value, fitted) {
		const char *name = kf_json_key(value);
		g_autoptr(json_t) alone = json_pack("{s:o}", name, json_deep_copy(value));
		g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

		kf_grants_add_inputs(paths, flow->inputs, alone);
		if (paths->len && !json_object_get(given, name))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"the imported run would let plugins read %s; give the input %s "
				"yourself to 'kflow fork' or 'kflow replay', " OR_TRUST,
				(const char *)paths->pdata[0], name);
	}
	return true;
}

/* A key goes to whichever server a spec names, and a replay reads another run of the user's. */
static bool reaches_out(const json_t *spec)
{
	const char *text = json_string_value(spec) ?: "";

	return strchr(text, '@') || g_str_has_prefix(text, "replay:");
}

static bool check_models(json_t *setup, const json_t *chosen, GError **error)
{
	g_autoptr(json_t) fallbacks = json_object();

	kf_json_each_member(spec, json_object_get(setup, "models"))
		if (reaches_out(spec) && !json_object_get(chosen, "default") &&
		    !json_object_get(chosen, kf_json_key(spec)))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"the imported run would ask %s, with any key of yours; name a "
				"model with --model, " OR_TRUST,
				json_string_value(spec));
	kf_json_each_member(spec, json_object_get(setup, "fallbacks"))
		if (!reaches_out(spec))
			json_object_set(fallbacks, kf_json_key(spec), spec);
	json_object_set(setup, "fallbacks", fallbacks);
	return true;
}

bool kf_imported_check(json_t *setup, const kf_flow *flow, const json_t *inputs,
		       const kf_run_options *options, GError **error)
{
	if (kf_imported_is_unchecked(setup) &&
	    (!check_paths(flow, inputs, options->inputs, error) ||
	     !check_models(setup, options->models, error)))
		return false;

	/* The file names that a stored flow bears stay its author's choice. */
	if (json_object_get(setup, KF_IMPORTED) && kf_json_bool(flow->sources, "frozen"))
		json_object_set_new(setup, KF_IMPORTED, json_string("checked"));
	else
		json_object_del(setup, KF_IMPORTED);
	return true;
}
