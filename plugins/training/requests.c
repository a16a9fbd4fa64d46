/* Requests about process are often made off the list, or not in words that a rule knows. */
#include "lib/crash/pattern.h"
#include "training.h"

static bool gains(const char *pattern, const char *before, const char *after)
{
	return kf_pattern_match(pattern, after, NULL) && !kf_pattern_match(pattern, before, NULL);
}

static bool has_test(const kf_fix *fix)
{
	for (unsigned i = 0; i < fix->files->len; i++)
		if (kf_pattern_match("^tools/testing/|[-_/](?:kunit|tests?)[-_/.]",
				     ((kf_fix_file *)fix->files->pdata[i])->path, NULL))
			return true;
	return false;
}

/* The word in "[PATCH net v2 1/3]" that is none of the usual ones, or NULL. */
static char *tree_of(const char *subject)
{
	return kf_pattern_extract(
		"(?i)^\\[(?:[^]]*[ ,])?(?!patch|resend|rfc|rft|v\\d)([a-z][\\w./-]*)[^]]*\\]",
		subject);
}

static kf_classes bit_if(const kf_taxonomy *taxonomy, const char *request, bool met)
{
	int index = kf_rules_find(taxonomy->requests, request);

	return met && index >= 0 ? KF_CLASS_BIT(index) : 0;
}

kf_classes requests_met(const kf_taxonomy *taxonomy, const history *story)
{
	const draft *old = &story->candidate, *new = &story->next;
	g_autofree char *old_tree = tree_of(old->subject);
	g_autofree char *new_tree = tree_of(new->subject);
	g_autoptr(kf_review) noted = kf_taxonomy_review(taxonomy, story->changelog);

	return noted->requests |
	       bit_if(taxonomy, "tags",
		      gains("(?im)^Fixes:", old->description, new->description) ||
			      gains("(?im)^Cc:.*stable@", old->description, new->description)) |
	       bit_if(taxonomy, "tree", new_tree && g_strcmp0(old_tree, new_tree) != 0) |
	       bit_if(taxonomy, "tests", has_test(new->change) && !has_test(old->change));
}
