/* The process that a plugin runs in. plugin/protocol.h says how kflow talks to it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>

#include "base/files.h"
#include "base/util.h"
#include "plugin/protocol.h"
#include "plugin/worker/call.h"
#include "plugin/worker/confine.h"
#include "plugin/worker/settings.h"
#include "plugin/worker/tools.h"
#include "plugin/worker/trees.h"

kf_worker_settings kf_settings;

#ifdef KF_SANITIZED
/* The leak checker needs ptrace(). Crashes should look as they do in any other build. */
KFLOW_API const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "detect_leaks=0:handle_segv=0:allocator_may_return_null=1:print_legend=0";
}
#endif

static bool read_option(const char *name, char *value)
{
	if (g_str_equal(name, KF_WORKER_READ)) {
		g_ptr_array_add(kf_settings.readable, value);
	} else if (g_str_equal(name, KF_WORKER_OBJECTS)) {
		g_ptr_array_add(kf_settings.readable, value);
		g_ptr_array_add(kf_settings.objects, value);
	} else if (g_str_equal(name, KF_WORKER_CACHE)) {
		kf_settings.cache = value;
	} else if (g_str_equal(name, KF_WORKER_DATA)) {
		kf_settings.data = value;
	} else if (g_str_equal(name, KF_WORKER_MEMORY)) {
		kf_settings.memory_mb = g_ascii_strtoull(value, NULL, 10);
	} else if (g_str_equal(name, KF_WORKER_WITHOUT)) {
		kf_settings.without_landlock = g_str_equal(value, "landlock");
		kf_settings.without_confinement = g_str_equal(value, "confinement");
	} else {
		return false;
	}
	return true;
}

static bool read_command_line(int argc, char **argv)
{
	if (argc < 2 || argc % 2 != 0)
		return false;
	kf_settings.plugin = argv[1];
	kf_settings.readable = g_ptr_array_new();
	kf_settings.objects = g_ptr_array_new();
	for (int i = 2; i < argc; i += 2)
		if (!read_option(argv[i], argv[i + 1]))
			return false;
	g_ptr_array_add(kf_settings.objects, NULL);
	return true;
}

/*
 * Makes a module readable, and returns a path to load it by. Root gives up the right to pass
 * through other users' folders, and under sudo kflow often lies in one, so root goes through a
 * descriptor.
 */
static const char *admit_module(const char *path)
{
	g_ptr_array_add(kf_settings.readable, (char *)path);
	if (geteuid() != 0 || kf_settings.without_confinement)
		return path;

	int fd = open(path, O_PATH | O_CLOEXEC);
	return fd < 0 ? path : g_strdup_printf("/proc/self/fd/%d", fd);
}

/* Until the worker ends, `kflow gc` leaves the folder alone. */
static void hold_cache(void)
{
	if (kf_settings.cache)
		flock(open(kf_settings.cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_SH);
}

static GArray *confine_and_load(GError **error)
{
	const char *scratch = kf_settings.cache ? kf_settings.cache : kf_settings.data;

	hold_cache();
	kf_settings.plugin = admit_module(kf_settings.plugin);
	if (kf_settings.objects->pdata[0])
		kf_settings.trees_module = admit_module(kf_helper_path(KF_TREES_MODULE));
	if (!kf_settings.without_confinement && !kf_confine(error)) {
		kf_fail_in(error, "cannot confine the plugin");
		return NULL;
	}
	/* SQLite and GLib make temporary files there. */
	if (scratch)
		g_setenv("TMPDIR", scratch, TRUE);
	return kf_tools_load(kf_settings.plugin, error);
}

static json_t *call_tool(const GArray *tools, const json_t *request, GError **error)
{
	const kflow_tool *tool = kf_tools_find(tools, kf_json_string(request, "tool"), error);
	bool shaping = g_str_equal(kf_json_string(request, "do"), "shape");
	g_auto(kflow_call) call;

	kf_call_init(&call, json_object_get(request, "step"));
	if (!tool)
		return NULL;
	kf_trees_expire();

	json_t *results = shaping ? tool->shape(&call, call.step)
				  : tool->run(&call, json_object_get(request, "args"));
	if (results)
		return json_pack("{s:o, s:b}", "results", results, "ends_turn", call.ends_turn);
	if (call.error)
		kf_fail(error, call.error_code, "%s", call.error);
	else
		kf_fail(error, KF_ERROR_FAILED,
			"%s returned NULL without kflow_fail() or kflow_mistake(). Text that may not "
			"be UTF-8 must go through kflow_text()",
			tool->name);
	return NULL;
}

static json_t *answer(const GArray *tools, const json_t *request, GError **error)
{
	if (!g_str_equal(kf_json_string(request, "do"), "describe"))
		return call_tool(tools, request, error);

	json_t *description = kf_tools_describe(tools, error);
	return description ? json_pack("{s:o}", "results", description) : NULL;
}

static void send_error(const GError *error)
{
	g_autoptr(json_t) message = kf_message_from_error(error);

	kf_channel_send(KF_WORKER_CHANNEL, message, NULL, KF_NEVER, NULL);
}

static void serve(const GArray *tools, const json_t *request)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) reply = answer(tools, request, &error);

	fflush(stdout);
	if (reply && !kf_channel_send(KF_WORKER_CHANNEL, reply, NULL, KF_NEVER, &error)) {
		kf_fail_as(&error, KF_ERROR_FAILED);
		kf_fail_in(&error, "cannot return the results");
	}
	if (error)
		send_error(error);
}

int main(int argc, char **argv)
{
	if (!read_command_line(argc, argv)) {
		fputs("This program runs plugins for kflow. Use 'kflow tool' instead.\n", stderr);
		return EXIT_FAILURE;
	}
	/* So that a crash does not swallow what was printed just before. */
	setvbuf(stdout, NULL, _IOLBF, 0);

	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) tools = confine_and_load(&error);
	g_auto(kf_message) request = {};

	while (kf_channel_receive(KF_WORKER_CHANNEL, &request, KF_NEVER, NULL)) {
		if (tools)
			serve(tools, request.json);
		else
			send_error(error);
	}
	return EXIT_SUCCESS;
}
