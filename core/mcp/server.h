/* The server's side of the protocol, with and without a handshake. It knows no tool itself. */
#pragma once

#include "mcp/message.h"

/* Each request runs in a task of its own, so both functions may wait and be cancelled. */
typedef struct {
	const char *instructions;
	/* The entries of `tools/list`. */
	json_t *(*list)(void *data);
	/* Returns an object of results. Sets *is_unknown too if there is no such tool. */
	json_t *(*call)(void *data, const char *name, const json_t *args,
			const kf_mcp_progress *progress, bool *is_unknown, GError **error);
	void *data;
} kf_mcp_offer;

/* Serves until IN ends or nobody reads OUT, and closes both. Fails only if it is cancelled. */
bool kf_mcp_serve(int in, int out, const kf_mcp_offer *offer, GError **error);
