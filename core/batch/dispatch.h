/* Sends the open lines of a batch through the depot, a round at a time, and takes them back. */
#pragma once

#include "batch/internal.h"

typedef struct {
	kf_batch *batch;
	char *depot;
	json_t *plan;         /* the depot's round.json; NULL between rounds */
	GHashTable *lines;    /* the index of each open line, by its run's id */
	size_t settled_spans; /* of the runs that the last round has left open */
} kf_dispatch;

/* Ends the lines that need no run, and takes over a round that is out already. */
bool kf_dispatch_init(kf_dispatch *dispatch, kf_batch *batch, GError **error);
void kf_dispatch_clear(kf_dispatch *dispatch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_dispatch, kf_dispatch_clear)

size_t kf_dispatch_open_lines(const kf_dispatch *dispatch);
unsigned kf_dispatch_shards(const kf_dispatch *dispatch);

/* Fills the depot. VENUE is as in --on. There is no plan if no line could be given a run. */
bool kf_dispatch_deal(kf_dispatch *dispatch, const char *venue, GError **error);
/* Takes the runs that have ended into the user's store. */
bool kf_dispatch_collect(kf_dispatch *dispatch, GError **error);
/* Takes in all the others too, as far as they have come, and removes the depot. */
bool kf_dispatch_close(kf_dispatch *dispatch, GError **error);
