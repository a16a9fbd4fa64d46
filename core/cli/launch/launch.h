/* What run, batch, resume, fork and replay share: their options, the engine, and seeing a run
 * through. */
#pragma once

#include "cli/cli.h"
#include "engine/run.h"

typedef struct {
	char *id, *flow, **models, **expectations, *output, *input_file;
	char *max_tokens, *max_cost, *max_time;
	gboolean json, quiet;
	kf_cli_site site;

	/* From kf_launch_parse() on. */
	kf_flow *loaded;
	json_t *inputs;

	/* From kf_launch_open() on. */
	kf_engine engine;
	kf_run_options options;
} kf_launch;

void kf_launch_clear(kf_launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_launch, kf_launch_clear)

/* All but --id and the workspace's options, which not every one of the commands has. */
void kf_launch_add_options(kf_launch *launch, GOptionContext *options);
void kf_launch_add_id_option(kf_launch *launch, GOptionContext *options);
void kf_launch_add_input_option(kf_launch *launch, GOptionContext *options);

/*
 * For a command with OPERANDS, of which the first is a flow. Loads that, and takes its inputs from
 * flags and --input. REHEARSAL is like OPTIONS, and stores what it parses elsewhere. Exits after
 * --help, as GLib does.
 */
bool kf_launch_parse(kf_launch *launch, GOptionContext *options, GOptionContext *rehearsal,
		     char ***argv, unsigned operands, GError **error);

/* Loads the tools, unless that is done. */
const kf_registry *kf_launch_tools(kf_launch *launch, GError **error);
/* After parsing: checks the options and opens the engine. */
bool kf_launch_open(kf_launch *launch, GError **error);
/* Checks that the outputs which the options name are FLOW's. */
bool kf_launch_check_outputs(const kf_launch *launch, const kf_flow *flow, GError **error);
/* Warns of each --expect that is not met, after PLACE. */
bool kf_launch_meets_expectations(const kf_launch *launch, const json_t *outputs,
				  const char *place);
/* Executes RUN with its progress shown, and prints its outputs or its error. */
kf_exit kf_launch_finish(const kf_launch *launch, kf_run *run);

/* Tells where RUN first differs from the run that it replays. Returns whether it does. */
bool kf_launch_report_difference(const kf_launch *launch, const kf_run *run);
