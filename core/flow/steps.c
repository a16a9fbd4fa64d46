/* What all steps have in common, and the kinds that have no steps inside. */
#include <string.h>

#include "base/duration.h"
#include "base/text.h"
#include "flow/loader.h"

const kf_tool *kf_load_tool(kf_block *block, const kf_node *name)
{
	g_autoptr(GError) error = NULL;

	if (!kf_node_text(name, block->mistakes))
		return NULL;

	const kf_tool *tool = kf_registry_find(block->loader->tools, name->text, &error);
	if (!tool)
		kf_mistake(block->mistakes, name->place, "%s", error->message);
	else if (tool->plugin)
		block->loader->root->needs |= tool->plugin->needs;
	return tool;
}

void kf_load_stores(kf_block *block, const kf_node *node, kf_step *step, const json_t *results)
{
	const kf_node *as = kf_node_get(node, "as");
	const GPtrArray *renamed = kf_node_map(as, block->mistakes);
	const json_t *fields = json_object_get(results, "properties");
	json_t *stores = kf_arena_json(block->arena, json_object());

	kf_json_each_member(field, fields) {
		const char *name = kf_json_key(field);

		if (!kf_node_get(as, name)) {
			kf_block_assign(block, step->place, name, field);
			json_object_set_new(stores, name, json_string(name));
		}
	}
	kf_each(const kf_node, target, renamed) {
		const char *name = target->key->text;
		const json_t *field = json_object_get(fields, name);

		if (fields && !field) {
			g_autofree char *hint = kf_suggest_key(name, fields);

			kf_mistake(block->mistakes, target->key->place, "%s has no result '%s'%s",
				   step->name, name, hint);
		}
		if (!kf_node_is_null(target) && kf_block_declare(block, target, NULL, field))
			json_object_set_new(stores, name, json_string(target->text));
	}
	step->stores = stores;
}

static void load_action(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	const kf_tool *tool = kf_load_tool(block, head);

	step->callee.tool = tool;
	step->callee.arguments = kf_load_arguments(block, head, kf_node_get(node, "with"),
						   tool ? tool->arguments : NULL, KF_BIND_ALL);
	kf_load_stores(block, node, step, tool ? tool->results : NULL);
}

static void load_set(kf_block *block, G_GNUC_UNUSED const kf_node *node, const kf_node *head,
		     kf_step *step)
{
	const GPtrArray *settings = kf_node_map(head, block->mistakes);

	step->value = kf_load_value(block, head, NULL);
	kf_each(const kf_node, setting, settings)
		kf_block_assign(block, setting->key->place, setting->key->text,
				kf_schema_field(kf_value_type(step->value), setting->key->text));
}

static void load_fail(kf_block *block, G_GNUC_UNUSED const kf_node *node, const kf_node *head,
		      kf_step *step)
{
	step->value = kf_load_value(block, head, kf_block_type(block, "string"));
}

static const struct kind {
	const char *keyword;
	const char *span_name; /* NULL if the keyword's value gives it */
	const char *keys;
	kf_step_loader *load;
} kinds[] = {
	[KF_STEP_ACTION] = { "action", NULL, "timeout with as", load_action },
	[KF_STEP_FLOW] = { "flow", NULL,
			   "timeout with as rehearse isolated roles without_model usage",
			   kf_load_call },
	[KF_STEP_CHECKOUT] = { "checkout", "checkout", "fetch keep_change", kf_load_checkout },
	[KF_STEP_AGENT] = { "agent", NULL,
			    "timeout model instruction instruction_file prompt prompt_file tools "
			    "results reply answered_by as validate max_turns judge without_model",
			    kf_load_agent },
	[KF_STEP_SET] = { "set", "set", NULL, load_set },
	[KF_STEP_FAIL] = { "fail", "fail", NULL, load_fail },
	[KF_STEP_IF] = { "if", "If", "timeout then else", kf_load_if },
	[KF_STEP_LOOP] = { "loop", NULL, "timeout max while until counter steps", kf_load_loop },
	[KF_STEP_TRY] = { "try", "Try", "timeout catch error", kf_load_try },
	[KF_STEP_FOREACH] = { "foreach", "ForEach", "timeout item counter limit steps collect",
			      kf_load_foreach },
	[KF_STEP_PARALLEL] = { "parallel", "Parallel", "timeout limit", kf_load_parallel },
	[KF_STEP_CANDIDATES] = { "candidates", "Candidates",
				 "timeout counter limit steps collect pick", kf_load_candidates },
};

static void report_unknown_kind(kf_block *block, const kf_node *node)
{
	g_autoptr(GPtrArray) keywords = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		g_ptr_array_add(keywords, (char *)kinds[i].keyword);

	const kf_node *first =
		node->kind == KF_NODE_MAP && node->children->len ? node->children->pdata[0] : NULL;
	g_autofree char *hint = first ? kf_text_suggest(first->key->text, keywords) : NULL;
	if (hint && *hint) {
		kf_mistake(block->mistakes, first->key->place, "unknown key '%s'%s",
			   first->key->text, hint);
		return;
	}

	g_ptr_array_add(keywords, NULL);
	g_autofree char *all = g_strjoinv(":, ", (char **)keywords->pdata);
	kf_mistake(block->mistakes, node->place, "a step needs one of the keys %s:", all);
}

static const struct kind *find_kind(const kf_node *node)
{
	kf_each(const kf_node, child, node->kind == KF_NODE_MAP ? node->children : NULL)
		for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
			if (g_str_equal(child->key->text, kinds[i].keyword))
				return &kinds[i];
	return NULL;
}

/* By name and not by position, so that an address survives a step being added before it. */
static const char *unique_key(kf_block *block, const char *name)
{
	char *key = kf_arena_text(block->arena, g_strdelimit(g_strdup(name), "/#", '_'));
	json_int_t uses = kf_json_int(block->keys, key) + 1;

	json_object_set_new(block->keys, key, json_integer(uses));
	if (uses == 1)
		return key;
	return kf_arena_text(block->arena, g_strdup_printf("%s#%" JSON_INTEGER_FORMAT, key, uses));
}

static double load_timeout(kf_block *block, const kf_node *node)
{
	const char *text = kf_node_text(node, block->mistakes);
	g_autoptr(GError) error = NULL;
	double seconds = 0;

	if (text && !kf_duration_parse(text, &seconds, &error))
		kf_mistake(block->mistakes, node->place, "%s", error->message);
	return seconds;
}

kf_step *kf_load_step(kf_block *block, const kf_node *node)
{
	const struct kind *kind = find_kind(node);

	if (!kind) {
		report_unknown_kind(block, node);
		return NULL;
	}

	const kf_node *head = kf_node_get(node, kind->keyword);
	g_autofree char *keys = g_strjoin(" ", kind->keyword, "when", kind->keys, NULL);
	const char *name = kind->span_name ?: kf_node_text(head, block->mistakes);
	kf_step *step = kf_arena_new0(block->arena, kf_step);

	kf_node_check_keys(node, keys, block->mistakes);
	step->kind = kind - kinds;
	step->place = node->place;
	step->name = name && *name ? name : kind->keyword;
	step->key = unique_key(block, step->name);
	step->when = kf_load_condition(block, kf_node_get(node, "when"));
	step->timeout = load_timeout(block, kf_node_get(node, "timeout"));
	kind->load(block, node, head, step);
	return step;
}

GPtrArray *kf_load_steps(kf_block *block, const kf_node *node)
{
	const GPtrArray *items = kf_node_list(node, block->mistakes);
	GPtrArray *steps = kf_arena_list(block->arena);

	kf_each(const kf_node, item, items) {
		kf_step *step = kf_load_step(block, item);

		if (step)
			g_ptr_array_add(steps, step);
	}
	return steps;
}
