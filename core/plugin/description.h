/*
 * What a worker says of a plugin's tools, and the cache of it. Neither is trusted.
 *
 * A description is [{"name", "description", "arguments", "results", "flags", "shape", "timeout"}].
 */
#pragma once

#include <sys/stat.h>

#include "plugin/registry.h"

/* How deep objects and lists may nest in a tool's fields. */
#define KF_FIELD_DEPTH_LIMIT 32

bool kf_description_check(const json_t *description, GError **error);
/* Whether "arguments" and "results" of SHAPE are well-formed schemas of objects. */
bool kf_description_check_shape(const json_t *shape, GError **error);

/* The checked description that is kept for this very file, or NULL. */
json_t *kf_description_recall(const kf_plugin *plugin, const struct stat *file);
/* Whether the build has described this very file, with no word of TOOL. It parses nothing. */
bool kf_description_lacks(const kf_plugin *plugin, const struct stat *file, const char *tool);
/* A cache that cannot be written only costs time, so this does not fail. */
void kf_description_remember(const kf_plugin *plugin, const struct stat *file, json_t *description);

/* ENTRY is an element of a checked description. */
kf_tool *kf_tool_new(const kf_plugin *plugin, const json_t *entry);
void kf_tool_free(kf_tool *tool);
