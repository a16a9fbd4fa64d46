/* Reading the steps that run their body several times over: foreach, parallel and candidates. */
#include "flow/loader.h"

static void load_limit(kf_block *block, const kf_node *node, kf_step *step)
{
	step->limit = kf_load_bound(block, kf_node_get(node, "limit"), 1);
}

static void load_body(kf_block *body, const kf_node *node, kf_step *step)
{
	step->counter = kf_block_declare(body, kf_node_get(node, "counter"), NULL,
					 kf_block_type(body, "integer"));
	step->steps = kf_load_steps(body, kf_load_required(body, node, "steps", "say what to run"));
}

static void load_collect(kf_block *block, const kf_block *body, const kf_node *node, kf_step *step)
{
	const GPtrArray *lists = kf_node_map(kf_node_get(node, "collect"), block->mistakes);
	json_t *collect = kf_arena_json(block->arena, json_object());

	kf_each(const kf_node, list, lists) {
		const char *name = kf_node_text(list, block->mistakes);
		json_t *type = name ? json_object_get(body->variables, name) : NULL;
		g_autoptr(json_t) list_type =
			json_pack("{s:s, s:O*}", "type", "array", "items", type);

		if (name && !type) {
			g_autofree char *hint = kf_suggest_key(name, body->variables);

			kf_mistake(block->mistakes, list->place, "no step sets the variable '%s'%s",
				   name, hint);
		}
		kf_block_assign(block, list->key->place, list->key->text, list_type);
		json_object_set_new(
			collect, list->key->text,
			json_pack("{s:s?, s:o}", "variable", name, "zero", kf_schema_zero(type)));
	}
	step->collect = collect;
}

static void export_variables(kf_block *block, const kf_block *inner, kf_place place)
{
	kf_json_each_member(set, inner->assigned)
		kf_block_assign(block, place, kf_json_key(set),
				json_object_get(inner->variables, kf_json_key(set)));
}

void kf_load_foreach(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	kf_block body = kf_block_isolated(block);
	const json_t *list_type;

	if (head->kind == KF_NODE_SCALAR) {
		step->condition = kf_load_condition(block, head);
		list_type = kf_expression_type(step->condition);
	} else {
		step->value = kf_load_value(block, head, NULL);
		list_type = kf_value_type(step->value);
	}
	if (!kf_schema_accepts(kf_block_type(block, "array"), list_type))
		kf_mistake(block->mistakes, head->place, "wrong type: foreach needs a list");

	/* The item hides an outer variable of its name, such as an outer foreach's. */
	json_object_del(body.variables,
			kf_node_text(kf_node_get(node, "item"), block->mistakes) ?: "Item");
	step->item = kf_block_declare(&body, kf_node_get(node, "item"), "Item",
				      json_object_get(list_type, "items"));
	load_limit(block, node, step);
	load_body(&body, node, step);
	load_collect(block, &body, node, step);
}

static GPtrArray *load_branch(kf_block *branch, const kf_node *node)
{
	if (node->kind == KF_NODE_LIST)
		return kf_load_steps(branch, node);

	GPtrArray *steps = kf_arena_list(branch->arena);
	g_ptr_array_add(steps, kf_load_step(branch, node));
	return steps;
}

void kf_load_parallel(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	const GPtrArray *items = kf_node_list(head, block->mistakes);
	const kf_block before = kf_block_isolated(block);

	load_limit(block, node, step);
	step->branches = kf_arena_list(block->arena);
	kf_each(const kf_node, item, items) {
		kf_block branch = kf_block_isolated(&before);

		g_ptr_array_add(step->branches, load_branch(&branch, item));
		kf_json_each_member(set, branch.assigned)
			if (json_object_get(before.assigned, kf_json_key(set)))
				kf_mistake(
					block->mistakes, item->place,
					"an earlier branch also sets '%s'; rename one with 'as:' or 'error:'",
					kf_json_key(set));
		json_object_update(before.assigned, branch.assigned);
		export_variables(block, &branch, item->place);
	}
}

static void load_picking_steps(kf_block *block, const kf_node *pick, kf_step *step)
{
	kf_block picker = kf_block_isolated(block);

	step->other = kf_load_steps(&picker, pick);
	if (!json_object_get(picker.assigned, "Pick") ||
	    !kf_schema_is(json_object_get(picker.variables, "Pick"), "integer"))
		kf_mistake(block->mistakes, pick->key->place,
			   "these steps must set Pick, an int that counts candidates from 1");
	export_variables(block, &picker, pick->place);
}

void kf_load_candidates(kf_block *block, const kf_node *node, const kf_node *head, kf_step *step)
{
	const kf_node *pick =
		kf_load_required(block, node, "pick", "give a condition, or steps that set Pick");
	kf_block body = kf_block_isolated(block);

	step->value = kf_load_bound(block, head, 1);
	load_limit(block, node, step);
	load_body(&body, node, step);
	load_collect(block, &body, node, step);
	if (pick && pick->kind == KF_NODE_LIST)
		load_picking_steps(block, pick, step);
	else
		step->condition = kf_load_condition(&body, pick);
	export_variables(block, &body, node->place);
}
