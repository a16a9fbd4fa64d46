#include "fuzz.h"
#include "lib/c/comments.h"
#include "lib/c/uses.h"

static void check_and_free(GPtrArray *definitions, const kf_tokens *tokens)
{
	for (unsigned i = 0; i < definitions->len; i++) {
		const kf_definition *each = definitions->pdata[i];

		g_assert_true(tokens->at <= each->first && each->first <= each->word);
		g_assert_true(each->word <= each->last && each->last < tokens->at + tokens->count);
		g_assert_true(g_str_is_ascii(each->name));
		g_free(kf_c_comment_before(tokens, each->first));
		g_free(kf_c_comment_after(tokens, each->last));
	}
	g_array_unref(kf_c_uses(tokens, definitions, "x"));
	g_ptr_array_unref(definitions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(kf_tokens) tokens = kf_tokens_new((const char *)data, size);

	check_and_free(kf_c_definitions(tokens), tokens);
	check_and_free(kf_assembly_definitions(tokens), tokens);
	return 0;
}
