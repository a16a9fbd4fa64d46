/* kflow_call_in_background(): another kflow calls the tool, as `git gc --auto` detaches itself. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "base/files.h"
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

/* The lock is its standard input, and so is held until it ends. */
static void start(const char *tool, const char *repository, const char *commit, int lock)
{
	g_autofree char *kflow = kf_prefix_path("bin/kflow");
	const char *argv[] = {
		kflow, "tool", tool, "--for-plugin", "--src", repository, "--rev", commit, NULL,
	};

	g_spawn_async_with_fds(NULL, (char **)argv, NULL,
			       G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, detach,
			       NULL, NULL, lock, -1, -1, NULL);
}

static bool call_in_background(G_GNUC_UNUSED kf_host *host, kf_call *call,
			       const kf_message *request, G_GNUC_UNUSED kf_message *reply,
			       GError **error)
{
	const char *tool = kf_json_string(request->json, "tool");
	kflow_side side =
		kf_json_int(request->json, "side") == KFLOW_BASE ? KFLOW_BASE : KFLOW_START;

	if (!kf_tool_check_name(tool ? tool : "", error))
		return false;
	if (!call->workspace)
		return kf_fail(error, KF_ERROR_FAILED, "this call has no workspace");
	if (g_strcmp0(g_getenv(NO_BACKGROUND), "1") == 0 || is_too_soon())
		return true;

	const char *commit = kf_workspace_commit(call->workspace, side, error);
	if (!commit)
		return false;

	/* The call that asked has no need of it, so it is no error if it cannot be started. */
	kf_autoclose int lock = take_turn(tool);
	if (lock >= 0)
		start(tool, kf_workspace_repository(call->workspace, NULL), commit, lock);
	return true;
}

static const kf_service background_service = { "background", KFLOW_NEEDS_READ | KFLOW_NEEDS_CACHE,
					       call_in_background };
KF_SERVICE(background_service);
