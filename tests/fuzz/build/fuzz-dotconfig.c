#include "fuzz.h"
#include "lib/build/dotconfig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autofree char *fault = NULL;
	g_autoptr(kf_dotconfig) config = kf_dotconfig_parse(text, &fault);

	if (!config)
		return 0;

	g_autofree char *once = kf_dotconfig_format(config);
	g_autoptr(kf_dotconfig) again = kf_dotconfig_parse(once, &fault);
	g_autofree char *twice = kf_dotconfig_format(again);
	g_assert_cmpstr(once, ==, twice);
	return 0;
}
