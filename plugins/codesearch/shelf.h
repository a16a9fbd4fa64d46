/* The tables in the cache, which all runs share. */
#pragma once

#include <glib.h>
#include <kflow/plugin.h>

/* Their paths, the newest first. */
GStrv shelf_list(kflow_call *call);

/* Waits for the turn to write, which ends when the descriptor is closed. -1 after an error. */
int shelf_lock(kflow_call *call);
char *shelf_new_name(kflow_call *call);
/* Removes the oldest tables, those of other versions, and what a killed writer has left. */
void shelf_trim(kflow_call *call);
