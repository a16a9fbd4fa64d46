/* A YAML file as a tree of nodes that know their place. */
#pragma once

#include "base/json.h"
#include "flow/mistakes.h"

typedef enum {
	KF_NODE_SCALAR,
	KF_NODE_LIST,
	KF_NODE_MAP
} kf_node_kind;

typedef struct kf_node {
	kf_node_kind kind;
	kf_place place;

	char *text;     /* of a scalar */
	bool plain;     /* the scalar has no quotes, so it may be a number, a bool or null */
	char *spelling; /* the scalar as the file has it, from its place on */

	GPtrArray *children; /* a list's items or a map's values */
	struct kf_node *key; /* of a value in a map; a scalar */
} kf_node;

/* Returns NULL, with a mistake, if TEXT is not YAML. An empty file is a null scalar. */
kf_node *kf_document_parse(const char *path, GBytes *text, kf_mistakes *mistakes);
void kf_node_free(kf_node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_node, kf_node_free)

/* A map's value, or NULL. NODE may be anything, even NULL. */
const kf_node *kf_node_get(const kf_node *node, const char *key);
bool kf_node_is_null(const kf_node *node);

/* These return NULL, with a mistake, for a node of another kind, and without one for NULL. */
const char *kf_node_text(const kf_node *node, kf_mistakes *mistakes);
const GPtrArray *kf_node_list(const kf_node *node, kf_mistakes *mistakes);
const GPtrArray *kf_node_map(const kf_node *node, kf_mistakes *mistakes);

/* Reports each key of a map that is not among KEYS, which are separated by spaces. */
void kf_node_check_keys(const kf_node *node, const char *keys, kf_mistakes *mistakes);
/* The node as JSON that fits SCHEMA, which may be NULL. If it does not fit, null with mistakes. */
json_t *kf_node_value(const kf_node *node, const json_t *schema, kf_mistakes *mistakes);
