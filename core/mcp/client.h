/* A configured server of either era. It starts on first need, and again after it has failed. */
#pragma once

#include "mcp/message.h"

typedef struct kf_mcp_client kf_mcp_client;

/* SETTINGS is the server's entry in the config file. */
kf_mcp_client *kf_mcp_client_new(const json_t *settings);
void kf_mcp_client_free(kf_mcp_client *client);

/* The entries of all pages of `tools/list`. */
json_t *kf_mcp_client_list(kf_mcp_client *client, GError **error);
/*
 * The result of `tools/call`. Arguments that are refused outright are a KF_ERROR_MISTAKE, and a
 * server that dies, hangs or babbles is a KF_ERROR_CRASHED. PROGRESS may be NULL.
 */
json_t *kf_mcp_client_call(kf_mcp_client *client, const char *tool, const json_t *args,
			   const kf_mcp_progress *progress, GError **error);
