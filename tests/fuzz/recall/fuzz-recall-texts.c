/* The input is a report, a patch, a reviewer's words and an advisor's, all at once. */
#include "../../unit/recall/checks.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *bytes = g_strndup((const char *)data, size);
	g_autofree char *text = g_utf8_make_valid(bytes ?: "", -1);

	check_text(text, size * 37 % 900);
	return 0;
}
