/* The arguments with which a client gives a flow another change to study than the session's. */
#pragma once

#include "cli/cli.h"
#include "flow/flow.h"

/* The schemas of those that FLOW takes, by name. */
json_t *kf_cli_change_fields(const kf_flow *flow);

/* Takes them out of ARGS. *workspace stays NULL if they name no change. */
bool kf_cli_change_take(const kf_flow *flow, const kf_cli_site *site, json_t *args,
			kf_workspace **workspace, GError **error);
