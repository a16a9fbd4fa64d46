#include "engine/roles.h"

#include <string.h>

#include "base/files.h"
#include "base/schema.h"
#include "base/text.h"
#include "trajectory/runs.h"

#define EVERY_ROLE "default"
#define EMBED_ROLE "embed"
#define NO_MODEL "none"
#define REPLAY_PREFIX "replay:"

struct kf_roles {
	GHashTable *by_name;
	json_t *saved;
	gint64 recording;
};

struct choices {
	const json_t *chosen, *models, *fallbacks;
	const json_t *configured; /* today's, where MODELS are those of an earlier run */
	const json_t *settings;
	kf_store *store;
};

static void role_free(void *data)
{
	kf_role *role = data;

	g_clear_pointer(&role->model, kf_model_free);
	g_clear_pointer(&role->fallback, kf_model_free);
	json_decref(role->recording);
	g_free(role);
}

/* A role such as "reviewer.2" is for a second opinion, which the same model cannot give. */
static const char *spec_in(const json_t *specs, const char *role)
{
	bool is_further = g_regex_match_simple("\\.\\d+$", role, 0, 0);

	return kf_json_string(specs, role) ?: is_further ? NULL : kf_json_string(specs, EVERY_ROLE);
}

static bool is_model(const char *spec)
{
	return spec && !g_str_equal(spec, NO_MODEL);
}

static void save(kf_roles *roles, const char *table, const char *role, json_t *spec)
{
	json_object_set_new(json_object_get(roles->saved, table), role, spec);
}

static bool add_replay(kf_roles *roles, const char *name, kf_role *role, const char *run,
		       kf_store *store, GError **error)
{
	role->recording = kf_runs_find(store, run, error);
	if (!role->recording)
		return false;
	roles->recording = kf_json_int(role->recording, "number");
	save(roles, "models", name,
	     json_sprintf(REPLAY_PREFIX "%s", kf_json_string(role->recording, "id")));
	return true;
}

static bool add_role(kf_roles *roles, const char *name, const char *spec,
		     const struct choices *choices, GError **error)
{
	const char *fallback = spec_in(choices->fallbacks, name);
	kf_role *role = g_new0(kf_role, 1);

	g_hash_table_insert(roles->by_name, g_strdup(name), role);
	if (g_str_has_prefix(spec, REPLAY_PREFIX))
		return add_replay(roles, name, role, spec + strlen(REPLAY_PREFIX), choices->store,
				  error);

	role->model = kf_model_new(spec, choices->settings, error);
	if (!role->model)
		return false;
	save(roles, "models", name, kf_json_text(kf_model_spec(role->model), -1));
	if (!is_model(fallback))
		return true;

	role->fallback = kf_model_new(fallback, choices->settings, error);
	if (!role->fallback)
		return kf_fail_in(error, "the fallback for '%s'", name);
	save(roles, "fallbacks", name, kf_json_text(kf_model_spec(role->fallback), -1));
	return true;
}

static bool fail_without_model(const kf_flow *flow, const char *role, GError **error)
{
	g_autofree char *path = kf_home_path(KF_HOME_CONFIG, "config.yaml");

	return kf_fail(error, KF_ERROR_INPUT,
		       "%s needs a model for the role '%s', and none is configured; give --model "
		       "PROVIDER:MODEL, or put 'models: {default: PROVIDER:MODEL}' in %s",
		       flow->name, role, path);
}

/* Where the recorded run did without a model, its replay has to take the same way. */
static void drop_if_unrecorded(kf_roles *roles, const char *name)
{
	const kf_role *role = kf_roles_get(roles, name);
	const json_t *setup = role ? json_object_get(role->recording, "setup") : NULL;
	const json_t *recorded = json_object_get(setup, "models");

	if (recorded && !json_object_get(recorded, name)) {
		json_object_del(json_object_get(roles->saved, "models"), name);
		g_hash_table_remove(roles->by_name, name);
	}
}

static bool add_flow_roles(kf_roles *roles, const kf_flow *flow, const struct choices *choices,
			   GError **error)
{
	kf_json_each_member(needed, flow->roles) {
		const char *name = kf_json_key(needed);
		const char *spec = spec_in(choices->chosen, name) ?: spec_in(choices->models, name);

		/* A fork's flow may have gained a role. */
		if (!spec && json_is_true(needed))
			spec = spec_in(choices->configured, name);
		if (is_model(spec) && !add_role(roles, name, spec, choices, error))
			return false;
		if (json_is_false(needed))
			drop_if_unrecorded(roles, name);
		else if (!is_model(spec))
			return fail_without_model(flow, name, error);
	}
	return true;
}

/* The two roles that no flow names. A model for every role is not one for embeddings. */
static bool add_special_roles(kf_roles *roles, const struct choices *choices, kf_config *config,
			      GError **error)
{
	const char *embed = kf_json_string(choices->chosen, EMBED_ROLE);
	const char *summary = kf_json_string(choices->chosen, KF_SUMMARY_ROLE);

	if (!summary && !kf_json_string(choices->chosen, EVERY_ROLE))
		summary = kf_json_string(choices->models, KF_SUMMARY_ROLE);
	if (is_model(summary) && g_hash_table_size(roles->by_name) &&
	    !kf_roles_get(roles, KF_SUMMARY_ROLE) &&
	    !add_role(roles, KF_SUMMARY_ROLE, summary, choices, error))
		return false;
	return !embed || kf_config_set(config, "models", EMBED_ROLE, json_string(embed), error);
}

static void warn_of_unused(const kf_flow *flow, const json_t *chosen)
{
	static const char *const general[] = { EVERY_ROLE, EMBED_ROLE, KF_SUMMARY_ROLE, NULL };

	kf_json_each_member(spec, chosen) {
		const char *name = kf_json_key(spec);
		g_autofree char *hint = kf_suggest_key(name, flow->roles);

		if (json_object_get(flow->roles, name) || g_strv_contains(general, name))
			continue;

		/* Once is enough for all the runs of a batch. */
		g_autofree char *warning =
			g_strdup_printf("%s has no role '%s'%s", flow->name, name, hint);
		if (!g_quark_try_string(warning))
			kf_warn("%s", g_intern_string(warning));
	}
}

kf_roles *kf_roles_new(const kf_flow *flow, const json_t *chosen, const json_t *earlier,
		       kf_config *config, kf_store *store, GError **error)
{
	g_autoptr(kf_roles) roles = g_new0(kf_roles, 1);
	struct choices choices = {
		.chosen = chosen,
		.models = json_object_get(earlier, "models") ?: kf_config_section(config, "models"),
		.configured = kf_config_section(config, "models"),
		.fallbacks = json_object_get(earlier, "fallbacks")
				     ?: kf_config_section(config, "fallbacks"),
		.settings = kf_config_section(config, "requests"),
		.store = store,
	};

	roles->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, role_free);
	roles->saved = json_pack("{s:{}, s:{}}", "models", "fallbacks");
	warn_of_unused(flow, chosen);
	if (!add_flow_roles(roles, flow, &choices, error) ||
	    !add_special_roles(roles, &choices, config, error))
		return NULL;
	return g_steal_pointer(&roles);
}

json_t *kf_roles_narrow(const json_t *chosen, const json_t *earlier)
{
	json_t *narrowed = json_copy((json_t *)chosen) ?: json_object();
	json_t *spec = json_object_get(chosen, EVERY_ROLE);

	json_object_del(narrowed, EVERY_ROLE);
	kf_json_each_member(role, json_object_get(earlier, "models"))
		if (spec && !json_object_get(narrowed, kf_json_key(role)))
			json_object_set(narrowed, kf_json_key(role), spec);
	return narrowed;
}

void kf_roles_free(kf_roles *roles)
{
	g_hash_table_unref(roles->by_name);
	json_decref(roles->saved);
	g_free(roles);
}

kf_role *kf_roles_get(const kf_roles *roles, const char *name)
{
	return g_hash_table_lookup(roles->by_name, name);
}

static void list_models(G_GNUC_UNUSED void *name, void *value, void *models)
{
	const kf_role *role = value;

	if (role->model)
		g_ptr_array_add(models, role->model);
	if (role->fallback)
		g_ptr_array_add(models, role->fallback);
}

GPtrArray *kf_roles_models(const kf_roles *roles)
{
	GPtrArray *models = g_ptr_array_new();

	g_hash_table_foreach(roles->by_name, list_models, models);
	return models;
}

gint64 kf_roles_recording(const kf_roles *roles)
{
	return roles->recording;
}

json_t *kf_roles_save(const kf_roles *roles)
{
	return json_incref(roles->saved);
}
