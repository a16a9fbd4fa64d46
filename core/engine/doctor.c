#include "engine/doctor.h"

#include "base/files.h"
#include "base/util.h"
#include "engine/host.h"
#include "model/model.h"
#include "sandbox/jail/jail.h"
#include "sandbox/vm/vm.h"
#include "trajectory/store.h"

/* Tools with such a name add checks of their own, about things that the core does not know. */
#define DOCTOR_PREFIX "doctor-"

static json_t *add_check(json_t *checks, const char *name, const GError *error, const char *detail)
{
	json_t *check = json_pack("{s:s, s:b, s:o}", "Name", name, "Works", !error, "Detail",
				  kf_json_text(error ? error->message : detail, -1));

	json_array_append_new(checks, check);
	return check;
}

static void add_essential(json_t *checks, const char *name, const GError *error, const char *detail)
{
	json_object_set_new(add_check(checks, name, error, detail), "Essential", json_true());
}

static void examine_store(json_t *checks)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_store) store = kf_store_open(&error);
	g_autofree char *folder = kf_home_path(KF_HOME_DATA, "");

	add_essential(checks, "trajectories", store ? NULL : error, folder);
}

static kf_registry *examine_plugins(json_t *checks)
{
	g_autoptr(GError) error = NULL;
	kf_registry *tools = kf_registry_load(&error);
	guint count = tools ? kf_registry_plugin_tools(tools)->len : 0;
	g_autofree char *detail = g_strdup_printf("%u tools", count);

	if (tools && count == 0)
		kf_fail(&error, KF_ERROR_FAILED, "none could be loaded; see the messages above");
	add_essential(checks, "plugins", error, detail);
	return tools;
}

static void examine_sandboxes(json_t *checks, const kf_config *config)
{
	g_autoptr(GError) no_jail = NULL;
	g_autoptr(GError) no_vm = NULL;

	kf_jail_check(&no_jail);
	add_check(checks, "jail", no_jail, "bubblewrap, seccomp and overlayfs");

	g_autoptr(json_t) found = kf_vm_diagnose(kf_config_section(config, "sandbox"), &no_vm);
	if (found)
		json_array_extend(checks, found);
	else
		add_check(checks, "libvirt", no_vm, NULL);
}

static void ask_doctor_tools(json_t *checks, const kf_config *config, const kf_registry *tools)
{
	g_autoptr(kf_host) host = kf_host_new(config, NULL);
	g_autoptr(json_t) no_args = json_object();

	kf_each(const kf_tool, tool, kf_registry_plugin_tools(tools)) {
		if (!g_str_has_prefix(tool->name, DOCTOR_PREFIX))
			continue;

		g_autoptr(GError) error = NULL;
		g_autoptr(kf_workspace) workspace =
			kf_workspace_new(&(kf_workspace_options){ 0 }, &error);
		kf_call call = { .tool = tool, .args = no_args, .workspace = workspace };
		g_autoptr(json_t) results = workspace ? kf_host_call(host, &call, &error) : NULL;

		if (results)
			json_array_extend(checks, json_object_get(results, "Checks"));
		else
			add_check(checks, tool->name, error, NULL);
	}
}

static json_t *try_model(kf_model *model, const char *role, GError **error)
{
	g_autoptr(json_t) texts = json_pack("[s]", "ok");
	g_autoptr(kf_chat) chat = kf_chat_new("", NULL);

	kf_chat_add_user(chat, "Reply with the word ok.");
	return g_str_equal(role, "embed") ? kf_model_embed(model, texts, error)
					  : kf_model_ask(model, chat, NULL, error);
}

static void examine_model(json_t *checks, const kf_config *config, const char *kind,
			  const char *role, const char *spec, bool ask)
{
	g_autoptr(json_t) settings = json_copy((json_t *)kf_config_section(config, "requests"));
	g_autofree char *name = g_strdup_printf("%s for %s", kind, role);
	g_autoptr(GError) error = NULL;

	json_object_set_new(settings, "attempts", json_integer(1));
	g_autoptr(kf_model) model = kf_model_new(spec, settings, &error);
	g_autoptr(json_t) answer = model && ask ? try_model(model, role, &error) : NULL;
	g_autofree char *detail =
		g_strconcat(model ? kf_model_spec(model) : "",
			    answer ? " answers" : " is set up; --ask tries it", NULL);

	add_check(checks, name, error, detail);
}

static void examine_models(json_t *checks, const kf_config *config, bool ask)
{
	static const char *const sections[][2] = { { "models", "model" },
						   { "fallbacks", "fallback" } };
	g_autofree char *path = kf_home_path(KF_HOME_CONFIG, "config.yaml");
	g_autoptr(GError) error = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		kf_json_each_member(spec, kf_config_section(config, sections[i][0]))
			if (!g_str_equal(json_string_value(spec), "none"))
				examine_model(checks, config, sections[i][1], kf_json_key(spec),
					      json_string_value(spec), ask);
	if (json_object_size(kf_config_section(config, "models")))
		return;
	kf_fail(&error, KF_ERROR_INPUT,
		"none is configured; put 'models: {default: PROVIDER:MODEL}' in %s", path);
	add_check(checks, "models", error, NULL);
}

json_t *kf_doctor_examine(const kf_config *config, bool ask)
{
	json_t *checks = json_array();

	examine_store(checks);
	g_autoptr(kf_registry) tools = examine_plugins(checks);
	examine_sandboxes(checks, config);
	if (tools)
		ask_doctor_tools(checks, config, tools);
	examine_models(checks, config, ask);
	return checks;
}
