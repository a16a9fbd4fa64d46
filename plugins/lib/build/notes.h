/*
 * Where the latest .config and vmlinux of each tree lie, so that tools which read them need not be
 * told. Declare KFLOW_NEEDS_READ, _CACHE, _SHARED and _SANDBOX.
 */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

/* The product NAME of SIDE, made with the final .config CONFIG, is at PATH. It may not get noted.
 */
void kf_build_note(kflow_call *call, kflow_side side, const char *name, const char *config,
		   const char *path);

/*
 * The path of the product of the side that is nearest to the current one, which *side gets. With a
 * CONFIG, only one that was made with it counts. NULL if there is none.
 */
char *kf_build_recall(kflow_call *call, const char *name, const char *config, kflow_side *side);
