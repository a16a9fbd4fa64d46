#include "fuzz.h"
#include "json-mutator.h"
#include "sandbox/layer/manifest.h"
#include "sandbox/run/request.h"

/* The two things that the service parses: a plugin's request, and an export's manifest. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) bytes = g_bytes_new(data, size);
	g_autoptr(kf_manifest) manifest = kf_manifest_parse(bytes);
	g_autoptr(json_t) request = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);

	g_free(kf_manifest_state(manifest, NULL, "a"));
	if (json_is_object(request))
		json_decref(kf_request_check(request, NULL));
	return 0;
}
