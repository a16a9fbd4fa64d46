/* The options that say where tools work: in which workspace and which sandbox. */
#include "cli/cli.h"

void kf_cli_site_add_sandbox_options(kf_cli_site *site, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "sandbox", 0, 0, G_OPTION_ARG_STRING, &site->sandbox, "Where builds run",
		  "vm|jail" },
		{ "libvirt", 0, 0, G_OPTION_ARG_STRING, &site->libvirt,
		  "Use this libvirt daemon, not the embedded driver", "URI" },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(options, entries, NULL);
}

void kf_cli_site_add_change_options(kf_cli_site *site, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "src", 0, 0, G_OPTION_ARG_FILENAME, &site->src,
		  "The git repository (default: the current folder)", "DIR" },
		{ "rev", 0, 0, G_OPTION_ARG_STRING, &site->rev,
		  "The commit or range to study, or the base for --patch (default: HEAD)",
		  "REV|A..B" },
		{ "patch", 0, 0, G_OPTION_ARG_FILENAME, &site->patch,
		  "Study a diff, mail, mbox, folder, URL or Message-ID; - is standard input",
		  "FILE" },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(options, entries, NULL);
}

void kf_cli_site_add_options(kf_cli_site *site, GOptionContext *options)
{
	const GOptionEntry entries[] = {
		{ "worktree", 0, 0, G_OPTION_ARG_NONE, &site->worktree,
		  "Study what is not yet committed", NULL },
		G_OPTION_ENTRY_NULL,
	};

	kf_cli_site_add_change_options(site, options);
	g_option_context_add_main_entries(options, entries, NULL);
	kf_cli_site_add_sandbox_options(site, options);
}

kf_workspace *kf_cli_site_workspace(const kf_cli_site *site, GError **error)
{
	kf_workspace_options options = {
		.src = site->src,
		.rev = site->rev,
		.patch = site->patch,
		.worktree = site->worktree,
	};

	return kf_workspace_new(&options, error);
}

static bool override(kf_config *config, const char *key, const char *value, GError **error)
{
	return !value || kf_config_set(config, "sandbox", key, kf_json_text(value, -1), error);
}

kf_config *kf_cli_site_config(const kf_cli_site *site, GError **error)
{
	g_autoptr(kf_config) config = kf_config_load(error);

	if (!config || !override(config, "kind", site->sandbox, error) ||
	    !override(config, "libvirt", site->libvirt, error))
		return NULL;
	return g_steal_pointer(&config);
}

void kf_cli_site_clear(kf_cli_site *site)
{
	g_free(site->src);
	g_free(site->rev);
	g_free(site->patch);
	g_free(site->sandbox);
	g_free(site->libvirt);
}
