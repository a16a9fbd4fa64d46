/* The commit message of a patch's next version. */
#pragma once

#include "revise.h"

typedef struct {
	const kf_part *part;
	const json_t *wording; /* what the model would change, or NULL */
	const json_t *offers;
	bool is_changed; /* its diff is */
	json_t *taken;   /* gets the offers that it takes */
	json_t *log;     /* gets what the changelog should say of its tags */
} revision;

char *revised_subject(const revision *of);
GString *revised_message(const revision *of);
