/* What a plugin asks of a sandbox. docs/sandboxes.md explains the fields. */
#pragma once

#include "base/json.h"

/* Returns the request with its defaults filled in, or fails with KF_ERROR_MISTAKE. */
json_t *kf_request_check(const json_t *request, GError **error);
