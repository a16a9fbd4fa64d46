#include "engine/commons.h"

#include "base/machine.h"
#include "sandbox/vm/pool.h"

#define FEWEST_AT_ONCE 4
/* Each build uses all the CPUs, so more than a few gain nothing. */
#define MOST_BUILDS 4
#define MEBIBYTES_PER_BUILD 4096

static unsigned setting(const kf_config *config, const char *section, const char *key,
			unsigned fallback)
{
	json_int_t value = kf_json_int(kf_config_section(config, section), key);

	return value > 0 ? MIN(value, G_MAXINT) : fallback;
}

kf_commons *kf_commons_new(const kf_config *config)
{
	kf_commons *commons = g_rc_box_new0(kf_commons);
	unsigned cpus = kf_machine_cpus();
	unsigned jobs = setting(config, "sandbox", "jobs", cpus);
	guint64 builds = kf_machine_memory_mib() / MEBIBYTES_PER_BUILD;

	commons->workers =
		kf_pool_new(setting(config, "plugins", "workers", MAX(FEWEST_AT_ONCE, cpus)));
	commons->commands.capacity = MAX(FEWEST_AT_ONCE, jobs);
	commons->builds.capacity =
		setting(config, "sandbox", "builds", CLAMP(builds, 1, MOST_BUILDS));
	return commons;
}

kf_commons *kf_commons_ref(kf_commons *commons)
{
	return g_rc_box_acquire(commons);
}

static void clear(void *data)
{
	kf_commons *commons = data;

	kf_pool_free(commons->workers);
	g_datalist_clear(&commons->state);
}

void kf_commons_unref(kf_commons *commons)
{
	g_rc_box_release_full(commons, clear);
}

static bool await_few_sandbox_calls(kf_commons *commons, GError **error)
{
	while (commons->sandbox_calls >=
	       2 * (commons->builds.capacity + commons->commands.capacity))
		if (!kf_waiters_wait(&commons->sandbox_onlookers, KF_NEVER, error))
			return false;
	return true;
}

bool kf_commons_await_room(kf_commons *commons, GError **error)
{
	return kf_vm_pool_await_room(&commons->state, error) &&
	       await_few_sandbox_calls(commons, error) &&
	       kf_gate_await_short_line(&commons->builds, error) &&
	       kf_gate_await_short_line(&commons->commands, error) &&
	       kf_pool_await_room(commons->workers, error);
}
