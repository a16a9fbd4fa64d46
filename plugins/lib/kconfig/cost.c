#include "lib/kconfig/cost.h"

enum {
	COST_LISTED = 1, /* an option that is on already */
	COST_NEW = 10,
	COST_DETOUR = 500,        /* another option, to get one that has a prompt of its own */
	COST_COMPILE_TEST = 2000, /* such code is seldom meant to run */
	COST_TURN_OFF = 10000,    /* most users of a plan can only turn options on */
};

unsigned kf_values_mirror(unsigned values)
{
	return (values & KF_MODULE) | (values & KF_OFF ? KF_BUILT_IN : 0) |
	       (values & KF_BUILT_IN ? KF_OFF : 0);
}

bool kf_node_needs_both(const node *n, unsigned values)
{
	return (n->kind == NODE_AND) == !(values & KF_OFF);
}

unsigned kf_node_compares(const node *n, unsigned values)
{
	if (n->kind != NODE_EQUAL || n->b > NODE_Y)
		return 0;
	return values & KF_OFF ? KF_ANY_VALUE ^ 1u << n->b : 1u << n->b;
}

bool kf_symbol_has_prompt(const kf_options *options, uint32_t id)
{
	kf_each_rule(options, id, r)
		if (r->kind == RULE_PROMPT)
			return true;
	return false;
}

unsigned kf_cost_of_rule(pricer *p, uint32_t id, const rule *r)
{
	unsigned cost = kf_cost_of_node(p, r->value, KF_ON);

	if (cost < IMPOSSIBLE)
		cost += kf_cost_of_node(p, r->condition, KF_ON);
	if (r->kind != RULE_PROMPT && kf_symbol_has_prompt(p->config->options, id) &&
	    (cost >= COST_NEW || !kf_config_symbol(p->config, id) ||
	     !kf_config_node(p->config, r->value)))
		cost += COST_DETOUR;
	return MIN(cost, IMPOSSIBLE);
}

static unsigned cheapest_rule(pricer *p, uint32_t id, bool prompts)
{
	unsigned least = IMPOSSIBLE;

	kf_each_rule(p->config->options, id, r) {
		unsigned cost = (r->kind == RULE_PROMPT) == prompts ? kf_cost_of_rule(p, id, r)
								    : IMPOSSIBLE;
		least = MIN(least, cost);
	}
	return least;
}

static unsigned cost_of_symbol(pricer *p, uint32_t id)
{
	if (p->known[id])
		return p->known[id] - 1;
	p->known[id] = 1 + IMPOSSIBLE; /* what a cycle finds */

	bool is_on = kf_config_symbol(p->config, id);
	unsigned cost = is_on ? 0 : cheapest_rule(p, id, true);
	if (cost >= COST_DETOUR) {
		unsigned other = cheapest_rule(p, id, false);

		cost = MIN(cost, other);
	}
	cost += is_on ? COST_LISTED : id == p->compile_test ? COST_COMPILE_TEST : COST_NEW;
	p->known[id] = 1 + MIN(cost, IMPOSSIBLE);
	return p->known[id] - 1;
}

static unsigned compute_node(pricer *p, uint32_t id, unsigned values)
{
	const node *n = &p->config->options->nodes[id];

	if (n->kind == NODE_NOT)
		return kf_cost_of_node(p, n->a, kf_values_mirror(values));
	if (kf_node_compares(n, values))
		return kf_cost_of_node(p, n->a, kf_node_compares(n, values));
	if (n->kind == NODE_AND || n->kind == NODE_OR) {
		unsigned a = kf_cost_of_node(p, n->a, values), b = kf_cost_of_node(p, n->b, values);

		return kf_node_needs_both(n, values) ? MIN(a + b, IMPOSSIBLE) : MIN(a, b);
	}
	if (n->kind == NODE_SYMBOL && !(values & KF_OFF))
		return cost_of_symbol(p, n->a);
	if (values & 1u << kf_config_node(p->config, id))
		return 0;
	if (n->kind == NODE_SYMBOL)
		return values & KF_BUILT_IN ? COST_NEW : COST_TURN_OFF;
	return n->kind == NODE_EQUAL ? COST_DETOUR : IMPOSSIBLE;
}

unsigned kf_cost_of_node(pricer *p, uint32_t id, unsigned values)
{
	bound fixed = kf_node_bound(p->config->options, id);

	if (fixed != MAYBE)
		return values & (fixed == ALWAYS ? KF_BUILT_IN : KF_OFF) ? 0 : IMPOSSIBLE;
	if (p->depth == DEEPEST)
		return IMPOSSIBLE;
	p->depth++;
	unsigned cost = compute_node(p, id, values);
	p->depth--;
	return cost;
}
