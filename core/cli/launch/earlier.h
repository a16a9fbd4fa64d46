/* Starting a run from an earlier one, which is what both fork and replay do. */
#pragma once

#include "cli/launch/launch.h"

typedef struct {
	json_t *run; /* its row */
	kf_flow *flow;
	json_t *inputs; /* those that the user has given now */
} kf_earlier;

void kf_earlier_clear(kf_earlier *earlier);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_earlier, kf_earlier_clear)

/*
 * Parses the command line, which has OPERANDS operands and may have flags for the flow's inputs.
 * Opens the engine, and finds the run that the first operand names, and its flow.
 */
bool kf_earlier_open(kf_earlier *earlier, kf_launch *launch, const kf_command *command,
		     char ***argv, unsigned operands, GError **error);
/* Whether it was recorded by aflow, and so has neither a flow nor a workspace of its own. */
bool kf_earlier_is_foreign(const kf_earlier *earlier);
/* The new run, with all that the earlier one did before its span SEQ. */
kf_run *kf_earlier_fork(kf_earlier *earlier, kf_launch *launch, gint64 seq, GError **error);
