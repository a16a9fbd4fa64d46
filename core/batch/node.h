/* The engine of a shard. Its cache and its store lie on the node's own disk. */
#pragma once

#include "engine/run.h"
#include "sandbox/vm/scratch.h"

typedef struct {
	kf_engine engine;
	kf_scratch *data; /* the store, and a copy of plugins' data */
} kf_node_engine;

/* SETTINGS has sections of the config, whose keys override the node's own. */
bool kf_node_engine_open(kf_node_engine *node, const char *depot, const json_t *settings,
			 GError **error);
void kf_node_engine_clear(kf_node_engine *node);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_node_engine, kf_node_engine_clear)
