/* The sandbox of namespaces and seccomp: bubblewrap, over overlays that kflow-jail mounts. */
#pragma once

#include "sandbox/backend.h"

extern const kf_sandbox_backend kf_jail_backend;

/* Runs a command in a jail in the cache folder. If that fails, the error says how to mend it. */
bool kf_jail_check(GError **error);
