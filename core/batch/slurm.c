#include "batch/slurm.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"

/* Paths reach it as arguments, so that a shell never reads them. */
#define SCRIPT "#!/bin/sh\nexec \"$@\"\n"

bool kf_slurm_check(const json_t *options, GError **error)
{
	g_autofree char *sbatch = g_find_program_in_path("sbatch");

	kf_json_each(option, options)
		if (g_regex_match_simple("^(-M|--clusters?\\b)", json_string_value(option), 0, 0))
			return kf_fail(
				error, KF_ERROR_INPUT,
				"choose the cluster with SLURM_CLUSTERS, which squeue reads too");
	return sbatch || kf_fail(error, KF_ERROR_INPUT,
				 "--on slurm needs sbatch, which is not in the PATH; run it where "
				 "you submit jobs");
}

static GPtrArray *sbatch_words(const char *name, const char *depot, unsigned shards,
			       const json_t *options)
{
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) pattern = g_string_new(depot);

	g_string_replace(pattern, "%", "%%", 0);
	g_ptr_array_add(words, g_strdup("sbatch"));
	g_ptr_array_add(words, g_strdup("--requeue"));
	kf_json_each(option, options)
		g_ptr_array_add(words, g_strdup(json_string_value(option)));

	/* These come last, so that they win. */
	g_ptr_array_add(words, g_strdup("--parsable"));
	g_ptr_array_add(words, g_strdup("--open-mode=append"));
	g_ptr_array_add(words, g_strdup_printf("--output=%s/%%a/log", pattern->str));
	g_ptr_array_add(words, g_strdup_printf("--job-name=%s", name));
	g_ptr_array_add(words, g_strdup_printf("--array=0-%u", shards - 1));
	return words;
}

char *kf_slurm_submit(const char *name, const char *depot, unsigned shards, const json_t *options,
		      GError **error)
{
	g_autoptr(GPtrArray) words = sbatch_words(name, depot, shards, options);
	char *script = g_build_filename(depot, "task.sh", NULL);

	g_ptr_array_add(words, script);
	g_ptr_array_add(words, kf_prefix_path("bin/kflow"));
	g_ptr_array_add(words, g_strdup("shard"));
	g_ptr_array_add(words, g_strdup(depot));
	g_ptr_array_add(words, NULL);
	if (!g_file_set_contents(script, SCRIPT, -1, error))
		return NULL;

	char *id = kf_process_output((const char *const *)words->pdata, environ, error);
	if (id)
		id[strcspn(id, ";\n")] = '\0';
	return id;
}

static void count_task(kf_slurm_state *state, const char *word)
{
	static const char *const over[] = { "",         "BOOT_FAIL", "CANCELLED",     "COMPLETED",
					    "DEADLINE", "FAILED",    "NODE_FAIL",     "PREEMPTED",
					    "REVOKED",  "TIMEOUT",   "OUT_OF_MEMORY", NULL };

	state->was_cancelled |= g_str_equal(word, "CANCELLED");
	if (g_str_equal(word, "RUNNING") || g_str_equal(word, "COMPLETING"))
		state->running++;
	else if (!g_strv_contains(over, word))
		state->waiting++;
}

/* A user's own filters, such as SQUEUE_PARTITION, could hide the job. */
static GStrv environment_for_squeue(void)
{
	g_auto(GStrv) names = g_listenv();
	GStrv env = g_get_environ();

	for (char **name = names; *name; name++)
		if (g_str_has_prefix(*name, "SQUEUE_"))
			env = g_environ_unsetenv(env, *name);
	return env;
}

bool kf_slurm_ask(const char *name, kf_slurm_state *state, GError **error)
{
	const char *argv[] = { "squeue",       "--noheader",  "--array", "--all", "--me",
			       "--states=all", "--format=%T", "--name",  name,    NULL };
	g_auto(GStrv) env = environment_for_squeue();
	g_autofree char *output = kf_process_output(argv, env, error);

	if (!output)
		return false;

	g_auto(GStrv) words = g_strsplit(output, "\n", -1);
	*state = (kf_slurm_state){ 0 };
	for (char **word = words; *word; word++)
		if (!g_str_has_prefix(*word, "CLUSTER:"))
			count_task(state, g_strstrip(*word));
	return true;
}
