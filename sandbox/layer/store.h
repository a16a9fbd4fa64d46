/*
 * How layers are made and kept. Many processes share the cache, with flock() as their only rule: a
 * layer's folder is locked shared while in use, and exclusively while it is made or removed.
 *
 *   sandbox/layers/ID/layer.json   facts: format, parent, size, newest, and what its maker adds
 *                     out/         what the command wrote
 *                     src/         how the source that it saw differs from its parent's
 *   sandbox/drafts/ID/             the same while it is made, plus scratch/
 *
 * At the bottom of every stack lies an export, whose src/ is a whole tree. See source.h.
 */
#pragma once

#include "base/json.h"
#include "sandbox/layer/layer.h"

#define KF_LAYER_FORMAT 1
#define KF_LAYER_DEPTH_LIMIT 64

struct kf_layer {
	char *id;
	char *folder;
	int lock;
	bool is_draft;
	json_t *facts;
	kf_layer *parent;
	unsigned depth; /* how many lie below it */
};

/* The id that follows from any JSON value. Takes RECIPE. */
char *kf_layer_id(json_t *recipe);
/* As kf_layer_open(), but it does not count as a use, which would put off its eviction. */
kf_layer *kf_layer_peek(const char *id);
void kf_layer_mark_used(const kf_layer *layer);
kf_layer *kf_layer_ref(kf_layer *layer);
/* NAME in the layer's folder. */
char *kf_layer_path(const kf_layer *layer, const char *name);
/* The same for the layer and each below it, topmost first. */
GStrv kf_layer_stack(const kf_layer *layer, const char *name);

/*
 * Starts a layer, which is removed when freed unless it was published. If another process is making
 * ID, this calls WAITING, if given, and waits for it. If ID is cached by then, that layer is
 * returned, and is_draft is false. ID may be NULL for one that nobody will look for.
 */
kf_layer *kf_layer_draft(const char *id, void (*waiting)(void *data), void *data, GError **error);
bool kf_layer_stack_on(kf_layer *draft, kf_layer *parent, GError **error);
/* Gives a draft an id that nobody will look for. */
void kf_layer_forget_id(kf_layer *draft);
bool kf_layer_publish(kf_layer *draft, GError **error);
/* Writes the file NAME, and its folders, in a draft. */
bool kf_layer_write(const kf_layer *draft, const char *name, const char *data, size_t size,
		    GError **error);

/*
 * The cache as a whole
 */

/* The facts of each layer, with "id" and "used", most recently used first. Locks nothing. */
json_t *kf_layers_list(void);

typedef struct {
	unsigned removed, kept;
	guint64 freed, size; /* bytes */
} kf_layers_usage;

/*
 * Removes what killed runs left, and the least recently used layers until LIMIT bytes remain. What
 * any process uses stays, as does what that lies on.
 */
kf_layers_usage kf_layers_trim(guint64 limit);
/* The limit that the config's "sandbox" section sets. */
guint64 kf_layers_limit(const json_t *settings);

/*
 * For cache.c
 */

#define KF_LAYERS_FOLDER "sandbox/layers"
#define KF_DRAFTS_FOLDER "sandbox/drafts"

/* NULL if they cannot be read, or are in another format. */
json_t *kf_layer_read_facts(const char *folder);
/* Removes the folder of a layer or draft, unless it is in use. */
bool kf_layer_evict(const char *folder);
