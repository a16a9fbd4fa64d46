/* Any bytes give either a checked bundle, or a refusal that blames the input. */
#include "exchange/import.h"
#include "fuzz.h"
#include "json-mutator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) text = g_string_new_len((const char *)data, size);
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) bundle = kf_import_read(text->str, text->len, &error);

	g_assert_true(bundle ? !error : kf_error_code_of(error) == KF_ERROR_INPUT);
	return 0;
}
