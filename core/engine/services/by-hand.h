/* Gives a call's span a script with which a person can repeat its work. */
#pragma once

#include "engine/host.h"
#include "sandbox/by-hand/script.h"

/* Takes SCRIPT, which may be NULL. */
bool kf_attach_script(kf_call *call, const char *stem, GString *script, GError **error);
