#include "mcp/program.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/wait.h>

#include "base/channel.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"

#define MOMENT_SECONDS 1
#define PRINTED_KEPT 8192
#define PRINTED_SHOWN 1000
#define SHORTEST_KEY 8
/* A server may be `kflow mcp`, whose flows may name that very server. */
#define NESTING_VARIABLE "KFLOW_MCP_NESTING"
#define NESTING_LIMIT 2

static const char *const harmless_variables[] = {
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER", NULL,
};

struct kf_mcp_program {
	kf_process *process;
	int fuse[2];
	int errors;
	guint errors_watch;
	GString *printed;
	GPtrArray *keys;
};

static gboolean expand_variable(const GMatchInfo *match, GString *value, void *error)
{
	g_autofree char *name = g_match_info_fetch(match, 1);
	const char *text = g_str_equal(name, "$") ? "$" : g_getenv(name);

	if (!text)
		return !kf_fail(error, KF_ERROR_INPUT,
				"its env names $%s, which is not set; a plain $ is written $$",
				name);
	g_string_append(value, text);
	return FALSE;
}

static char *expand(const char *text, GError **error)
{
	g_autoptr(GRegex) variable = g_regex_new("\\$(?|(\\$|\\w+)|\\{(\\w+)\\})", 0, 0, NULL);
	g_autoptr(GError) unset = NULL;
	g_autofree char *value =
		g_regex_replace_eval(variable, text, -1, 0, 0, expand_variable, &unset, NULL);

	if (!unset)
		return g_steal_pointer(&value);
	g_propagate_error(error, g_steal_pointer(&unset));
	return NULL;
}

static char **environment_for(kf_mcp_program *program, const json_t *given, GError **error)
{
	guint64 nesting = g_ascii_strtoull(g_getenv(NESTING_VARIABLE) ?: "0", NULL, 10);
	g_auto(GStrv) env = g_new0(char *, 2);

	if (nesting >= NESTING_LIMIT) {
		kf_fail(error, KF_ERROR_INPUT, "servers start each other more than %d deep",
			NESTING_LIMIT);
		return NULL;
	}
	env[0] = g_strdup_printf(NESTING_VARIABLE "=%d", (int)nesting + 1);
	for (const char *const *name = harmless_variables; *name; name++)
		if (g_getenv(*name))
			env = g_environ_setenv(env, *name, g_getenv(*name), TRUE);

	kf_json_each_member(text, given) {
		const char *name = kf_json_key(text);
		g_autofree char *value = expand(json_string_value(text), error);

		if (!value)
			return NULL;
		if (strchr(name, '=')) {
			kf_fail(error, KF_ERROR_INPUT, "write its env as NAME: VALUE, with no '='");
			return NULL;
		}
		env = g_environ_setenv(env, name, value, TRUE);
		if (strlen(value) >= SHORTEST_KEY &&
		    g_regex_match_simple("(KEY|TOKEN|SECRET|PASSWORD)$", name, G_REGEX_CASELESS, 0))
			g_ptr_array_add(program->keys, g_steal_pointer(&value));
	}
	return g_steal_pointer(&env);
}

static char **command_of(const json_t *settings)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	kf_json_each(word, json_object_get(settings, "command")) {
		const char *text = json_string_value(word);
		g_autofree char *at_home =
			g_str_has_prefix(text, "~/")
				? g_build_filename(g_get_home_dir(), text + 2, NULL)
				: NULL;

		g_strv_builder_add(words, at_home ?: text);
	}
	return g_strv_builder_end(words);
}

static void remember(kf_mcp_program *program, const char *text, size_t size)
{
	GString *printed = g_string_append_len(program->printed, text, size);

	if (printed->len > PRINTED_KEPT)
		g_string_erase(printed, 0, printed->len - PRINTED_KEPT);
}

/* Returns whether more may come. */
static bool read_errors(kf_mcp_program *program)
{
	char chunk[65536];
	ssize_t count = read(program->errors, chunk, sizeof(chunk));

	if (count > 0)
		remember(program, chunk, count);
	return count > 0 || (count < 0 && errno == EAGAIN);
}

static gboolean on_errors(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition events, void *data)
{
	kf_mcp_program *program = data;

	if (read_errors(program))
		return G_SOURCE_CONTINUE;
	program->errors_watch = 0;
	return G_SOURCE_REMOVE;
}

/*
 * A parent-death signal reaches only the launcher, and the server is often that one's child, as
 * under npx. So kflow holds both ends of a pipe. However it dies, one end closes first, and the
 * kernel reports that to the other's owner: the whole process group, with SIGKILL.
 */
static bool arm_fuse(kf_mcp_program *program, GError **error)
{
	bool armed = pipe2(program->fuse, O_CLOEXEC) == 0;

	for (int *end = program->fuse; armed && end < program->fuse + 2; end++)
		armed = fcntl(*end, F_SETOWN, -kf_process_pid(program->process)) == 0 &&
			fcntl(*end, F_SETSIG, SIGKILL) == 0 && fcntl(*end, F_SETFL, O_ASYNC) == 0;
	return armed || kf_fail_errno(error, "cannot tie it to kflow");
}

static bool spawn(kf_mcp_program *program, const json_t *settings, int *from, int *to,
		  GError **error)
{
	g_auto(GStrv) argv = command_of(settings);
	/* Never the current folder: it may be the tree under study, and interpreters import from
	 * it. */
	g_autofree char *folder = kf_home_path(KF_HOME_CONFIG, NULL);
	kf_autoclose int its_input = -1, its_output = -1, its_errors = -1;

	if (!*argv)
		return kf_fail(error, KF_ERROR_INPUT, "config.yaml gives it no command");

	g_auto(GStrv) env = environment_for(program, json_object_get(settings, "env"), error);
	if (!env || !kf_channel_open(to, &its_input, error) ||
	    !kf_channel_open(from, &its_output, error) ||
	    !kf_channel_open(&program->errors, &its_errors, error))
		return false;

	kf_process_options options = {
		.argv = (const char *const *)argv,
		.env = (const char *const *)env,
		.folder = folder,
		.fds = (const int[]){ its_input, its_output, its_errors },
		.fd_count = 3,
	};
	program->process = kf_process_start(&options, error);
	return program->process && arm_fuse(program, error);
}

kf_mcp_program *kf_mcp_program_start(const json_t *settings, int *from, int *to, GError **error)
{
	kf_mcp_program *program = g_new(kf_mcp_program, 1);

	*program = (kf_mcp_program){
		.fuse = { -1, -1 },
		.errors = -1,
		.printed = g_string_new(NULL),
		.keys = g_ptr_array_new_with_free_func(g_free),
	};
	*from = *to = -1;
	if (!spawn(program, settings, from, to, error)) {
		kf_close(from);
		kf_close(to);
		kf_mcp_program_free(program);
		return NULL;
	}
	program->errors_watch =
		g_unix_fd_add(program->errors, G_IO_IN | G_IO_HUP | G_IO_ERR, on_errors, program);
	return program;
}

void kf_mcp_program_free(kf_mcp_program *program)
{
	kf_process_free(program->process);
	g_clear_handle_id(&program->errors_watch, g_source_remove);
	kf_close(&program->errors);
	kf_close(&program->fuse[0]);
	kf_close(&program->fuse[1]);
	g_string_free(program->printed, TRUE);
	g_ptr_array_unref(program->keys);
	g_free(program);
}

/* It blocks, since a task that is cancelled cannot wait. */
static bool ends_in_a_moment(GPid pid)
{
	for (gint64 end = kf_deadline_in(MOMENT_SECONDS); g_get_monotonic_time() < end;) {
		siginfo_t state = { 0 };

		if (waitid(P_PID, pid, &state, WEXITED | WNOHANG | WNOWAIT) < 0 || state.si_pid)
			return true;
		g_usleep(1000);
	}
	return false;
}

void kf_mcp_program_dismiss(kf_mcp_program *program)
{
	GPid pid = kf_process_pid(program->process);

	if (!ends_in_a_moment(pid) && kill(-pid, SIGTERM) == 0)
		ends_in_a_moment(pid);
}

void kf_mcp_program_hide_keys(const kf_mcp_program *program, GString *text)
{
	kf_each(const char, key, program->keys)
		g_string_replace(text, key, "[key]", 0);
}

void kf_mcp_program_note(kf_mcp_program *program, const GString *line)
{
	remember(program, line->str, MIN(line->len, PRINTED_SHOWN / 2));
	remember(program, "\n", 1);
}

char *kf_mcp_program_fate(kf_mcp_program *program)
{
	int status;

	return kf_process_wait(program->process, kf_deadline_in(MOMENT_SECONDS), &status, NULL)
		       ? kf_process_describe_status(status)
		       : NULL;
}

char *kf_mcp_program_last_words(kf_mcp_program *program)
{
	read_errors(program);

	g_autofree char *valid = g_utf8_make_valid(program->printed->str, program->printed->len);
	g_autoptr(GString) words = g_string_new(valid);

	kf_mcp_program_hide_keys(program, words);
	return g_strstrip(
		kf_text_printable(words->str + words->len - MIN(words->len, PRINTED_SHOWN)));
}
