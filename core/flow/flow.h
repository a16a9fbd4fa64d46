/* A flow, read from YAML and checked. docs/flows.md describes the language. */
#pragma once

#include "flow/template.h"
#include "plugin/registry.h"

typedef struct kf_flow kf_flow;
typedef struct kf_step kf_step;

/* What a step passes or sets: a constant, a template, or a list or map of those. */
typedef struct kf_value kf_value;
/* A variable that no step has set gives null, so that an optional argument stays left out. */
json_t *kf_value_get(const kf_value *value, const json_t *variables);
/* For a map of values: an object in which each field that SCHEMA requires is there, if only zero.
 */
json_t *kf_value_get_fields(const kf_value *value, const json_t *schema, const json_t *variables);

/* A call of a tool or a flow. */
typedef struct {
	const kf_tool *tool;
	const kf_flow *flow;
	kf_value *arguments;
} kf_callee;

/* What an agent may call: a tool, less the arguments that the flow binds, or another agent. */
typedef struct {
	const char *name;
	const char *description;
	const json_t *parameters;
	bool read_only;
	kf_callee callee;
	const kf_step *agent;
} kf_agent_tool;

typedef struct {
	const char *role;
	kf_template *instruction, *prompt;
	GPtrArray *tools;            /* kf_agent_tool */
	const json_t *results;       /* a schema, or NULL */
	const kf_agent_tool *closer; /* the one of the tools that delivers the results */
	const char *reply;           /* the name under which its last text counts as a result */
	const char *answered_by;     /* the same for the name of the model that finished */
	kf_callee validator;
	unsigned max_turns;
	const kf_step *judge; /* an agent that gets Transcript, and gives Stop and Reason */
	unsigned judge_every;
} kf_agent;

const kf_agent_tool *kf_agent_find_tool(const kf_agent *agent, const char *name);

typedef enum {
	KF_STEP_ACTION,
	KF_STEP_FLOW,
	KF_STEP_CHECKOUT,
	KF_STEP_AGENT,
	KF_STEP_SET,
	KF_STEP_FAIL,
	KF_STEP_IF,
	KF_STEP_LOOP,
	KF_STEP_TRY,
	KF_STEP_FOREACH,
	KF_STEP_PARALLEL,
	KF_STEP_CANDIDATES,
} kf_step_kind;

#define KF_REQUEST "Request"

struct kf_step {
	kf_step_kind kind;
	kf_place place;
	const char *name; /* of its span */
	const char *key;  /* the name, made unique among its siblings: its part of an address */
	kf_expression *when;
	double timeout; /* seconds, or 0 */

	kf_callee callee;     /* action, flow */
	kf_agent *agent;      /* agent */
	bool rehearsed;       /* agent: it only sets KF_REQUEST to what it would ask */
	const json_t *stores; /* action, flow, agent: the variable that each result goes to */
	kf_value *value; /* set: the variables; fail: the message; else the list, count or commit */

	bool isolated;       /* flow: it has a workspace of its own */
	const json_t *roles; /* flow: the role that stands in for each of the callee's */
	const char *usage;   /* flow: the variable for what it has spent */
	kf_value *fetch;     /* checkout: the arguments for `git fetch` */
	bool keeps_change;   /* checkout: not if the commit is the change under study */

	kf_expression *condition; /* if; loop: while; candidates: pick */
	const char *condition_text;
	kf_expression *until;

	GPtrArray *steps;    /* the body */
	GPtrArray *other;    /* else; catch; without_model; pick */
	GPtrArray *branches; /* parallel: lists of steps */

	const char *counter;   /* the variable that counts rounds from 1 */
	const char *item;      /* foreach: the variable for the item; try: for the error */
	const json_t *collect; /* for each list, the variable of the body that it gathers */
	kf_value *limit;
};

struct kf_flow {
	const char *name;
	const char *description;
	const char *path;
	const json_t *inputs; /* schemas of objects */
	const json_t *outputs;
	const char *print; /* the one output that a person is shown, or NULL for all */
	GPtrArray *steps;
	bool checks_out; /* a step, perhaps of a callee, opens the workspace */

	/* The rest is only in the flow that was loaded, and covers all that it calls. */
	json_t *roles;   /* for each, whether the flow cannot do without a model */
	unsigned needs;  /* the KFLOW_NEEDS_* of all its tools */
	json_t *sources; /* every file that was read; see kf_flow_reload() */
	kf_arena *arena;
};

/* NAME is a flow's name or a path. Fails with KF_ERROR_INPUT, and every mistake in *error. */
kf_flow *kf_flow_load(const char *name, const kf_registry *tools, GError **error);
/* Loads it from another flow's sources, whatever has become of the files. */
kf_flow *kf_flow_reload(const json_t *sources, const kf_registry *tools, GError **error);
/* Runs may share a flow. Each reference is freed. */
kf_flow *kf_flow_ref(kf_flow *flow);
void kf_flow_free(kf_flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_flow, kf_flow_free)

/* The path of each flow that can be loaded by name, as an object sorted by name. */
json_t *kf_flow_list(void);
