#include "flow/arena.h"

struct kept {
	void *thing;
	GDestroyNotify release;
};

static void release_kept(void *data)
{
	struct kept *kept = data;

	kept->release(kept->thing);
}

kf_arena *kf_arena_new(void)
{
	GArray *arena = g_array_new(FALSE, FALSE, sizeof(struct kept));

	g_array_set_clear_func(arena, release_kept);
	return arena;
}

void kf_arena_free(kf_arena *arena)
{
	g_array_unref(arena);
}

void *kf_arena_keep(kf_arena *arena, void *thing, GDestroyNotify release)
{
	struct kept kept = { thing, release };

	if (thing)
		g_array_append_val(arena, kept);
	return thing;
}

json_t *kf_arena_json(kf_arena *arena, json_t *value)
{
	return kf_arena_keep(arena, value, (GDestroyNotify)json_decref);
}

char *kf_arena_text(kf_arena *arena, char *text)
{
	return kf_arena_keep(arena, text, g_free);
}

GPtrArray *kf_arena_list(kf_arena *arena)
{
	return kf_arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}
