#include "fuzz.h"
#include "lib/taxonomy/sentences.h"
#include "lib/taxonomy/taxonomy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static kf_taxonomy *taxonomy;

	if (!taxonomy)
		taxonomy = kf_taxonomy_load(NULL, NULL);

	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(kf_fix) fix = kf_fix_parse(text);
	g_autoptr(kf_review) review = kf_taxonomy_review(taxonomy, text);

	g_assert(fix->added + fix->removed <= size);
	g_free(kf_changelog_entry(text ?: "", 2));
	kf_taxonomy_fix_patterns(taxonomy, fix, text);
	for (unsigned i = 0; i < review->points->len; i++)
		g_assert(g_utf8_validate(((kf_point *)review->points->pdata[i])->text, -1, NULL));
	return 0;
}
