/* Which of several definitions of a name a file means, as far as paths can tell. */
#pragma once

#include "atlas.h"
#include "lib/arch/arch.h"

typedef struct {
	const char *path; /* of the file; "" for the kernel at large */
	const kf_arch *arch;
	GHashTable *includes; /* the last part of each name that the file includes */
} viewpoint;

/* FILE may be NULL. It and ARCH are borrowed. */
viewpoint viewpoint_of(const source *file, const kf_arch *arch);
void viewpoint_clear(viewpoint *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(viewpoint, viewpoint_clear)

/* The higher, the likelier. */
int rank_of(const site *candidate, const viewpoint *view);

/* Whether the file can see it, even if it is for one file alone. */
bool is_visible(const site *candidate, const viewpoint *view);
/* Whether the file includes its header, or lies in or below its folder. */
bool is_nearby(const site *candidate, const viewpoint *view);
/* Whether all the kernel shares it. The variants of such a thing count as one. */
bool is_public(const site *candidate);

/* What sys_close loses when the name is close: more than another file's static function does. */
#define OTHER_SPELLING_PENALTY 250
