#include "fuzz.h"
#include "lib/kconfig/kconfig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_ptr_array_unref(kf_kconfig_symbols((const char *)data, size));
	return 0;
}
