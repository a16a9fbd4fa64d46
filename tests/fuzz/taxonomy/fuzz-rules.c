#include "fuzz.h"
#include "lib/taxonomy/rules.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const fields[] = { "a", "b", NULL };
	static const char *const texts[] = { "one\ntwo", "" };
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_rules) rules = kf_rules_parse(text ?: "", fields, &error);

	g_assert(!rules != !error);
	if (rules)
		g_assert(!kf_rules_match(rules, texts) == !kf_rules_match_first(rules, texts));
	return 0;
}
