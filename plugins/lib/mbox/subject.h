/* What a subject such as "Re: [RFC PATCH net v2 3/7] title" says about its mail. */
#pragma once

#include <stdbool.h>

#include "lib/mbox/span.h"

typedef struct {
	bool is_reply, is_forward;
	bool is_patch; /* it has a tag that only patches have */
	bool is_rfc;
	bool is_backport; /* for a stable tree: "5.10", "AUTOSEL" */
	bool has_version;
	unsigned version;     /* 1 unless it has one */
	unsigned part, parts; /* both 0 if it is not numbered; a cover letter is part 0 */
	kf_span title;        /* what follows the tags */
} kf_subject;

/* TEXT is decoded and unfolded. The title points into it. */
kf_subject kf_subject_parse(const char *text);
