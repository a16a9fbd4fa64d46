/* The files and folders that the host opens up to plugins. */
#pragma once

#include "engine/host.h"

/* Makes the paths in VALUES absolute, and adds them to INPUTS. See kf_host_grant_paths(). */
void kf_grants_add_inputs(GPtrArray *inputs, const json_t *schema, json_t *values);
/* Whether PATH, once its links are followed, is or lies in one of INPUTS. */
bool kf_grants_cover(const GPtrArray *inputs, const char *path);

/* What the call's plugin may open, as options for its worker. Makes the plugin's own folders. */
char **kf_grants_for(const kf_call *call, const GPtrArray *inputs, GError **error);
/* Whether PATH, once its links are followed, lies in the plugin's cache folder. */
bool kf_grants_cache_holds(const kf_plugin *plugin, const char *path);
