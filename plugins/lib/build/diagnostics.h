/* Cuts a build's log down to what the compiler, the linker, modpost, kconfig and make object to. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each is "" or whole lines, a few KiB at most, with paths relative to the tree. */
typedef struct {
	char *errors, *warnings;
} kf_diagnostics;

/* If the build FAILED with no error of a known form, the end of the log stands in for one. */
kf_diagnostics kf_diagnostics_read(const char *log, bool failed);
void kf_diagnostics_clear(kf_diagnostics *diagnostics);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_diagnostics, kf_diagnostics_clear)
