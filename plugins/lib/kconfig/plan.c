/*
 * A search from the goal back to options that a user can set. It tries the cheapest way first, and
 * believes nothing but the config that results: a way that did not work is taken back.
 */
#include "lib/kconfig/plan.h"

#include "lib/kconfig/cost.h"

#define MOST_STEPS 20000 /* for one term */
#define MOST_WAYS 8      /* to one symbol */
#define MOST_PASSES 3
#define DEEPEST_SEARCH 500

struct kf_plan {
	kf_options *options;
	config config;
	pricer pricer;
	GPtrArray *met;    /* kf_term */
	bool *in_progress; /* for each symbol */
	unsigned steps, depth;
	bool may_turn_off; /* or set to m */
};

typedef struct {
	const void *what;
	unsigned cost;
} way;

static bool want(kf_plan *plan, uint32_t id, unsigned values);

kf_plan *kf_plan_new(kf_options *options)
{
	kf_plan *plan = g_new0(kf_plan, 1);
	uint32_t count = options->header->symbol_count;

	plan->options = options;
	kf_config_start(&plan->config, options);
	plan->pricer = (pricer){ &plan->config, g_new0(uint32_t, count),
				 kf_options_find(options, "COMPILE_TEST"), 0 };
	plan->met = g_ptr_array_new();
	plan->in_progress = g_new0(bool, count);
	return plan;
}

void kf_plan_free(kf_plan *plan)
{
	kf_config_end(&plan->config);
	g_free(plan->pricer.known);
	g_ptr_array_unref(plan->met);
	g_free(plan->in_progress);
	g_free(plan);
}

static int by_cost(const void *a, const void *b)
{
	return (int)((const way *)a)->cost - (int)((const way *)b)->cost;
}

static void add_way(GArray *ways, const void *what, unsigned cost)
{
	if (cost < IMPOSSIBLE)
		g_array_append_vals(ways, &(way){ what, cost }, 1);
}

static bool holds(kf_plan *plan, uint32_t id, unsigned values)
{
	return values & 1u << kf_config_node(&plan->config, id);
}

static void set(kf_plan *plan, uint32_t id, level value)
{
	if (!plan->config.slots[id].set && plan->options->symbols[id].type != TYPE_TEXT &&
	    kf_symbol_has_prompt(plan->options, id))
		kf_config_set(&plan->config, id, value);
}

static void turn_on(kf_plan *plan, uint32_t id, unsigned values)
{
	const symbol *s = &plan->options->symbols[id];
	unsigned needed = values == KF_BUILT_IN && s->type == TYPE_TRISTATE ? KF_BUILT_IN : KF_ON;
	unsigned mark = plan->config.settings->len;
	g_autoptr(GArray) ways = g_array_new(FALSE, FALSE, sizeof(way));

	kf_each_rule(plan->options, id, r)
		if (r->kind == RULE_PROMPT && holds(plan, r->condition, needed))
			add_way(ways, r, 0);
	if (!ways->len)
		kf_each_rule(plan->options, id, r)
			add_way(ways, r, kf_cost_of_rule(&plan->pricer, id, r));
	g_array_sort(ways, by_cost);

	for (unsigned i = 0; i < MIN(ways->len, MOST_WAYS); i++) {
		const rule *r = g_array_index(ways, way, i).what;

		if (want(plan, r->value, needed) && want(plan, r->condition, needed)) {
			if (r->kind == RULE_IMPLIED)
				want(plan, s->depends, needed);
			set(plan, id, values & KF_BUILT_IN ? LEVEL_Y : LEVEL_M);
			if (holds(plan, s->node, values))
				return;
		}
		kf_config_undo(&plan->config, mark);
	}
}

static void turn_off(kf_plan *plan, uint32_t id)
{
	const symbol *s = &plan->options->symbols[id];

	kf_each_rule(plan->options, s->choice, r)
		if (r->kind == RULE_MEMBER && r->value != s->node && want(plan, r->value, KF_ON))
			return;
	kf_each_rule(plan->options, id, r) {
		if (plan->may_turn_off && r->kind == RULE_PROMPT && want(plan, r->condition, KF_ON))
			set(plan, id, LEVEL_N);
	}
	kf_each_rule(plan->options, id, r) {
		if (holds(plan, s->node, KF_OFF))
			return;
		if (r->kind != RULE_PROMPT && holds(plan, r->condition, KF_ON) &&
		    !want(plan, r->value, KF_OFF))
			want(plan, r->condition, KF_OFF);
	}
}

static void pursue_symbol(kf_plan *plan, uint32_t id, unsigned values)
{
	bool is_met = holds(plan, plan->options->symbols[id].node, values);

	if (plan->in_progress[id] || (is_met && (plan->config.slots[id].set || values & KF_OFF)))
		return;
	plan->in_progress[id] = true;
	if (values & KF_OFF && !(values & KF_BUILT_IN))
		turn_off(plan, id);
	else if (values & KF_BUILT_IN || plan->may_turn_off)
		turn_on(plan, id, values & KF_ON);
	plan->in_progress[id] = false;
}

static void pursue_either(kf_plan *plan, const node *n, unsigned values)
{
	bool a_holds = holds(plan, n->a, values), b_holds = holds(plan, n->b, values);
	bool a_first =
		a_holds || (!b_holds && kf_cost_of_node(&plan->pricer, n->a, values) <=
						kf_cost_of_node(&plan->pricer, n->b, values));

	if (!want(plan, a_first ? n->a : n->b, values))
		want(plan, a_first ? n->b : n->a, values);
}

static void pursue(kf_plan *plan, uint32_t id, unsigned values)
{
	const node *n = &plan->options->nodes[id];

	if (n->kind == NODE_SYMBOL) {
		pursue_symbol(plan, n->a, values);
	} else if (n->kind == NODE_NOT) {
		want(plan, n->a, kf_values_mirror(values));
	} else if (kf_node_compares(n, values)) {
		want(plan, n->a, kf_node_compares(n, values));
	} else if (n->kind == NODE_EQUAL) {
		if (!holds(plan, id, values) && want(plan, n->a, KF_BUILT_IN))
			want(plan, n->b, KF_BUILT_IN);
	} else if (n->kind == NODE_AND || n->kind == NODE_OR) {
		if (!kf_node_needs_both(n, values))
			pursue_either(plan, n, values);
		else if (want(plan, n->a, values))
			want(plan, n->b, values);
	}
}

/* It also pursues what holds already, to list the options behind that. */
static bool want(kf_plan *plan, uint32_t id, unsigned values)
{
	unsigned mark = plan->config.settings->len;

	if (kf_node_bound(plan->options, id) == MAYBE && plan->steps++ < MOST_STEPS &&
	    plan->depth < DEEPEST_SEARCH) {
		plan->depth++;
		pursue(plan, id, values);
		plan->depth--;
	}
	if (!holds(plan, id, values))
		kf_config_undo(&plan->config, mark);
	return holds(plan, id, values);
}

/* An option that Kconfig never mentions is off. */
static uint32_t node_of(const kf_plan *plan, const kf_demand *demand)
{
	return plan->options->symbols[kf_options_find(plan->options, demand->name)].node;
}

static bool each_demand(kf_plan *plan, const kf_term *term,
			bool (*test)(kf_plan *plan, uint32_t id, unsigned values))
{
	for (const kf_demand *demand = term->demands; demand < term->demands + term->count;
	     demand++)
		if (!demand->is_unknown && !test(plan, node_of(plan, demand), demand->values))
			return false;
	return true;
}

static bool all_terms(kf_plan *plan, bool (*test)(kf_plan *plan, uint32_t id, unsigned values))
{
	for (unsigned i = plan->met->len; i-- > 0;)
		if (!each_demand(plan, plan->met->pdata[i], test))
			return false;
	return true;
}

static bool mend(kf_plan *plan, uint32_t id, unsigned values)
{
	return holds(plan, id, values) || want(plan, id, values);
}

/* One option can undo the work for another, so it may take further passes. */
static bool add_term(kf_plan *plan, const kf_term *term)
{
	unsigned mark = plan->config.settings->len;

	plan->steps = 0;
	g_ptr_array_add(plan->met, (void *)term);
	bool possible = each_demand(plan, term, want);
	for (int pass = 0; possible && pass < MOST_PASSES; pass++) {
		if (all_terms(plan, holds))
			return true;
		possible = all_terms(plan, mend);
	}
	g_ptr_array_set_size(plan->met, plan->met->len - 1);
	kf_config_undo(&plan->config, mark);
	return false;
}

static unsigned cost_of_term(kf_plan *plan, const kf_term *term)
{
	unsigned cost = kf_term_is_known(term) ? 0 : IMPOSSIBLE / 2;

	for (const kf_demand *demand = term->demands; demand < term->demands + term->count;
	     demand++)
		if (!demand->is_unknown && cost < IMPOSSIBLE)
			cost += kf_cost_of_node(&plan->pricer, node_of(plan, demand),
						demand->values);
	return cost;
}

const kf_term *kf_plan_add(kf_plan *plan, const kf_condition *condition)
{
	g_autoptr(GArray) ways = g_array_new(FALSE, FALSE, sizeof(way));

	for (unsigned i = 0; i < condition->count; i++)
		add_way(ways, condition->terms[i],
			condition->count > 1 ? cost_of_term(plan, condition->terms[i]) : 0);
	g_array_sort(ways, by_cost);
	/* An option may come on by default on the way, so costs alone do not avoid turning it off.
	 */
	for (unsigned i = 0, count = MIN(ways->len, MOST_WAYS); i < 2 * count; i++) {
		const kf_term *term = g_array_index(ways, way, i % count).what;

		plan->may_turn_off = i >= count;
		if (add_term(plan, term))
			return term;
	}
	return NULL;
}

void kf_plan_insist(kf_plan *plan, const kf_term *term)
{
	for (const kf_demand *demand = term->demands; demand < term->demands + term->count;
	     demand++)
		if (!demand->is_unknown && !(demand->values & KF_OFF) &&
		    !want(plan, node_of(plan, demand), demand->values))
			set(plan, kf_options_find(plan->options, demand->name), LEVEL_Y);
}

GPtrArray *kf_plan_options(const kf_plan *plan, unsigned value)
{
	GPtrArray *names = g_ptr_array_new();

	for (unsigned i = 0; i < plan->config.settings->len; i++) {
		const setting *made = &g_array_index(plan->config.settings, setting, i);

		if (value == 1u << made->value)
			g_ptr_array_add(names,
					(char *)kf_options_name(plan->options, made->symbol));
	}
	return names;
}
