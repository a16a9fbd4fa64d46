/* kflow_vm_run(), and VMs as a sandbox for builds. docs/vms.md has the fields. */
#include "sandbox/vm/vm.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "engine/host-grants.h"
#include "engine/service.h"
#include "engine/services/by-hand.h"
#include "sandbox/layer/layer.h"

#define PROGRESS_WIDTH 200
/* A long series of attempts leaves the plugin room for attachments of its own. */
#define ATTACHED_LIMIT (64 << 20)

struct caller {
	const kf_host *host;
	kf_call *call;
	GHashTable *layers; /* by id; held so that they stay in the cache */
};

static char *resolve_in_layer(const struct caller *caller, const char *id, const char *path,
			      GError **error)
{
	kf_layer *layer = g_hash_table_lookup(caller->layers, id);

	if (!layer && (layer = kf_layer_open(id, error)))
		g_hash_table_insert(caller->layers, g_strdup(id), layer);
	return layer ? kf_layer_resolve(layer, path, error) : NULL;
}

static char *resolve(void *data, const char *layer, const char *path, GError **error)
{
	const struct caller *caller = data;

	if (layer)
		return resolve_in_layer(caller, layer, path, error);

	g_autofree char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
	if (real &&
	    (kf_host_is_granted(caller->host, real) ||
	     kf_grants_cache_holds(caller->call->tool->plugin, real)) &&
	    g_file_test(real, G_FILE_TEST_IS_REGULAR))
		return g_steal_pointer(&real);
	kf_fail(error, KF_ERROR_MISTAKE, "%.300s is not a file that the user gave as an input",
		path);
	return NULL;
}

static void report_progress(void *data, const char *text)
{
	const kf_call_observer *observer = &((struct caller *)data)->call->observer;
	g_autofree char *line = kf_text_excerpt(text, PROGRESS_WIDTH);

	if (observer->progress)
		observer->progress(observer->data, line);
}

static char *next_console_name(kf_host *host)
{
	unsigned number =
		GPOINTER_TO_UINT(g_datalist_get_data(kf_host_state(host), "vm-consoles")) + 1;

	g_datalist_set_data(kf_host_state(host), "vm-consoles", GUINT_TO_POINTER(number));
	return g_strdup_printf("console-%u.log", number);
}

static bool attach_console(kf_host *host, kf_call *call, const json_t *reply, GError **error)
{
	bool booted_now = !kf_json_bool(reply, "Restored");
	bool ran = !g_str_equal(kf_json_string(reply, "Status"), "boot-failed");
	g_autofree char *text = g_strconcat(booted_now ? kf_json_string(reply, "BootConsole") : "",
					    ran ? kf_json_string(reply, "Console") : "", NULL);

	if (!*text || call->used.attached > ATTACHED_LIMIT)
		return true;

	g_autofree char *name = next_console_name(host);
	g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
	call->used.attached += strlen(text);
	return call->observer.attach(call->observer.data, name, content, error);
}

static bool serve(kf_host *host, kf_call *call, const kf_message *request, kf_message *reply,
		  GError **error)
{
	g_autoptr(GHashTable) layers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							     (GDestroyNotify)kf_layer_free);
	kf_vm_client client = { resolve, report_progress, &(struct caller){ host, call, layers } };

	reply->json = kf_vm_run(kf_config_section(kf_host_config(host), "sandbox"),
				&kf_host_commons(host)->state, request->json, &client, error);
	if (!reply->json)
		return false;
	if (call->observer.sandbox)
		call->observer.sandbox(call->observer.data, kf_json_string(reply->json, "Sandbox"));
	if (!call->observer.attach)
		return true;
	return attach_console(host, call, reply->json, error) &&
	       kf_attach_script(call, "qemu", kf_script_for_vm(request->json, &client), error);
}

static const kf_service service = { .name = "vm", .need = KFLOW_NEEDS_SANDBOX, .serve = serve };
KF_SERVICE(service);

static const kf_sandbox_backend backend = { "vm", kf_vm_suits_builds, kf_vm_build };
KF_SANDBOX_BACKEND(backend);
