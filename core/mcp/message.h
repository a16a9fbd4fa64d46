/* JSON-RPC 2.0 as the Model Context Protocol uses it, and the protocol's revisions. */
#pragma once

#include "base/json.h"

/* It has no handshake: each request names it in params._meta. */
#define KF_MCP_STATELESS_VERSION "2026-07-28"
#define KF_MCP_META(NAME) "io.modelcontextprotocol/" NAME

/* The revisions that open with `initialize`, newest first, then NULL. */
extern const char *const kf_mcp_handshake_versions[];

enum {
	KF_MCP_PARSE_ERROR = -32700,
	KF_MCP_INVALID_REQUEST = -32600,
	KF_MCP_UNKNOWN_METHOD = -32601,
	KF_MCP_INVALID_PARAMS = -32602,
	KF_MCP_INTERNAL_ERROR = -32603,
	KF_MCP_UNSUPPORTED_VERSION = -32022,
};

typedef enum {
	KF_MCP_INVALID,
	KF_MCP_REQUEST,
	KF_MCP_NOTIFICATION,
	KF_MCP_RESPONSE,
} kf_mcp_kind;

/* Hears how far a call has got. It must not wait. */
typedef struct {
	void (*report)(void *data, const char *line);
	void *data;
} kf_mcp_progress;

/* Escaped NULs and halves of surrogate pairs, which are valid JSON, become U+FFFD. */
json_t *kf_mcp_parse(const GString *line, GError **error);
kf_mcp_kind kf_mcp_kind_of(const json_t *message);
/* A message's id, or NULL if it has no valid one. Borrowed. */
json_t *kf_mcp_id_of(const json_t *message);
bool kf_mcp_is_method(const json_t *message, const char *method);

/* These take PARAMS and RESULT. Without an ID a request is a notification. */
json_t *kf_mcp_request(const json_t *id, const char *method, json_t *params);
json_t *kf_mcp_result(const json_t *id, json_t *result);
json_t *kf_mcp_error(const json_t *id, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* kflow's name and version. */
json_t *kf_mcp_identity(void);
