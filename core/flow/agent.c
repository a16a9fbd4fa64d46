/* Reading an agent: as a step, as another agent's tool, or as its judge. */
#include <string.h>

#include "flow/loader.h"
#include "flow/sources.h"

#define DEFAULT_ROLE "core"
#define DEFAULT_MAX_TURNS 200
#define DEFAULT_JUDGE_INTERVAL 10
#define RESULTS_TOOL "set-results"
#define INNER_AGENT_KEYS "model instruction instruction_file prompt prompt_file max_turns"

static kf_node made_up_text(const char *text, kf_place place)
{
	return (kf_node){ .text = (char *)text, .spelling = (char *)text, .place = place };
}

static kf_template *load_template(kf_block *block, const kf_node *node)
{
	if (!kf_node_text(node, block->mistakes))
		return NULL;

	kf_scanner scanner = kf_block_scanner(block, node);
	return kf_template_read(&scanner);
}

static kf_template *load_prompt_file(kf_block *block, const kf_node *name)
{
	json_t *sources = block->loader->root->sources;
	g_autoptr(GError) error = NULL;

	if (!kf_node_text(name, block->mistakes))
		return NULL;

	g_autofree char *path =
		kf_sources_find(sources, KF_SOURCE_PROMPT, name->text, block->path, &error);
	const char *text = path ? kf_sources_read(sources, path, &error) : NULL;
	if (!text) {
		kf_mistake(block->mistakes, name->place, "%s", error->message);
		return NULL;
	}

	kf_node file = made_up_text(text, (kf_place){ g_intern_string(path), 1, 1 });
	return load_template(block, &file);
}

/* The text under KEY, or in the file under KEY_file. */
static kf_template *load_text(kf_block *block, const kf_node *node, const char *key)
{
	g_autofree char *file_key = g_strconcat(key, "_file", NULL);
	const kf_node *text = kf_node_get(node, key), *file = kf_node_get(node, file_key);

	if (text && file)
		kf_mistake(block->mistakes, file->key->place, "give %s or %s, not both", key,
			   file_key);
	return file ? load_prompt_file(block, file) : load_template(block, text);
}

static void load_prompts(kf_block *block, const kf_node *node, kf_agent *agent,
			 const char *fallback)
{
	kf_node usual = made_up_text(fallback, node->place);

	agent->instruction = load_text(block, node, "instruction");
	if (kf_node_get(node, "prompt_file") || !kf_node_is_null(kf_node_get(node, "prompt")))
		agent->prompt = load_text(block, node, "prompt");
	else if (fallback)
		agent->prompt = load_template(block, &usual);
	else
		kf_load_required(block, node, "prompt", "give the agent a prompt or a prompt_file");
}

const char *kf_load_role(kf_block *block, const kf_node *model, const char *fallback, bool needed)
{
	const char *role = kf_node_text(model, block->mistakes) ?: fallback;
	json_t *roles = block->loader->root->roles;

	if (model && (!*role || strpbrk(role, ":=@")))
		kf_mistake(
			block->mistakes, model->place,
			"model names a role, such as core; choose the model with --model ROLE=SPEC");
	json_object_set_new(roles, role, json_boolean(needed || kf_json_bool(roles, role)));
	return role;
}

/* An entry is a tool's name, or a map of `tool` and `with`. */
static kf_callee load_tool_entry(kf_block *block, const kf_node *node, kf_binding binding)
{
	const kf_node *name = node;

	if (node->kind == KF_NODE_MAP) {
		kf_node_check_keys(node, "tool with", block->mistakes);
		name = kf_load_required(block, node, "tool", "name the tool");
	}

	kf_callee callee = { .tool = kf_load_tool(block, name) };
	callee.arguments = kf_load_arguments(block, name, kf_node_get(node, "with"),
					     callee.tool ? callee.tool->arguments : NULL, binding);
	return callee;
}

static const json_t *unbound_parameters(kf_block *block, const json_t *parameters,
					const kf_node *with)
{
	if (!with)
		return parameters;

	json_t *rest = kf_schema_new_object(block->arena);
	kf_json_each_member(field, json_object_get(parameters, "properties"))
		if (!kf_node_get(with, kf_json_key(field)))
			kf_schema_add_field(rest, kf_json_key(field), field,
					    kf_schema_requires(parameters, kf_json_key(field)));
	return rest;
}

static kf_agent_tool *load_plugin_tool(kf_block *block, const kf_node *node)
{
	kf_callee callee = load_tool_entry(block, node, KF_BIND_GIVEN);

	if (!callee.tool)
		return NULL;

	kf_agent_tool *offer = kf_arena_new0(block->arena, kf_agent_tool);
	*offer = (kf_agent_tool){
		.name = callee.tool->name,
		.description = callee.tool->description,
		.parameters = unbound_parameters(block, callee.tool->arguments,
						 kf_node_get(node, "with")),
		.read_only = callee.tool->read_only,
		.callee = callee,
	};
	return offer;
}

static kf_agent_tool *load_agent_tool(kf_block *block, const kf_node *node, const kf_agent *caller,
				      bool needed);

const kf_agent_tool *kf_agent_find_tool(const kf_agent *agent, const char *name)
{
	kf_each(const kf_agent_tool, tool, agent->tools)
		if (g_str_equal(tool->name, name))
			return tool;
	return NULL;
}

static bool is_pattern(const kf_node *entry)
{
	return entry->text && g_str_has_suffix(entry->text, "*");
}

/* "PREFIX*" adds each tool that starts so, and that the agent does not have yet. */
static void load_pattern(kf_block *block, const kf_node *entry, kf_agent *agent)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *prefix = g_strndup(entry->text, strlen(entry->text) - 1);
	g_autoptr(GPtrArray) matches = kf_registry_match(block->loader->tools, prefix, &error);

	if (!matches)
		kf_mistake(block->mistakes, entry->place, "%s", error->message);
	kf_each(const kf_tool, tool, matches) {
		kf_node name = made_up_text(tool->name, entry->place);

		if (!kf_agent_find_tool(agent, tool->name))
			g_ptr_array_add(agent->tools, load_plugin_tool(block, &name));
	}
}

static void load_tools(kf_block *block, const kf_node *node, kf_agent *agent, bool needed)
{
	const GPtrArray *entries = kf_node_list(kf_node_get(node, "tools"), block->mistakes);

	agent->tools = kf_arena_list(block->arena);
	kf_each(const kf_node, entry, entries) {
		if (is_pattern(entry))
			continue;

		kf_agent_tool *tool = kf_node_get(entry, "agent")
					      ? load_agent_tool(block, entry, agent, needed)
					      : load_plugin_tool(block, entry);

		if (tool && kf_agent_find_tool(agent, tool->name))
			kf_mistake(block->mistakes, entry->place, "%s is listed twice", tool->name);
		else if (tool)
			g_ptr_array_add(agent->tools, tool);
	}
	kf_each(const kf_node, entry, entries)
		if (is_pattern(entry))
			load_pattern(block, entry, agent);
}

static void expect_results(kf_block *block, kf_place place, kf_agent *agent, const json_t *results)
{
	kf_node name = made_up_text(RESULTS_TOOL, place);

	agent->results = results;
	agent->closer = kf_agent_find_tool(agent, RESULTS_TOOL);
	if (!agent->closer && (agent->closer = load_plugin_tool(block, &name)))
		g_ptr_array_add(agent->tools, (void *)agent->closer);
}

/* The validator's arguments are the agent's results, and then the flow's variables. */
static void load_validator(kf_block *block, const kf_node *node, kf_agent *agent)
{
	kf_block inner = kf_block_isolated(block);
	json_t *fields = json_object_get(agent->results, "properties");

	if (!fields)
		kf_mistake(block->mistakes, node->key->place, "there are no results to validate");
	json_object_update(inner.variables, fields);
	agent->validator = load_tool_entry(&inner, node, KF_BIND_ALL);
}

static void load_judge(kf_block *block, const kf_node *node, kf_agent *watched, bool needed);

static kf_agent *load_core(kf_block *block, const kf_node *node, const char *role,
			   const char *prompt, bool needed)
{
	const kf_node *results = kf_node_get(node, "results");
	kf_agent *agent = kf_arena_new0(block->arena, kf_agent);

	agent->role = kf_load_role(block, kf_node_get(node, "model"), role, needed);
	agent->max_turns = kf_load_count(block, kf_node_get(node, "max_turns"), DEFAULT_MAX_TURNS);
	load_prompts(block, node, agent, prompt);
	load_tools(block, node, agent, needed);
	if (results)
		expect_results(block, results->place, agent, kf_load_fields(block, results));
	else if (kf_agent_find_tool(agent, RESULTS_TOOL))
		kf_load_required(block, node, "results", "declare what " RESULTS_TOOL " takes");
	if (kf_node_get(node, "validate"))
		load_validator(block, kf_node_get(node, "validate"), agent);
	if (kf_node_get(node, "judge"))
		load_judge(block, kf_node_get(node, "judge"), agent, needed);
	return agent;
}

/* An agent that another one runs. It has the flow's variables, and the text INPUT. */
static kf_step *load_inner(kf_block *block, const kf_node *node, const char *name,
			   const char *input, const kf_agent *outer, bool needed)
{
	const char *prompt = kf_arena_text(block->arena, g_strdup_printf("{{%s}}", input));
	kf_block inner = kf_block_isolated(block);
	kf_step *step = kf_arena_new0(block->arena, kf_step);

	json_object_set(inner.variables, input, (json_t *)kf_block_type(block, "string"));
	*step = (kf_step){ .kind = KF_STEP_AGENT, .place = node->place, .name = name, .key = name };
	step->agent = load_core(&inner, node, outer->role, prompt, needed);
	return step;
}

static bool only_reads(const kf_agent *agent)
{
	kf_each(const kf_agent_tool, tool, agent->tools)
		if (!tool->read_only)
			return false;
	return !agent->validator.tool || agent->validator.tool->read_only;
}

static kf_agent_tool *load_agent_tool(kf_block *block, const kf_node *node, const kf_agent *caller,
				      bool needed)
{
	const kf_node *name = kf_node_get(node, "agent");
	const kf_node *description = kf_load_required(
		block, node, "description", "tell the calling model what this agent is for");
	g_autoptr(json_t) question =
		json_pack("{s:s, s:s}", "type", "string", "description",
			  "What to find out. The agent sees nothing else of your work.");
	json_t *parameters = kf_schema_new_object(block->arena);

	kf_node_check_keys(node, "agent description tools results validate judge " INNER_AGENT_KEYS,
			   block->mistakes);
	if (!kf_node_text(name, block->mistakes))
		return NULL;
	if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_-]{0,63}$", name->text, 0, 0))
		kf_mistake(block->mistakes, name->place,
			   "a tool's name has at most 64 letters, digits, '-' and '_'");

	kf_agent_tool *offer = kf_arena_new0(block->arena, kf_agent_tool);
	kf_schema_add_field(parameters, "Question", question, true);
	*offer = (kf_agent_tool){
		.name = name->text,
		.description = kf_node_text(description, block->mistakes),
		.parameters = parameters,
		.agent = load_inner(block, node, name->text, "Question", caller, needed),
	};
	if (!offer->agent->agent->results)
		offer->agent->agent->reply = "Answer";
	offer->read_only = only_reads(offer->agent->agent);
	return offer;
}

static void load_judge(kf_block *block, const kf_node *node, kf_agent *watched, bool needed)
{
	g_autoptr(json_t) stop = json_pack("{s:s, s:s}", "type", "boolean", "description",
					   "Whether the agent should be stopped");
	g_autoptr(json_t) reason = json_pack("{s:s, s:s}", "type", "string", "description", "Why");
	json_t *results = kf_schema_new_object(block->arena);

	kf_node_check_keys(node, "every " INNER_AGENT_KEYS, block->mistakes);
	if (!kf_node_get(node, "instruction_file"))
		kf_load_required(block, node, "instruction",
				 "tell the judge when to stop the agent");

	watched->judge = load_inner(block, node, "judge", "Transcript", watched, needed);
	watched->judge_every =
		kf_load_count(block, kf_node_get(node, "every"), DEFAULT_JUDGE_INTERVAL);
	kf_schema_add_field(results, "Stop", stop, true);
	kf_schema_add_field(results, "Reason", reason, true);
	expect_results(block, node->place, watched->judge->agent, results);
}

/* The name under KEY, if any, of a text that the step gives besides its results. */
static const char *load_extra(kf_block *block, const kf_node *node, const char *key, json_t *gives)
{
	const kf_node *given = kf_node_get(node, key);
	const char *name = kf_node_text(given, block->mistakes);

	if (name && kf_schema_field(gives, name))
		kf_mistake(block->mistakes, given->place,
			   "'%s' is also a result; give the %s another name", name, key);
	if (name)
		kf_schema_add_field(gives, name, kf_block_type(block, "string"), true);
	return name;
}

void kf_load_agent(kf_block *block, const kf_node *node, G_GNUC_UNUSED const kf_node *head,
		   kf_step *step)
{
	const kf_node *instead = kf_node_get(node, "without_model");
	kf_agent *agent = load_core(block, node, DEFAULT_ROLE, NULL, !instead);
	json_t *gives = kf_schema_new_object(block->arena);

	step->agent = agent;
	if (instead)
		step->other = kf_load_steps(block, instead);

	kf_json_each_member(field, json_object_get(agent->results, "properties"))
		kf_schema_add_field(gives, kf_json_key(field), field, true);
	agent->reply = load_extra(block, node, "reply", gives);
	agent->answered_by = load_extra(block, node, "answered_by", gives);
	kf_load_stores(block, node, step, gives);
}
