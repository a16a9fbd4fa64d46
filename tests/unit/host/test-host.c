/* Calls that run side by side, in real workers of tests/plugins/misfit.c. */
#include "base/files.h"
#include "engine/service.h"

static kf_registry *registry;

typedef struct {
	kf_config *config;
	kf_host *host;
} fixture;

/* One call, in a task of its own. */
typedef struct {
	kf_host *host;
	const char *act, *text;
	kf_task *task;
	bool started;
	json_int_t pid;
	GError *error;
	GBytes *attached;
} job;

static struct {
	unsigned waiting;
	bool open;
	kf_waiters waiters;
} gate;

/* A service that takes as long as the test likes. */
static bool wait_at_gate(G_GNUC_UNUSED kf_host *host, G_GNUC_UNUSED kf_call *call,
			 const kf_message *request, kf_message *reply, GError **error)
{
	if (g_strcmp0(kf_json_string(request->json, "Text"), "full") == 0)
		return kf_fail(error, KF_ERROR_PAUSED, "the disk is full");
	for (gate.waiting++; !gate.open;)
		if (!kf_waiters_wait(&gate.waiters, KF_NEVER, error))
			return false;
	reply->json = json_object();
	return true;
}

static const kf_service gate_service = { "vm", KFLOW_NEEDS_SANDBOX, wait_at_gate };
KF_SERVICE(gate_service);

static void note_progress(void *data, G_GNUC_UNUSED const char *line)
{
	((job *)data)->started = true;
}

static bool note_attachment(void *data, G_GNUC_UNUSED const char *name, GBytes *content,
			    G_GNUC_UNUSED GError **error)
{
	((job *)data)->attached = g_bytes_ref(content);
	return true;
}

static void run_job(void *data)
{
	job *work = data;
	g_autoptr(json_t) args = json_pack("{s:s*, s:s*}", "Act", work->act, "Text", work->text);
	kf_call call = {
		.tool = kf_registry_find(registry, "misfit", NULL),
		.args = args,
		.observer = { .progress = note_progress, .attach = note_attachment, .data = work },
	};
	g_autoptr(json_t) results = kf_host_call(work->host, &call, &work->error);

	work->pid = kf_json_int(results, "Pid");
}

static void start(fixture *f, job *work, const char *act, const char *text)
{
	*work = (job){ .host = f->host, .act = act, .text = text };
	work->task = kf_task_start(run_job, work);
}

static void finish(job *work)
{
	kf_task_join(work->task);
	g_assert_no_error(work->error);
}

static void finish_with(job *work, kf_error_code code)
{
	kf_task_join(work->task);
	g_assert_error(work->error, KF_ERROR, (int)code);
	g_clear_error(&work->error);
}

static void set_up(fixture *f, const void *timeout)
{
	f->config = kf_config_load(NULL);
	g_assert_true(kf_config_set(f->config, "plugins", "workers", json_integer(2), NULL));
	g_assert_true(kf_config_set(f->config, "plugins", "timeout",
				    json_integer(GPOINTER_TO_INT(timeout)), NULL));
	f->host = kf_host_new(f->config, NULL);
	gate.waiting = 0;
	gate.open = false;
}

static void tear_down(fixture *f, G_GNUC_UNUSED const void *data)
{
	kf_host_free(f->host);
	kf_config_free(f->config);
}

static void test_many_calls_share_few_workers(fixture *f, G_GNUC_UNUSED const void *data)
{
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
	job jobs[50];

	for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++)
		start(f, &jobs[i], "progress", "working");
	for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
		finish(&jobs[i]);
		g_hash_table_add(pids, GINT_TO_POINTER(jobs[i].pid));
	}
	g_assert_cmpuint(g_hash_table_size(pids), ==, 2);
}

static void test_waiting_in_a_service_is_free(fixture *f, G_GNUC_UNUSED const void *data)
{
	job slow[5], quick;

	for (size_t i = 0; i < G_N_ELEMENTS(slow); i++)
		start(f, &slow[i], "vm", NULL);
	while (gate.waiting < G_N_ELEMENTS(slow)) {
		g_assert_no_error(slow[0].error);
		kf_sleep(0.005, NULL);
	}
	start(f, &quick, "nothing", NULL);
	finish(&quick);

	/* Longer than the timeout. */
	kf_sleep(2.1, NULL);
	kf_task_cancel(slow[0].task);
	finish_with(&slow[0], KF_ERROR_CANCELLED);
	gate.open = true;
	kf_waiters_wake(&gate.waiters);
	for (size_t i = 1; i < G_N_ELEMENTS(slow); i++)
		finish(&slow[i]);
}

static void test_cancelling_frees_a_turn(fixture *f, G_GNUC_UNUSED const void *data)
{
	job first, second, dropped, last;

	start(f, &first, "hang", NULL);
	start(f, &second, "hang", NULL);
	start(f, &dropped, "hang", NULL);
	start(f, &last, "progress", "working");
	while (!first.started || !second.started) {
		g_assert_no_error(first.error);
		kf_sleep(0.005, NULL);
	}
	g_assert_false(dropped.started || last.started);

	kf_task_cancel(dropped.task);
	kf_task_cancel(first.task);
	finish_with(&dropped, KF_ERROR_CANCELLED);
	finish_with(&first, KF_ERROR_CANCELLED);
	finish(&last);
	g_assert_false(kf_task_has_ended(second.task));
	kf_task_cancel(second.task);
	finish_with(&second, KF_ERROR_CANCELLED);
}

static void test_each_call_has_its_own_outcome(fixture *f, G_GNUC_UNUSED const void *data)
{
	job crash, mistake, bad_arguments, undeclared, full, attach;

	start(f, &crash, "crash", NULL);
	start(f, &mistake, "mistake", NULL);
	start(f, &bad_arguments, NULL, NULL);
	start(f, &undeclared, "undeclared", NULL);
	start(f, &full, "vm", "full");
	start(f, &attach, "attach", "log");
	finish_with(&crash, KF_ERROR_CRASHED);
	finish_with(&mistake, KF_ERROR_MISTAKE);
	finish_with(&bad_arguments, KF_ERROR_MISTAKE);
	finish_with(&undeclared, KF_ERROR_FAILED);
	finish_with(&full, KF_ERROR_PAUSED);
	finish(&attach);

	g_autoptr(GBytes) content = attach.attached;
	g_assert_cmpmem(g_bytes_get_data(content, NULL), g_bytes_get_size(content), "a\0b", 3);
}

static void test_shaping(fixture *f, G_GNUC_UNUSED const void *data)
{
	g_autoptr(json_t) step = json_pack("{s:{s:s, s:{s:{s:s}}}}", "results", "type", "object",
					   "properties", "Count", "type", "integer");
	g_autoptr(json_t) good = json_pack("{s:i}", "Count", 1);
	g_autoptr(json_t) bad = json_pack("{s:s}", "Count", "one");
	g_autoptr(GError) error = NULL;
	kf_call call = { .tool = kf_registry_find(registry, "set-results", NULL), .step = step };
	g_autoptr(json_t) shape = kf_host_shape(f->host, &call, NULL);

	g_assert_true(
		json_equal(json_object_get(shape, "arguments"), json_object_get(step, "results")));
	call.shape = shape;
	call.args = bad;
	g_assert_null(kf_host_call(f->host, &call, &error));
	g_assert_error(error, KF_ERROR, KF_ERROR_MISTAKE);
	g_assert_false(call.ends_turn);

	call.args = good;
	g_autoptr(json_t) results = kf_host_call(f->host, &call, NULL);
	g_assert_true(json_equal(results, good) && call.ends_turn);
}

static void test_granting_paths(fixture *f, G_GNUC_UNUSED const void *data)
{
	g_autofree char *given = kf_home_folder(KF_HOME_DATA, "given", NULL);
	g_autofree char *inside = kf_home_folder(KF_HOME_DATA, "given/inside", NULL);
	g_autofree char *beside = kf_home_folder(KF_HOME_DATA, "given-not", NULL);
	g_autofree char *around = g_build_filename(given, "..", "given-not", NULL);
	g_autofree char *absolute = g_canonicalize_filename("relative", NULL);
	g_autoptr(json_t) schema = json_pack("{s:{s:{s:{s:s}}, s:{}}}", "properties", "Paths",
					     "items", "format", "path", "Text");
	g_autoptr(json_t) values = json_pack("{s:[ssss], s:s}", "Paths", given, "relative", "",
					     "https://example.org/a", "Text", beside);
	g_autoptr(json_t) wanted =
		json_pack("[ssss]", given, absolute, "", "https://example.org/a");

	kf_host_grant_paths(f->host, schema, values);
	g_assert_true(json_equal(json_object_get(values, "Paths"), wanted));
	g_assert_true(kf_host_is_granted(f->host, given) && kf_host_is_granted(f->host, inside));
	g_assert_false(kf_host_is_granted(f->host, beside) || kf_host_is_granted(f->host, around));
}

int main(int argc, char **argv)
{
	g_autofree char *plugin = kf_prefix_path("lib/tests/misfit.so");
	g_autofree char *home = kf_prefix_path("test-homes/host");

	g_setenv("KFLOW_PLUGIN_PATH", plugin, TRUE);
	g_setenv("KFLOW_HOME", home, TRUE);
	g_test_init(&argc, &argv, NULL);
	registry = kf_registry_load(NULL);

	g_test_add("/host/pool", fixture, NULL, set_up, test_many_calls_share_few_workers,
		   tear_down);
	g_test_add("/host/services", fixture, GINT_TO_POINTER(2), set_up,
		   test_waiting_in_a_service_is_free, tear_down);
	g_test_add("/host/cancel", fixture, NULL, set_up, test_cancelling_frees_a_turn, tear_down);
	g_test_add("/host/codes", fixture, NULL, set_up, test_each_call_has_its_own_outcome,
		   tear_down);
	g_test_add("/host/shape", fixture, NULL, set_up, test_shaping, tear_down);
	g_test_add("/host/grants", fixture, NULL, set_up, test_granting_paths, tear_down);

	int status = g_test_run();
	kf_registry_free(registry);
	return status;
}
