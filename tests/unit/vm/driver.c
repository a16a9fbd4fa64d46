/*
 * vm-driver SETTINGS [REQUESTS] runs all the requests at once and prints their replies; or, given
 * none, what works. Like any failure in a flow, the first error cancels the rest.
 */
#include <stdio.h>

#include "sandbox/vm/vm.h"

struct batch {
	json_t *settings, *requests; /* each request gives way to its reply */
	GData *state;
};

static char *resolve(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *layer, const char *path,
		     G_GNUC_UNUSED GError **error)
{
	return g_strdup(path);
}

static bool run(size_t index, void *data, GError **error)
{
	struct batch *batch = data;
	json_t *reply =
		kf_vm_run(batch->settings, &batch->state, json_array_get(batch->requests, index),
			  &(kf_vm_client){ .resolve = resolve }, error);

	if (reply)
		json_object_set_new(reply, "EndedAt", json_real(g_get_monotonic_time() / 1e6));
	return json_array_set_new(batch->requests, index, reply) == 0;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) settings = kf_json_parse(argv[1], -1, NULL);
	g_autoptr(json_t) result =
		argc > 2 ? kf_json_parse(argv[2], -1, NULL) : kf_vm_diagnose(settings, &error);
	struct batch batch = { settings, result, NULL };

	if (argc > 2)
		kf_task_map(json_array_size(result), json_array_size(result), run, &batch, &error);
	g_datalist_clear(&batch.state);
	if (error)
		fputs(error->message, stderr);
	else
		json_dumpf(result, stdout, 0);
	return error != NULL;
}
