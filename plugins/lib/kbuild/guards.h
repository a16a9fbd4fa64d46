/* The parts into which #if lines divide a file, and the condition of each. */
#pragma once

#include "lib/c/tokens.h"
#include "lib/kconfig/options.h"

typedef struct {
	const kf_condition *when; /* with those of the regions around it */
	unsigned parent;
	const kf_token *directive; /* the '#' that starts it; NULL for the whole file */
} kf_region;

typedef struct {
	const kf_tokens *tokens;
	GArray *regions; /* kf_region. The first is the whole file, and a parent comes first */
	/* For each token. The lines of an #if count to the region around it, if it has an #else. */
	unsigned *region_of;
} kf_guards;

/* If the lines do not pair up, every condition is unknown. */
kf_guards *kf_guards_new(const kf_tokens *tokens, const kf_options *options, kf_pool *pool);
void kf_guards_free(kf_guards *guards);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_guards, kf_guards_free)

const kf_condition *kf_guard_of_token(const kf_guards *guards, const kf_token *token);
const kf_condition *kf_guard_of_line(const kf_guards *guards, unsigned line);
