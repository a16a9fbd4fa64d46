#include "fuzz.h"
#include "lib/c/functions.h"

static void check_and_free(GPtrArray *functions, const kf_tokens *tokens)
{
	for (unsigned i = 0; i < functions->len; i++) {
		const kf_function *function = functions->pdata[i];

		g_assert_true(tokens->at <= function->first && function->first <= function->last &&
			      function->last < tokens->at + tokens->count);
		g_assert_true(g_str_is_ascii(function->name));
	}
	g_ptr_array_unref(functions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(kf_tokens) tokens = kf_tokens_new((const char *)data, size);

	g_assert_true(kf_tokens_same_code(tokens, tokens) != tokens->doubtful);
	check_and_free(kf_c_functions(tokens), tokens);
	check_and_free(kf_assembly_functions(tokens), tokens);
	return 0;
}
