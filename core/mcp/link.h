/* Lines to and from a peer. They move while any task waits, so no task has to stand by. */
#pragma once

#include "base/json.h"

#define KF_MCP_LINE_LIMIT (64 << 20)

typedef struct kf_mcp_link kf_mcp_link;

/* These are GLib callbacks: they must neither wait nor free the link. */
typedef struct {
	/* LINE is never blank, and may be changed. It is NULL for one that is past the limit. */
	void (*heard)(void *data, GString *line);
	/* Input has ended, or output has been written or has broken. */
	void (*changed)(void *data);
	void *data;
} kf_mcp_listener;

/* Takes both descriptors. They may be blocking ones, and stay as they are. */
kf_mcp_link *kf_mcp_link_new(int in, int out, const kf_mcp_listener *listener);
void kf_mcp_link_free(kf_mcp_link *link);

/* Takes MESSAGE, and queues what the peer cannot take yet. */
void kf_mcp_link_send(kf_mcp_link *link, json_t *message);

bool kf_mcp_link_can_hear(const kf_mcp_link *link);
bool kf_mcp_link_can_send(const kf_mcp_link *link);
bool kf_mcp_link_is_sending(const kf_mcp_link *link);
