/* The commit message of a patch's next version. */
#pragma once

#include "revise.h"

typedef struct {
	const kf_submission *series;
	const kf_part *part;
	unsigned number;       /* in the next version */
	const json_t *wording; /* what the model would change, or NULL */
	const json_t *offers;
	bool is_changed; /* its diff is */
	json_t *taken;   /* gets the offers that it takes */
	json_t *log;     /* gets what the changelog should say of its tags */
	json_t *notes;   /* gets what the author should check */
} revision;

/* Whether an offer is to all of a series, but can only be meant for some of its patches. */
bool needs_a_patch(const kf_submission *series, const json_t *offer);

char *revised_subject(const revision *of);
GString *revised_message(const revision *of);
