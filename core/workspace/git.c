#include "workspace/git.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"

#define LARGEST_OUTPUT ((size_t)256 << 20)
#define LONGEST_COMPLAINT 400

/* Unlike `git -c`, the environment can carry a key with '=' in it. */
static void override(kf_git *git, const char *key, const char *value)
{
	g_autofree char *key_name = g_strdup_printf("GIT_CONFIG_KEY_%d", git->settings);
	g_autofree char *value_name = g_strdup_printf("GIT_CONFIG_VALUE_%d", git->settings);
	g_autofree char *count = g_strdup_printf("%d", ++git->settings);

	git->env = g_environ_setenv(git->env, key_name, key, TRUE);
	git->env = g_environ_setenv(git->env, value_name, value, TRUE);
	git->env = g_environ_setenv(git->env, "GIT_CONFIG_COUNT", count, TRUE);
}

void kf_git_init(kf_git *git, const char *folder)
{
	/* The user's own config says which files to ignore, and which repositories to trust. */
	static const char *const inherited[] = {
		"HOME",
		"XDG_CONFIG_HOME",
		"SUDO_UID",
		"GIT_CONFIG_GLOBAL",
		"GIT_CONFIG_SYSTEM",
		"GIT_CONFIG_NOSYSTEM",
	};
	static const char *const fixed[] = {
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_ALLOW_PROTOCOL=",
		NULL,
	};

	*git = (kf_git){ .folder = g_strdup(folder), .env = g_strdupv((GStrv)fixed) };
	for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
		if (g_getenv(inherited[i]))
			git->env = g_environ_setenv(git->env, inherited[i], g_getenv(inherited[i]),
						    TRUE);
	override(git, "core.fsmonitor", "");
	override(git, "core.hooksPath", "/dev/null");
}

void kf_git_clear(kf_git *git)
{
	g_free(git->folder);
	g_strfreev(git->env);
}

bool kf_git_disable_filters(kf_git *git, GError **error)
{
	g_autoptr(GBytes) keys =
		kf_git_run(git, error, "config", "-z", "--name-only", "--list", NULL);
	size_t size;

	if (!keys)
		return false;

	/* An empty value is no command, and false for "required". */
	const char *key = g_bytes_get_data(keys, &size);
	for (const char *end = key + size; key < end; key += strlen(key) + 1)
		if (g_str_has_prefix(key, "filter."))
			override(git, key, "");
	return true;
}

static GBytes *read_back(int fd, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);

	return kf_file_read(path, LARGEST_OUTPUT, error);
}

static bool fail_with_complaint(const char *command, int status, int fd, GError **error)
{
	g_autoptr(GBytes) complaint = read_back(fd, error);

	if (!complaint)
		return false;

	g_autofree char *end = kf_process_describe_status(status);
	g_autofree char *text =
		kf_text_excerpt(g_bytes_get_data(complaint, NULL), LONGEST_COMPLAINT);
	return kf_fail(error, KF_ERROR_INPUT, "`git %s` %s: %s", command, end, g_strstrip(text));
}

static bool run(const kf_git *git, const char *const *argv, int output, GError **error)
{
	kf_autoclose int complaints = memfd_create("git errors", MFD_CLOEXEC);
	const int fds[] = { -1, output, complaints };
	kf_process_options options = {
		.argv = argv,
		.env = (const char *const *)git->env,
		.folder = git->folder,
		.fds = fds,
		.fd_count = G_N_ELEMENTS(fds),
	};
	int status;

	if (output < 0 || complaints < 0)
		return kf_fail_errno(error, "cannot run git");

	g_autoptr(kf_process) process = kf_process_start(&options, error);
	if (!process)
		return kf_fail_in(error, "git must be installed for this");
	if (!kf_process_wait(process, KF_NEVER, &status, error))
		return false;
	/* Git says "no" or "none" with 1, and fails with 128 and above. */
	return (WIFEXITED(status) && WEXITSTATUS(status) <= 1) ||
	       fail_with_complaint(argv[1], status, complaints, error);
}

GBytes *kf_git_run(const kf_git *git, GError **error, ...)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	kf_autoclose int output = memfd_create("git output", MFD_CLOEXEC);
	va_list args;

	g_ptr_array_add(argv, "git");
	va_start(args, error);
	while (argv->pdata[argv->len - 1])
		g_ptr_array_add(argv, va_arg(args, char *));
	va_end(args);
	if (!run(git, (const char *const *)argv->pdata, output, error))
		return NULL;
	return read_back(output, error);
}
