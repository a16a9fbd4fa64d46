/* What the commands share. Each command is one file that ends in KF_COMMAND(). */
#pragma once

#include "base/json.h"
#include "base/util.h"
#include "engine/config.h"
#include "workspace/workspace.h"

typedef enum {
	KF_EXIT_OK = 0,
	KF_EXIT_FAILED = 1,
	KF_EXIT_USAGE = 2,
	KF_EXIT_PAUSED = 3,
	KF_EXIT_UNEXPECTED = 4,
	KF_EXIT_INTERRUPTED = 130,
} kf_exit;

typedef struct {
	const char *name;
	const char *operands; /* for the usage line, as in "RUN [SPAN]" */
	const char *summary;
	/* ARGV ends in NULL and starts with the command's name. The command may change it. */
	kf_exit (*run)(char ***argv);
} kf_command;

#define KF_COMMAND(COMMAND) KF_TABLE_ENTRY(kf_commands, COMMAND)

/* Prints the error and returns its exit status. */
kf_exit kf_cli_fail(const GError *error);

/* A parser with the command's usage line. ENTRIES may be NULL. */
GOptionContext *kf_cli_options(const kf_command *command, const GOptionEntry *entries);
/* Parses the options and leaves between MIN and MAX operands, from (*argv)[0] on. */
bool kf_cli_parse(GOptionContext *options, char ***argv, unsigned min, unsigned max,
		  GError **error);

/* The options of commands that call tools: the workspace's and the sandbox's. */
typedef struct {
	char *src, *rev, *patch;
	gboolean worktree;
	char *sandbox, *libvirt;
} kf_cli_site;

void kf_cli_site_add_options(kf_cli_site *site, GOptionContext *options);
/* Only --src, --rev and --patch. */
void kf_cli_site_add_change_options(kf_cli_site *site, GOptionContext *options);
/* Only the sandbox's, for a run that has its workspace already. */
void kf_cli_site_add_sandbox_options(kf_cli_site *site, GOptionContext *options);
kf_workspace *kf_cli_site_workspace(const kf_cli_site *site, GError **error);
/* The config file with these options applied. */
kf_config *kf_cli_site_config(const kf_cli_site *site, GError **error);
void kf_cli_site_clear(kf_cli_site *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_cli_site, kf_cli_site_clear)

/* Writes VALUE to standard output as one line, in ASCII for a terminal, and flushes. */
void kf_cli_print_json(const json_t *value);
/* The same, but other tasks go on while the reader stalls. Fails if it is cancelled meanwhile. */
bool kf_cli_print_json_in_turn(const json_t *value);

/*
 * From here on Ctrl-C, SIGTERM and SIGHUP cancel the calling task, and with it all others, so that
 * the command unwinds. A second signal kills.
 */
void kf_cli_catch_interrupts(void);
