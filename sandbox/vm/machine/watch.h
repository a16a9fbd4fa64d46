/* Follows a guest until there is something to tell. docs/vms.md has the fields. */
#pragma once

#include "sandbox/vm/machine/guest.h"

typedef void kf_output_listener(const char *bytes, size_t size);

/* {"Booted", "Reason", "Console"}. It gives up after SECONDS, or after SILENCE without a word. */
json_t *kf_watch_boot(kf_guest *guest, double seconds, double silence);
/* Runs the command of JOB. With a LISTENER, that gets the whole output and the result none. */
json_t *kf_watch_run(kf_guest *guest, const json_t *job, kf_output_listener *listener,
		     GError **error);
