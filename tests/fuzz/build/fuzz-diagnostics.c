#include "fuzz.h"
#include "lib/build/diagnostics.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *log = g_strndup((const char *)data, size);
	g_auto(kf_diagnostics) found = kf_diagnostics_read(log, true);

	g_assert_true(g_utf8_validate(found.errors, -1, NULL));
	g_assert_true(g_utf8_validate(found.warnings, -1, NULL));
	return 0;
}
