#include "sandbox/jail/jail.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/wait.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "sandbox/layer/dir.h"
#include "sandbox/layer/store.h"
#include "sandbox/run/system.h"

#define COMPLAINT_LIMIT 400
#define CHECK_SECONDS 60

/* Tells kflow that the jail stands, so that a failure to set it up is not taken for the command's.
 */
#define ANNOUNCE "cd \"$0\" || exit; echo >&3; exec 3>&-; exec \"$@\""

#define add(ARGV, ...) add_all(ARGV, (const char *const[]){ __VA_ARGS__, NULL })

static void add_all(GStrvBuilder *argv, const char *const *words)
{
	g_strv_builder_addv(argv, (const char **)words);
}

/* Adds to the helper's arguments what makes the mount, and to bubblewrap's what shows it. */
static bool add_mount(GStrvBuilder *helper, GStrvBuilder *bwrap, const kf_sandbox_mount *mount,
		      const char *scratch, GError **error)
{
	if (!mount->upper && !mount->lower[1]) {
		add(bwrap, "--ro-bind", mount->lower[0], mount->target);
		return true;
	}

	g_autofree char *point = g_build_filename(scratch, mount->target, "point", NULL);
	g_autofree char *work = g_build_filename(scratch, mount->target, "work", NULL);
	if (!kf_dir_make(point, error) || !kf_dir_make(work, error))
		return false;

	add(helper, "--overlay", point, mount->upper ? mount->upper : "", work);
	add_all(helper, mount->lower);
	add(bwrap, mount->upper ? "--bind" : "--ro-bind", point, mount->target);
	return true;
}

static void add_shared(GStrvBuilder *bwrap, const char *path)
{
	g_autofree char *target = strchr(path + 1, '/') ? NULL : g_file_read_link(path, NULL);

	if (target && strstr(target, "usr/"))
		add(bwrap, "--symlink", target, path);
	else
		add(bwrap, "--ro-bind", path, path);
}

static void add_surroundings(GStrvBuilder *bwrap, const kf_sandbox_job *job)
{
	add(bwrap, "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000");
	add(bwrap, "--cap-drop", "ALL", "--hostname", "sandbox", "--die-with-parent");
	add(bwrap, "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp");
	for (const char *const *path = job->shared; *path; path++)
		add_shared(bwrap, *path);
	for (const char *const *path = job->hidden; path && *path; path++)
		add(bwrap, "--tmpfs", *path);
	for (const char *const *setting = job->env; *setting; setting++) {
		g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);

		add(bwrap, "--setenv", parts[0], parts[1]);
	}
}

static GStrv command_line(const kf_sandbox_job *job, GError **error)
{
	g_autoptr(GStrvBuilder) helper = g_strv_builder_new();
	g_autoptr(GStrvBuilder) bwrap = g_strv_builder_new();
	g_autofree char *helper_path = kf_helper_path("kflow-jail");
	g_autofree char *bwrap_path = g_find_program_in_path("bwrap");

	if (!bwrap_path) {
		kf_fail(error, KF_ERROR_FAILED,
			"the jail needs bwrap; install the package bubblewrap");
		return NULL;
	}
	add(helper, helper_path);
	add(bwrap, "--", bwrap_path);
	add_surroundings(bwrap, job);
	for (size_t i = 0; i < job->mount_count; i++)
		if (!add_mount(helper, bwrap, &job->mounts[i], job->scratch, error))
			return NULL;
	add(bwrap, "--remount-ro", "/", "--", "/bin/sh", "-c", ANNOUNCE);
	add(bwrap, job->folder);
	add_all(bwrap, job->argv);

	g_auto(GStrv) rest = g_strv_builder_end(bwrap);
	add_all(helper, (const char *const *)rest);
	return g_strv_builder_end(helper);
}

static const char *remedy(const char *complaint)
{
	if (strstr(complaint, "overlay"))
		return "It needs Linux 5.11 or later, and a cache on a local file system such as "
		       "ext4, XFS or Btrfs, not on NFS or a container's own overlay: KFLOW_HOME "
		       "moves the cache";
	return "It needs user namespaces: set the sysctls user.max_user_namespaces above 0, "
	       "kernel.unprivileged_userns_clone to 1 (Debian) and "
	       "kernel.apparmor_restrict_unprivileged_userns to 0 (Ubuntu), or give a container "
	       "--privileged";
}

/* Passes the output on until it ends. Its start is also kept in COMPLAINT. */
static bool relay_output(int fd, const kf_sandbox_job *job, GString *complaint, GError **error)
{
	char chunk[65536];

	while (kf_wait_fd(fd, G_IO_IN, job->deadline, error)) {
		ssize_t count = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

		if (count <= 0)
			return count == 0 || kf_fail_errno(error, "cannot read from the jail");
		if (complaint->len < COMPLAINT_LIMIT)
			g_string_append_len(complaint, chunk, count);
		if (job->output)
			job->output(job->data, chunk, count);
	}
	return false;
}

static bool open_pipe(int *read_end, int *write_end, GError **error)
{
	int ends[2];

	if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
		return false;
	*read_end = ends[0];
	*write_end = ends[1];
	return true;
}

static bool run(G_GNUC_UNUSED const json_t *settings, G_GNUC_UNUSED GData **state,
		const kf_sandbox_job *job, int *status, const char **kind, GError **error)
{
	kf_autoclose int output = -1, output_end = -1, ready = -1, ready_end = -1;
	g_auto(GStrv) argv = command_line(job, error);

	if (!argv || !open_pipe(&output, &output_end, error) ||
	    !open_pipe(&ready, &ready_end, error))
		return false;

	const int fds[] = { -1, output_end, output_end, ready_end };
	kf_process_options options = { .argv = (const char *const *)argv,
				       .fds = fds,
				       .fd_count = G_N_ELEMENTS(fds) };
	g_autoptr(kf_process) process = kf_process_start(&options, error);
	g_autoptr(GString) complaint = g_string_new(NULL);
	char sign;

	kf_close(&output_end);
	kf_close(&ready_end);
	*kind = "jail";
	if (!process || !relay_output(output, job, complaint, error) ||
	    !kf_process_wait(process, job->deadline, status, error))
		return false;
	if (read(ready, &sign, 1) != 1) {
		g_autofree char *why = kf_text_excerpt(g_strchomp(complaint->str), COMPLAINT_LIMIT);

		return kf_fail(error, KF_ERROR_FAILED, "the jail cannot be set up: %s. %s", why,
			       remedy(why));
	}
	*status = WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
	return true;
}

bool kf_jail_check(GError **error)
{
	g_autoptr(kf_layer) draft = kf_layer_draft(NULL, NULL, NULL, error);
	g_autoptr(kf_system) system = draft ? kf_system_new(NULL, error) : NULL;

	if (!system)
		return false;

	g_autofree char *lower = kf_layer_path(draft, "src");
	g_autofree char *upper = kf_layer_path(draft, "out");
	g_autofree char *scratch = kf_layer_path(draft, "scratch");
	kf_sandbox_mount out = { "/out", (const char *const[]){ lower, NULL }, upper, true };
	kf_sandbox_job job = {
		.argv = (const char *const[]){ "touch", "file", NULL },
		.env = (const char *const[]){ "PATH=/usr/bin:/bin", NULL },
		.folder = "/out",
		.mounts = &out,
		.mount_count = 1,
		.shared = (const char *const *)system->shared,
		.scratch = scratch,
		.deadline = kf_deadline_in(CHECK_SECONDS),
	};
	const char *kind;
	int status;

	return run(NULL, NULL, &job, &status, &kind, error) &&
	       (status == 0 || kf_fail(error, KF_ERROR_FAILED, "the jail cannot write a file. %s",
				       remedy("overlay")));
}

const kf_sandbox_backend kf_jail_backend = { .name = "jail", .run = run };
