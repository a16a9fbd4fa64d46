#include "fuzz.h"
#include "lib/crash/crash.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(kf_crash_facts) facts = NULL;
	g_autoptr(kf_crash) crash = kf_crash_read((const char *)data, size, &facts);

	g_assert(facts);
	g_assert(!crash || (g_str_is_ascii(crash->title) && *crash->report));
	return 0;
}
