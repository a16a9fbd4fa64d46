/* A call of a flow that ends with what one of its agents would be asked. */
#include "flow/loader.h"

/* Read apart from the flows that are called for real, so that their roles need no model. */
static const kf_flow *load_without_roles(kf_block *block, const kf_node *name)
{
	kf_loader *loader = block->loader;
	g_autoptr(GHashTable) flows = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(json_t) roles = json_object();
	GHashTable *real_flows = loader->flows;
	json_t *real_roles = loader->root->roles;

	kf_each(kf_flow, caller, loader->calling)
		g_hash_table_insert(flows, (char *)caller->path, caller);
	if (!loader->rehearsing++) {
		loader->flows = flows;
		loader->root->roles = roles;
	}

	const kf_flow *flow = kf_load_callee(block, name);

	loader->rehearsing--;
	loader->flows = real_flows;
	loader->root->roles = real_roles;
	return flow;
}

static kf_flow *cut_short(kf_block *block, const kf_flow *whole, const kf_step *agent)
{
	kf_flow *flow = kf_arena_new0(block->arena, kf_flow);
	kf_step *last = kf_arena_new0(block->arena, kf_step);
	json_t *outputs = kf_schema_new_object(block->arena);

	*flow = *whole;
	*last = *agent;
	last->rehearsed = true;
	flow->steps = kf_arena_list(block->arena);
	for (unsigned i = 0; whole->steps->pdata[i] != agent; i++)
		g_ptr_array_add(flow->steps, whole->steps->pdata[i]);
	g_ptr_array_add(flow->steps, last);
	kf_schema_add_field(outputs, KF_REQUEST, kf_block_type(block, "object"), true);
	flow->outputs = outputs;
	return flow;
}

const kf_flow *kf_load_rehearsal(kf_block *block, const kf_node *name, const kf_node *agent)
{
	const kf_flow *whole = load_without_roles(block, name);

	if (!whole || !kf_node_text(agent, block->mistakes))
		return NULL;
	kf_each(const kf_step, step, whole->steps)
		if (step->agent && g_strcmp0(step->name, agent->text) == 0)
			return cut_short(block, whole, step);
	kf_mistake(block->mistakes, agent->place, "%s has no agent '%s' among its outermost steps",
		   whole->name, agent->text);
	return NULL;
}
