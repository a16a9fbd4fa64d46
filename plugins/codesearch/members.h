/* Whose field "a->b.member" is, found by following the fields' types from the variable on. */
#pragma once

#include "lib/c/uses.h"
#include "lookup.h"

typedef struct {
	const lookup *asked;
	GHashTable *types; /* for each field that was looked up, the tag of its type or NULL */
} resolver;

resolver resolver_new(const lookup *asked);
void resolver_clear(resolver *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(resolver, resolver_clear)

/* The tag of the struct or union that has the member at USE, or NULL if that is not known. */
char *resolve_owner(resolver *self, const source *file, const viewpoint *view, const kf_use *use);
