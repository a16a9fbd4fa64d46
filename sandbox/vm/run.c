/* One attempt: a command under a kernel that is being tested. */
#include "sandbox/vm/hardware.h"
#include "sandbox/vm/kvm.h"
#include "sandbox/vm/snapshot.h"

struct attempt {
	const json_t *settings;
	const kf_vm_client *client;
	const kf_vm_request *request;
	kf_vm_helper *helper;
	kf_vm_snapshot *snapshot;
};

static void tell(const kf_vm_client *client, const char *line)
{
	if (client->progress)
		client->progress(client->data, line);
}

static bool ask_about_snapshot(const struct attempt *attempt, const char *verb, const json_t *boot,
			       GError **error)
{
	g_autoptr(json_t) fields =
		json_pack("{s:s, s:O, s:O}", "Home", attempt->snapshot->home, "Machine",
			  json_object_get(boot, "Machine"), "Port", json_object_get(boot, "Port"));
	g_autoptr(json_t) reply = kf_vm_helper_ask(attempt->helper, verb, fields, NULL, error);

	return reply;
}

/* Returns the reply to "boot", from now or before. If that says "Booted", the VM is running. */
static json_t *start(const struct attempt *attempt, GError **error)
{
	kf_vm_snapshot *snapshot = attempt->snapshot;

	if (!snapshot->boot) {
		tell(attempt->client, "booting");

		g_autoptr(json_t) boot =
			kf_vm_boot(attempt->settings, attempt->helper, attempt->request->machine,
				   snapshot->home, NULL, error);
		if (!kf_json_bool(boot, "Booted") || !attempt->request->save)
			return g_steal_pointer(&boot);
		if (!ask_about_snapshot(attempt, "save", boot, error))
			return NULL;
		kf_vm_snapshot_complete(snapshot, boot);
	}
	if (!ask_about_snapshot(attempt, "restore", snapshot->boot, error))
		return NULL;
	return json_incref(snapshot->boot);
}

static json_t *run_job(const struct attempt *attempt, GError **error)
{
	json_t *job = attempt->request->job;
	const json_t *program = json_array_get(json_object_get(job, "Command"), 0);
	g_autofree char *line =
		g_strdup_printf("running %s for up to %g s", json_string_value(program),
				kf_json_number(job, "Time"));

	tell(attempt->client, line);
	json_object_set(job, "Stored", attempt->snapshot->stored);
	return kf_vm_helper_ask(attempt->helper, "run", job, NULL, error);
}

static json_t *describe_failed_boot(const json_t *boot)
{
	return json_pack("{s:s, s:O, s:i, s:f, s:s, s:O, s:s}", "Status", "boot-failed", "Reason",
			 json_object_get(boot, "Reason"), "Runs", 0, "Seconds", 0.0, "Output", "",
			 "Console", json_object_get(boot, "Console"), "Matched", "");
}

static json_t *make_attempt(const struct attempt *attempt, GError **error)
{
	gint64 began = g_get_monotonic_time();
	bool was_saved = attempt->snapshot->boot;
	g_autoptr(json_t) boot = start(attempt, error);
	double seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;

	if (!boot)
		return NULL;
	kf_vm_helper_correct_memory(attempt->helper,
				    kf_json_int(json_object_get(boot, "Machine"), "Memory"));

	json_t *reply =
		kf_json_bool(boot, "Booted") ? run_job(attempt, error) : describe_failed_boot(boot);
	if (reply)
		json_object_update_new(reply, json_pack("{s:O, s:b, s:f, s:s}", "BootConsole",
							json_object_get(boot, "Console"),
							"Restored", was_saved, "StartSeconds",
							seconds, "Sandbox", kf_vm_kind(boot)));
	return reply;
}

json_t *kf_vm_run(const json_t *settings, GData **state, const json_t *fields,
		  const kf_vm_client *client, GError **error)
{
	g_auto(kf_vm_request) request = { 0 };

	if (!kf_vm_request_read(&request, fields, client, error))
		return NULL;

	kf_vm_pool *pool = kf_vm_pool_of(settings, state, error);
	if (!pool)
		return NULL;

	guint64 memory = kf_json_int(request.machine, "Memory") ?: KF_VM_USUAL_MEMORY_MIB;
	if (kf_vm_pool_is_full(pool, memory))
		tell(client, "waiting for a free VM");

	g_autoptr(kf_vm_helper) helper = kf_vm_helper_take(pool, memory, error);
	if (!helper)
		return NULL;

	g_autoptr(kf_vm_snapshot) snapshot =
		kf_vm_snapshot_take(state, pool, helper, &request, error);
	if (!snapshot)
		return NULL;
	return make_attempt(&(struct attempt){ settings, client, &request, helper, snapshot },
			    error);
}
