/* What a plugin asks for, and the header of the disk image that it may name. */
#include "fuzz.h"
#include "json-mutator.h"
#include "sandbox/vm/machine/disk.h"
#include "sandbox/vm/request.h"

static char *resolve(G_GNUC_UNUSED void *data, const char *layer, G_GNUC_UNUSED const char *path,
		     GError **error)
{
	if (!layer)
		return g_strdup("/dev/null");
	kf_fail(error, KF_ERROR_MISTAKE, "there is no such layer");
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(json_t) fields = kf_json_parse((const char *)data, size, NULL);
	g_auto(kf_vm_request) request = { 0 };
	g_autoptr(GError) error = NULL;
	kf_disk disk;

	if (size >= KF_DISK_HEADER_SIZE)
		kf_disk_identify(data, size, &disk, NULL);
	if (fields &&
	    !kf_vm_request_read(&request, fields, &(kf_vm_client){ .resolve = resolve }, &error))
		g_assert(error);
	return 0;
}
