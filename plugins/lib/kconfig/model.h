/*
 * All Kconfig files of a tree, as one architecture reads them. A model is one block of tables that
 * refer to each other by number, so it can be stored and mapped. Only this library looks inside.
 */
#pragma once

#include <stdint.h>

#include "lib/kconfig/options.h"

typedef enum {
	LEVEL_N,
	LEVEL_M,
	LEVEL_Y
} level;

typedef enum {
	NODE_TEXT,   /* a: the text; b: its level */
	NODE_PROBE,  /* what a $(macro) learns of the toolchain. a and b are a guess */
	NODE_SYMBOL, /* a: which */
	NODE_NOT,    /* the rest have nodes as operands */
	NODE_AND,
	NODE_OR,
	NODE_EQUAL,
	NODE_LESS,
} node_kind;

/* The first three nodes. Each has the number of its level. */
enum {
	NODE_N,
	NODE_M,
	NODE_Y
};

typedef struct {
	uint32_t kind, a, b;
} node;

typedef enum {
	RULE_PROMPT,
	RULE_DEFAULT,
	RULE_SELECTED, /* its value is the symbol that selects */
	RULE_IMPLIED,
	RULE_MEMBER, /* of a choice */
} rule_kind;

typedef struct {
	uint32_t kind, value;
	uint32_t condition; /* with all that its entry and the menus around that depend on */
	uint32_t next;
} rule;

typedef enum {
	TYPE_UNDEFINED,
	TYPE_BOOL,
	TYPE_TRISTATE,
	TYPE_TEXT
} symbol_type;

/* Symbol 0 and rule 0 stand for none. A choice is a symbol with no name. */
typedef struct {
	uint32_t name, node;
	uint32_t first_rule, last_rule;
	uint32_t depends;
	uint32_t choice;
	uint32_t preset; /* the node of defconfig's value, if has_preset */
	uint32_t next_in_bucket;
	uint8_t type;
	bool has_preset, is_optional;
	bool is_fixed; /* the architecture settles it, at its preset */
} symbol;

#define BUCKETS 16384

typedef struct {
	uint32_t node_count, rule_count, symbol_count;
	uint32_t has_arch; /* the target's own Kconfig is part of it */
	uint32_t doubt;    /* the text that says what was not understood */
	uint32_t buckets[BUCKETS];
} model_header;

/* Evaluation recurses, and gives up at this depth. Linux needs a few hundred. */
#define DEEPEST 4000

struct kf_options {
	GBytes *image;
	const model_header *header;
	const node *nodes;
	const rule *rules;
	const symbol *symbols;
	const char *texts;
	const kf_arch *target;
	uint8_t *bounds; /* for each symbol, once known */
	unsigned depth;
};

#define kf_each_rule(OPTIONS, SYMBOL, RULE)                                               \
	for (const rule *RULE = &(OPTIONS)->rules[(OPTIONS)->symbols[SYMBOL].first_rule]; \
	     (RULE) != (OPTIONS)->rules; (RULE) = &(OPTIONS)->rules[(RULE)->next])

uint32_t kf_options_find(const kf_options *options, const char *name);
const char *kf_options_name(const kf_options *options, uint32_t id);

typedef enum {
	NEVER = 1,
	MAYBE,
	ALWAYS /* y, and not just m */
} bound;

/* What holds in every config of the target, with any toolchain, unless the model has a doubt. */
bound kf_symbol_bound(kf_options *options, uint32_t id);
bound kf_node_bound(kf_options *options, uint32_t id);
