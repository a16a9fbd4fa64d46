#include "fuzz.h"
#include "model/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *rest = g_strndup((const char *)data, size);
	g_autofree char *spec = g_strconcat("anthropic:", rest, NULL);
	g_autoptr(GError) error = NULL;

	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);

	g_autoptr(kf_model) model = kf_model_new(spec, NULL, &error);

	g_assert(!model != !error);
	return 0;
}
