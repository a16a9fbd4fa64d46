#include <math.h>
#include <string.h>

#include "base/duration.h"
#include "cli/launch/launch.h"

void kf_launch_add_options(kf_launch *launch, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "model", 0, 0, G_OPTION_ARG_STRING_ARRAY, &launch->models,
		  "The model for a role, or for all: PROVIDER:MODEL[@BASE_URL], or none",
		  "[ROLE=]SPEC" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &launch->json, "Print the outputs as JSON",
		  NULL },
		{ "output", 0, 0, G_OPTION_ARG_STRING, &launch->output, "Print only this output",
		  "NAME" },
		{ "expect", 0, 0, G_OPTION_ARG_STRING_ARRAY, &launch->expectations,
		  "Exit with status 4 unless the output has this value", "NAME=VALUE" },
		{ "quiet", 'q', 0, G_OPTION_ARG_NONE, &launch->quiet, "Show no progress", NULL },
		{ "max-tokens", 0, 0, G_OPTION_ARG_STRING, &launch->max_tokens,
		  "Pause once this many tokens are used, as in 500k", "N" },
		{ "max-cost", 0, 0, G_OPTION_ARG_STRING, &launch->max_cost,
		  "Pause once it has cost this much", "DOLLARS" },
		{ "max-time", 0, 0, G_OPTION_ARG_STRING, &launch->max_time,
		  "Pause once it has run this long, as in 30m", "TIME" },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(options, entries, NULL);
}

void kf_launch_add_id_option(kf_launch *launch, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "id", 0, 0, G_OPTION_ARG_STRING, &launch->id, "The new run's id", "NAME" },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(options, entries, NULL);
}

void kf_launch_add_input_option(kf_launch *launch, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "input", 0, 0, G_OPTION_ARG_FILENAME, &launch->input_file,
		  "The inputs as a JSON object, where \"@path\" is a file's text", "FILE.json" },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(options, entries, NULL);
}

static json_t *parse_models(char **words)
{
	json_t *models = json_object();

	for (; words && *words; words++) {
		/* An '=' after the provider belongs to the model's name or URL. */
		const char *end = *words + strcspn(*words, "=:");
		g_autofree char *role =
			*end == '=' ? g_strndup(*words, end - *words) : g_strdup("default");

		json_object_set_new(models, role, json_string(*end == '=' ? end + 1 : *words));
	}
	return models;
}

static bool parse_amount(json_t *budget, const char *name, const char *text, GError **error)
{
	if (!text)
		return true;

	const char *digits = text + (*text == '$');
	char *end;
	double amount = g_ascii_strtod(digits, &end);
	bool has_number = end > digits;

	if (*end && strchr("kKmM", *end))
		amount *= g_ascii_tolower(*end++) == 'k' ? 1e3 : 1e6;
	if (!has_number || *end || amount < 0 || !isfinite(amount))
		return kf_fail(error, KF_ERROR_INPUT, "--max-%s needs a number, not '%s'", name,
			       text);
	json_object_set_new(budget, name, json_real(amount));
	return true;
}

static json_t *parse_budget(const kf_launch *launch, GError **error)
{
	g_autoptr(json_t) budget = json_object();
	double seconds = 0;

	if (!parse_amount(budget, "tokens", launch->max_tokens, error) ||
	    !parse_amount(budget, "cost", launch->max_cost, error) ||
	    (launch->max_time && !kf_duration_parse(launch->max_time, &seconds, error)))
		return NULL;
	if (launch->max_time)
		json_object_set_new(budget, "seconds", json_real(seconds));
	return g_steal_pointer(&budget);
}

const kf_registry *kf_launch_tools(kf_launch *launch, GError **error)
{
	if (!launch->engine.tools)
		launch->engine.tools = kf_registry_load(error);
	return launch->engine.tools;
}

bool kf_launch_open(kf_launch *launch, GError **error)
{
	const kf_cli_site *site = &launch->site;
	kf_engine *engine = &launch->engine;

	if (launch->json && launch->output)
		return kf_fail(error, KF_ERROR_INPUT, "give --json or --output, not both");
	launch->options = (kf_run_options){
		.id = launch->id,
		.site = { site->src, site->rev, site->patch, site->worktree, NULL },
		.names_change = site->rev || site->patch || site->worktree,
		.models = parse_models(launch->models),
		.budget = parse_budget(launch, error),
	};
	return launch->options.budget && (engine->config = kf_cli_site_config(site, error)) &&
	       kf_launch_tools(launch, error) && (engine->store = kf_store_open(error));
}

void kf_launch_clear(kf_launch *launch)
{
	kf_flow_free(launch->loaded);
	json_decref(launch->inputs);
	kf_store_close(launch->engine.store);
	if (launch->engine.tools)
		kf_registry_free(launch->engine.tools);
	kf_config_free(launch->engine.config);
	json_decref(launch->options.models);
	json_decref(launch->options.budget);
	kf_cli_site_clear(&launch->site);
	g_strfreev(launch->models);
	g_strfreev(launch->expectations);
	g_free(launch->id);
	g_free(launch->flow);
	g_free(launch->output);
	g_free(launch->input_file);
	g_free(launch->max_tokens);
	g_free(launch->max_cost);
	g_free(launch->max_time);
}
