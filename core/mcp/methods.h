/* What the server answers to each request. */
#pragma once

#include "mcp/link.h"
#include "mcp/server.h"

typedef struct {
	const kf_mcp_offer *offer;
	kf_mcp_link *link;
	bool has_shaken_hands;
} kf_mcp_dialogue;

/* Never waits. Returns NULL for a sound request about tools, which is for kf_mcp_answer(). */
json_t *kf_mcp_answer_at_once(kf_mcp_dialogue *dialogue, const json_t *request);
json_t *kf_mcp_answer(const kf_mcp_dialogue *dialogue, const json_t *request);
