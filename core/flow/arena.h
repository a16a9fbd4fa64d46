/* A loaded flow is a web of small things that all die together. */
#pragma once

#include "base/json.h"

typedef GArray kf_arena;

kf_arena *kf_arena_new(void);
void kf_arena_free(kf_arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_arena, kf_arena_free)

/* These take what they are given, which may be NULL, and lend it back. */
void *kf_arena_keep(kf_arena *arena, void *thing, GDestroyNotify release);
json_t *kf_arena_json(kf_arena *arena, json_t *value);
char *kf_arena_text(kf_arena *arena, char *text);

GPtrArray *kf_arena_list(kf_arena *arena);
#define kf_arena_new0(ARENA, TYPE) ((TYPE *)kf_arena_keep(ARENA, g_new0(TYPE, 1), g_free))
