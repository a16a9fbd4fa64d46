/* Guesses at how much it takes to give an expression a value, so that the least is tried first. */
#pragma once

#include "lib/kconfig/config.h"

#define IMPOSSIBLE (1u << 28)

typedef struct {
	config *config;
	uint32_t *known; /* for each symbol, 1 + the cost of turning it on */
	uint32_t compile_test;
	unsigned depth;
} pricer;

/* VALUES is a set such as KF_ON. */
unsigned kf_cost_of_node(pricer *p, uint32_t id, unsigned values);
/* Of turning a symbol on by one of its rules. */
unsigned kf_cost_of_rule(pricer *p, uint32_t id, const rule *r);

/* What the operand of a "!" must be. */
unsigned kf_values_mirror(unsigned values);
/* Whether both operands of an "&&" or "||" must have the VALUES. */
bool kf_node_needs_both(const node *n, unsigned values);
/* What a comparison with y, m or n asks of its left side; 0 for any other node. */
unsigned kf_node_compares(const node *n, unsigned values);
bool kf_symbol_has_prompt(const kf_options *options, uint32_t id);
