/* A model in the making, and the reading of words and expressions into it. */
#pragma once

#include "lib/kconfig/model.h"

typedef struct {
	const kf_arch *target;
	model_header *header;
	GArray *nodes, *rules, *symbols;
	GString *texts;

	const char *path, *statement; /* what is being read */
	const char *at;
	GString *word;
	unsigned depth;
} builder;

#define NODE(B, ID) (&g_array_index((B)->nodes, node, ID))
#define RULE(B, ID) (&g_array_index((B)->rules, rule, ID))
#define SYMBOL(B, ID) (&g_array_index((B)->symbols, symbol, ID))

void kf_builder_start(builder *b, const kf_arch *target);
/* Returns the image, and frees the rest. */
GBytes *kf_builder_finish(builder *b);
/* Notes that the current statement was not understood, or not followed. */
void kf_builder_doubt(builder *b, const char *problem);

/* Finds or adds a symbol. Each with the name "" is a new one. */
uint32_t kf_builder_symbol(builder *b, const char *name);
uint32_t kf_builder_constant(builder *b, const char *text);
uint32_t kf_builder_node(builder *b, node_kind kind, uint32_t left, uint32_t right);
void kf_builder_rule(builder *b, uint32_t id, rule_kind kind, uint32_t value, uint32_t condition);

/* Passes over TEXT, a keyword or a sign, if it comes next. */
bool kf_builder_take(builder *b, const char *text);
/* Reads a name or a string into b->word. False if there is none, or a macro hides part of it. */
bool kf_builder_word(builder *b);
uint32_t kf_builder_expression(builder *b);
