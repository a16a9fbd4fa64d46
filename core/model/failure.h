/* What a server's complaint means, and whether asking again can help. */
#pragma once

#include "model/model.h"

typedef enum {
	KF_RETRY_NEVER,
	KF_RETRY_UNREACHABLE, /* nobody is there, and most likely nobody will be */
	KF_RETRY_DOUBTFUL,    /* chance, or else something that will repeat for ever */
	KF_RETRY_PASSING,     /* load or the network */
	KF_RETRY_WITHOUT,     /* at once, and without an extra that the server refuses */
} kf_retry_kind;

typedef struct {
	kf_retry_kind kind;
	double delay;    /* the seconds that the server asked for, or 0 */
	unsigned extras; /* for KF_RETRY_WITHOUT, as in kf_model's refused_extras */
} kf_retry;

/*
 * Sets *RETRY and *ERROR, and returns false. STATUS is 0 for an error that came under 200. HEADERS
 * may be NULL. A content filter gives KF_ERROR_REFUSED.
 */
bool kf_failure_read(const kf_model *model, long status, const json_t *headers, const char *body,
		     kf_retry *retry, GError **error);
