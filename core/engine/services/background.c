/* kflow_call_in_background() and kflow_call_for_batch(): another kflow calls the tool. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "base/files.h"
#include "base/process.h"
#include "engine/service.h"

#define NO_BACKGROUND "KFLOW_NO_BACKGROUND"
#define LOWEST_PRIORITY 19

/* So that a plugin cannot start processes in a loop. */
static bool is_too_soon(void)
{
	static gint64 next;
	gint64 now = g_get_monotonic_time();

	if (now < next)
		return true;
	next = now + G_USEC_PER_SEC;
	return false;
}

/* The lock that lets one process at a time call TOOL. -1 if it is taken. */
static int take_turn(const char *tool)
{
	g_autofree char *folder = kf_home_folder(KF_HOME_CACHE, "background", NULL);

	if (!folder)
		return -1;

	g_autofree char *path = g_build_filename(folder, tool, NULL);
	int lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0)
		kf_close(&lock);
	return lock;
}

static void detach(G_GNUC_UNUSED void *data)
{
	setsid();
	setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
}

/* The command that calls the tool which REQUEST names. */
static GStrv command_for(const kf_call *call, const json_t *request, GError **error)
{
	const char *tool = kf_json_string(request, "tool");
	kflow_side side = kf_json_int(request, "side") == KFLOW_BASE ? KFLOW_BASE : KFLOW_START;

	if (!kf_tool_check_name(tool ? tool : "", error))
		return NULL;
	if (!call->workspace) {
		kf_fail(error, KF_ERROR_FAILED, "this call has no workspace");
		return NULL;
	}

	const char *commit = kf_workspace_commit(call->workspace, side, error);
	if (!commit)
		return NULL;

	g_autofree char *kflow = kf_prefix_path("bin/kflow");
	const char *repository = kf_workspace_repository(call->workspace, NULL);
	const char *argv[] = {
		kflow, "tool", tool, "--for-plugin", "--src", repository, "--rev", commit, NULL,
	};
	return g_strdupv((char **)argv);
}

static bool call_in_background(G_GNUC_UNUSED kf_host *host, kf_call *call,
			       const kf_message *request, G_GNUC_UNUSED kf_message *reply,
			       GError **error)
{
	g_auto(GStrv) argv = command_for(call, request->json, error);

	if (!argv || g_strcmp0(g_getenv(NO_BACKGROUND), "1") == 0 || is_too_soon())
		return argv;

	/*
	 * The lock is its standard input, and so is held until it ends. The call that asked has no
	 * need of it, so it is no error if it cannot be started.
	 */
	kf_autoclose int lock = take_turn(kf_json_string(request->json, "tool"));
	if (lock >= 0)
		g_spawn_async_with_fds(NULL, argv, NULL,
				       G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
				       detach, NULL, NULL, lock, -1, -1, NULL);
	return true;
}

static const kf_service background_service = { "background", KFLOW_NEEDS_READ | KFLOW_NEEDS_CACHE,
					       call_in_background };
KF_SERVICE(background_service);

/* A call that the runs of a batch share. */
struct shared_call {
	kf_gate gate;
	bool has_ended, has_succeeded;
};

static struct shared_call *shared_call_for(kf_commons *commons, char **argv)
{
	g_autofree char *key = g_strjoinv("\n", argv);
	struct shared_call *shared = g_datalist_get_data(&commons->state, key);

	if (!shared) {
		shared = g_new0(struct shared_call, 1);
		shared->gate.capacity = 1;
		g_datalist_set_data_full(&commons->state, key, shared, g_free);
	}
	return shared;
}

static bool call_for_batch(kf_host *host, kf_call *call, const kf_message *request,
			   G_GNUC_UNUSED kf_message *reply, GError **error)
{
	kf_commons *commons = kf_host_commons(host);

	if (!commons->serves_many)
		return kf_fail(error, KF_ERROR_FAILED, "this run is in no large batch");

	g_auto(GStrv) argv = command_for(call, request->json, error);
	struct shared_call *shared = argv ? shared_call_for(commons, argv) : NULL;
	g_autoptr(kf_turn) turn = shared ? kf_turn_take(&shared->gate, error) : NULL;

	if (!turn)
		return false;
	if (!shared->has_ended) {
		g_autofree char *output =
			kf_process_output((const char *const *)argv, environ, NULL);

		shared->has_ended = kf_task_check(NULL);
		shared->has_succeeded = output;
	}
	return shared->has_succeeded || kf_fail(error, KF_ERROR_FAILED, "the call has failed");
}

static const kf_service batch_service = { "for-batch", KFLOW_NEEDS_READ | KFLOW_NEEDS_CACHE,
					  call_for_batch };
KF_SERVICE(batch_service);
