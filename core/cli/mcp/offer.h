/* kflow's tools and flows, as an MCP client sees and calls them. */
#pragma once

#include "cli/cli.h"
#include "engine/session.h"
#include "mcp/server.h"

typedef struct {
	const kf_registry *tools;
	const kf_cli_site *site;
	kf_session *session;
} kf_cli_offer;

/* FROM must outlive what is returned. */
kf_mcp_offer kf_cli_offer_all(kf_cli_offer *from);
