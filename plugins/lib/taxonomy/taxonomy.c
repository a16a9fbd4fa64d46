#include "lib/taxonomy/taxonomy.h"

#include <glib/gstdio.h>
#include <string.h>

#include "lib/embed.h"
#include "lib/taxonomy/sentences.h"

#define LARGEST_FILE (1 << 20)

KF_EMBED(kf_bug_type_rules, "rules/bug-types.rules");
KF_EMBED(kf_fix_pattern_rules, "rules/fix-patterns.rules");
KF_EMBED(kf_category_rules, "rules/revision-categories.rules");
KF_EMBED(kf_request_rules, "rules/process-requests.rules");

static const struct rule_file {
	const char *name, *shipped;
	size_t member;
	const char *fields[5];
} files[] = {
	{ "bug-types.rules",
	  kf_bug_type_rules,
	  offsetof(kf_taxonomy, bug_types),
	  { "title", "report" } },
	{ "fix-patterns.rules",
	  kf_fix_pattern_rules,
	  offsetof(kf_taxonomy, fix_patterns),
	  { "added", "removed", "moved", "subject" } },
	{ "revision-categories.rules",
	  kf_category_rules,
	  offsetof(kf_taxonomy, categories),
	  { "sentence" } },
	{ "process-requests.rules",
	  kf_request_rules,
	  offsetof(kf_taxonomy, requests),
	  { "sentence" } },
};

static char *read_rules(const char *path, const char *shipped, GError **error)
{
	GStatBuf status;
	char *text = NULL;

	if (!path || g_stat(path, &status) < 0)
		return g_strdup(shipped);
	if (status.st_size > LARGEST_FILE)
		g_set_error(error, KF_RULES_ERROR, 0, "a file of rules takes at most 1 MiB");
	else
		g_file_get_contents(path, &text, NULL, error);
	return text;
}

static kf_rules *load(const struct rule_file *file, const char *data_folder, GChecksum *sum,
		      GError **error)
{
	g_autofree char *path =
		data_folder ? g_build_filename(data_folder, "taxonomy", file->name, NULL) : NULL;
	g_autofree char *text = read_rules(path, file->shipped, error);
	kf_rules *rules = text ? kf_rules_parse(text, file->fields, error) : NULL;

	if (rules)
		g_checksum_update(sum, (const guchar *)text, -1);
	else
		g_prefix_error(error, "%s: ", path ?: file->name);
	return rules;
}

kf_taxonomy *kf_taxonomy_load(const char *data_folder, GError **error)
{
	g_autoptr(kf_taxonomy) taxonomy = g_new0(kf_taxonomy, 1);
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	for (const struct rule_file *file = files; file < files + G_N_ELEMENTS(files); file++) {
		kf_rules *rules = load(file, data_folder, sum, error);

		if (!rules)
			return NULL;
		G_STRUCT_MEMBER(kf_rules *, taxonomy, file->member) = rules;
	}
	taxonomy->fingerprint = g_strndup(g_checksum_get_string(sum), 16);
	return g_steal_pointer(&taxonomy);
}

void kf_taxonomy_free(kf_taxonomy *taxonomy)
{
	if (!taxonomy)
		return;
	for (const struct rule_file *file = files; file < files + G_N_ELEMENTS(files); file++)
		kf_rules_free(G_STRUCT_MEMBER(kf_rules *, taxonomy, file->member));
	g_free(taxonomy->fingerprint);
	g_free(taxonomy);
}

const char *kf_taxonomy_bug_type(const kf_taxonomy *taxonomy, const char *title, const char *report)
{
	const char *texts[] = { title ?: "", report ?: "" };
	g_autoptr(kf_crash) crash = *texts[0] ? NULL : kf_crash_parse(texts[1], strlen(texts[1]));

	if (crash)
		texts[0] = crash->title;

	const kf_class *type = kf_rules_match_first(taxonomy->bug_types, texts);

	return type ? type->name : "other";
}

kf_classes kf_taxonomy_fix_patterns(const kf_taxonomy *taxonomy, const kf_fix *fix,
				    const char *message)
{
	g_autofree char *subject = g_strndup(message ?: "", strcspn(message ?: "", "\n"));
	const char *texts[] = { fix->added_code, fix->removed_code, fix->moved_code, subject };

	return kf_rules_match(taxonomy->fix_patterns, texts);
}

static void free_point(void *data)
{
	g_free(((kf_point *)data)->text);
	g_free(data);
}

kf_review *kf_taxonomy_review(const kf_taxonomy *taxonomy, const char *body)
{
	g_auto(GStrv) sentences = kf_own_sentences(body);
	kf_review *review = g_new0(kf_review, 1);

	review->points = g_ptr_array_new_with_free_func(free_point);
	for (char **sentence = sentences; *sentence; sentence++) {
		const char *texts[] = { *sentence };
		kf_point point = {
			.categories = kf_rules_match(taxonomy->categories, texts),
			.requests = kf_rules_match(taxonomy->requests, texts),
		};

		if (!point.categories && !point.requests)
			continue;
		point.text = g_strdup(*sentence);
		g_ptr_array_add(review->points, g_memdup2(&point, sizeof(point)));
		review->categories |= point.categories;
		review->requests |= point.requests;
	}
	return review;
}

void kf_review_free(kf_review *review)
{
	if (!review)
		return;
	g_ptr_array_unref(review->points);
	g_free(review);
}
