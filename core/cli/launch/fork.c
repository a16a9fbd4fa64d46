/* Starting a run from an earlier one, which is what both fork and replay do. */
#include "cli/launch/launch.h"

void kf_launch_add_fork_options(kf_launch *launch, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "flow", 0, 0, G_OPTION_ARG_FILENAME, &launch->flow,
		  "Use this flow (default: the run's own, as its files are now)", "FLOW" },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(options, entries, NULL);
	kf_launch_add_id_option(launch, options);
	kf_launch_add_options(launch, options);
	kf_cli_site_add_sandbox_options(&launch->site, options);
}

kf_run *kf_launch_fork(kf_launch *launch, const json_t *earlier, gint64 seq, GError **error)
{
	g_autoptr(kf_flow) flow = launch->flow
					  ? kf_flow_load(launch->flow, launch->engine.tools, error)
					  : kf_run_current_flow(&launch->engine, earlier, error);

	if (!flow || !kf_launch_check_outputs(launch, flow, error))
		return NULL;
	return kf_run_fork(&launch->engine, earlier, seq, g_steal_pointer(&flow), &launch->options,
			   error);
}
