/* The step that calls a flow, and the one that chooses the workspace's commit. */
#include "flow/loader.h"

static bool load_flag(kf_block *block, const kf_node *node)
{
	g_autoptr(json_t) flag =
		node ? kf_node_value(node, kf_block_type(block, "boolean"), block->mistakes) : NULL;

	return json_is_true(flag);
}

/* Only the first role is insisted on, and not even that if the step can do without. */
static const json_t *load_roles(kf_block *block, const kf_node *node, bool needed)
{
	const GPtrArray *entries = kf_node_map(node, block->mistakes);
	json_t *roles = kf_arena_json(block->arena, json_object());

	kf_each(const kf_node, entry, entries) {
		const char *role =
			kf_load_role(block, entry, "", needed && !json_object_size(roles));

		json_object_set_new(roles, entry->key->text, json_string(role));
	}
	return roles;
}

static const char *load_usage(kf_block *block, const kf_node *node)
{
	json_t *type = kf_schema_new_object(block->arena);
	g_autoptr(json_t) names =
		json_pack("{s:s, s:{s:s}}", "type", "array", "items", "type", "string");

	kf_schema_add_field(type, "Tokens", kf_block_type(block, "integer"), true);
	kf_schema_add_field(type, "Cost", kf_block_type(block, "number"), true);
	kf_schema_add_field(type, "Seconds", kf_block_type(block, "number"), true);
	kf_schema_add_field(type, "Models", names, true);
	return kf_block_declare(block, node, NULL, type);
}

static kf_flow *current_flow(const kf_block *block)
{
	const GPtrArray *calling = block->loader->calling;

	return calling->pdata[calling->len - 1];
}

/* Resuming skips steps within others, and an isolated workspace is not stored. */
static void check_chooses_commit(kf_block *block, const kf_node *head, const kf_flow *flow)
{
	kf_each(const kf_step, step, flow->steps)
		if (step->kind == KF_STEP_CHECKOUT)
			return;
	kf_mistake(block->mistakes, head->place,
		   "to be isolated, %s needs a checkout among its outermost steps", flow->name);
}

void kf_load_call(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	const kf_node *agent = kf_node_get(node, "rehearse");
	const kf_node *instead = kf_node_get(node, "without_model");
	const kf_flow *flow =
		agent ? kf_load_rehearsal(block, head, agent) : kf_load_callee(block, head);

	step->callee.flow = flow;
	step->callee.arguments = kf_load_arguments(block, head, kf_node_get(node, "with"),
						   flow ? flow->inputs : NULL, KF_BIND_ALL);
	step->isolated = load_flag(block, kf_node_get(node, "isolated"));
	if (flow && step->isolated)
		check_chooses_commit(block, head, flow);
	else if (flow)
		current_flow(block)->checks_out |= flow->checks_out;
	step->roles = load_roles(block, kf_node_get(node, "roles"), !instead);
	if (instead) {
		kf_load_required(block, node, "roles", "name the role that may have no model");
		step->other = kf_load_steps(block, instead);
	}
	step->usage = load_usage(block, kf_node_get(node, "usage"));
	kf_load_stores(block, node, step, flow ? flow->outputs : NULL);
}

void kf_load_checkout(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	const json_t *string = kf_block_type(block, "string");
	const kf_node *fetch = kf_node_get(node, "fetch");

	step->value = kf_load_value(block, head, string);
	step->fetch = fetch ? kf_load_value(block, fetch, string) : NULL;
	step->keeps_change = load_flag(block, kf_node_get(node, "keep_change"));
	current_flow(block)->checks_out = true;
}
