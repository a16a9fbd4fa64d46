/*
 * Inside loading a flow. Steps are read and checked in one pass, in the order in which they run.
 * A mistake is noted and reading goes on, so these functions do not fail.
 */
#pragma once

#include "base/schema.h"
#include "base/util.h"
#include "flow/flow.h"

typedef struct {
	kf_flow *root;
	const kf_registry *tools;
	GHashTable *flows;   /* by path */
	GPtrArray *calling;  /* the flows that are being read, outermost first */
	unsigned rehearsing; /* how many of those calls are rehearsals */
} kf_loader;

/* Where a step stands. Copying it opens a block that shares all with the outer one. */
typedef struct {
	kf_loader *loader;
	kf_arena *arena;
	kf_mistakes *mistakes;
	const char *path;
	json_t *variables; /* the types of those that are set so far */
	json_t *assigned;  /* the names of those that this block sets */
	json_t *keys;      /* how often each step name has been used */
} kf_block;

/* flow.c */
const kf_flow *kf_load_callee(kf_block *block, const kf_node *name);

/* rehearsal.c: the flow NAME up to AGENT, with KF_REQUEST as its one output. */
const kf_flow *kf_load_rehearsal(kf_block *block, const kf_node *name, const kf_node *agent);

/* block.c */
/* For steps under a span of their own. */
kf_block kf_block_nested(const kf_block *outer);
/* The same, for steps whose variables stay inside. */
kf_block kf_block_isolated(const kf_block *outer);
void kf_block_assign(kf_block *block, kf_place place, const char *name, const json_t *type);
/* Assigns the variable that NODE names, or else FALLBACK unless that is NULL. Returns its name. */
const char *kf_block_declare(kf_block *block, const kf_node *node, const char *fallback,
			     const json_t *type);
const json_t *kf_block_type(kf_block *block, const char *name);
kf_scanner kf_block_scanner(kf_block *block, const kf_node *node);
kf_expression *kf_load_condition(kf_block *block, const kf_node *node);
/* A whole number from 1 up, or FALLBACK if there is no NODE. */
unsigned kf_load_count(kf_block *block, const kf_node *node, unsigned fallback);
/* The value of KEY in the map NODE. If there is none, a mistake that says WHY it is needed. */
const kf_node *kf_load_required(kf_block *block, const kf_node *node, const char *key,
				const char *why);

/* types.c */
/* A map of declarations, as the schema of an object. */
json_t *kf_load_fields(kf_block *block, const kf_node *node);
void kf_schema_add_field(json_t *object, const char *name, const json_t *type, bool required);
json_t *kf_schema_new_object(kf_arena *arena);

/* value.c */
kf_value *kf_load_value(kf_block *block, const kf_node *node, const json_t *wanted);
/* A count that may come from a variable. A constant one is checked against MINIMUM. */
kf_value *kf_load_bound(kf_block *block, const kf_node *node, int minimum);
const json_t *kf_value_type(const kf_value *value);
typedef enum {
	KF_BIND_ALL,   /* an argument that `with` leaves out is the variable of the same name */
	KF_BIND_GIVEN, /* it is left for a model to give */
} kf_binding;
/* The arguments of CALLEE, the node that names a tool or flow. PARAMETERS is NULL if unknown. */
kf_value *kf_load_arguments(kf_block *block, const kf_node *callee, const kf_node *with,
			    const json_t *parameters, kf_binding binding);

/* agent.c: the role that MODEL names, or FALLBACK. A run does not start without a NEEDED one. */
const char *kf_load_role(kf_block *block, const kf_node *model, const char *fallback, bool needed);

/* steps.c */
GPtrArray *kf_load_steps(kf_block *block, const kf_node *node);
kf_step *kf_load_step(kf_block *block, const kf_node *node);
const kf_tool *kf_load_tool(kf_block *block, const kf_node *name);
/* Assigns RESULTS, which are NULL if unknown, under the names that the step's `as` gives. */
void kf_load_stores(kf_block *block, const kf_node *node, kf_step *step, const json_t *results);

/* One for each kind of step. HEAD is the value of the key that gives the kind. */
typedef void kf_step_loader(kf_block *block, const kf_node *node, const kf_node *head,
			    kf_step *step);
kf_step_loader kf_load_agent;                                         /* agent.c */
kf_step_loader kf_load_call, kf_load_checkout;                        /* call.c */
kf_step_loader kf_load_if, kf_load_loop, kf_load_try;                 /* control.c */
kf_step_loader kf_load_foreach, kf_load_parallel, kf_load_candidates; /* branches.c */
