#include <stdlib.h>

#include "lib/taxonomy/sentences.h"
#include "study.h"

static const char select_versions[] =
	"SELECT versions.version, versions.date, message, changelog, diff"
	" FROM versions JOIN messages ON id = message WHERE bug = ? AND series = 1 ORDER BY 1";

/* The other patches of a long series, and their reviews, are seldom about the bug. */
static const char select_reviews[] =
	"SELECT sender, reviews.date, text FROM reviews JOIN messages ON id = message"
	" WHERE bug = ?1 AND series = 1 AND reviews.version = ?2 AND reviews.part IN"
	" (0, (SELECT part FROM parts WHERE bug = ?1 AND message = ?3)) ORDER BY 2, id";

static void free_review(void *data)
{
	g_free(((review *)data)->sender);
	g_free(data);
}

static void free_version(void *data)
{
	version *posted = data;

	g_free(posted->message);
	g_strfreev(posted->files);
	g_ptr_array_unref(posted->reviews);
	g_free(posted);
}

static void add_reviews(version *posted, kf_memory *memory, const kf_taxonomy *taxonomy,
			const char *id)
{
	posted->reviews = g_ptr_array_new_with_free_func(free_review);
	kf_each_row(row, memory, select_reviews, "sis", id, posted->number, posted->message) {
		g_autoptr(kf_review) said = kf_taxonomy_review(taxonomy, kf_row_text(row, 2));
		review one = { g_strdup(kf_row_text(row, 0)), kf_row_int(row, 1),
			       said->points->len };

		posted->categories |= said->categories;
		posted->requests |= said->requests;
		g_ptr_array_add(posted->reviews, g_memdup2(&one, sizeof(one)));
	}
}

static void add_diff(version *posted, const char *diff)
{
	g_autoptr(kf_fix) fix = kf_fix_parse(diff);
	g_autoptr(GStrvBuilder) files = g_strv_builder_new();

	kf_each(const kf_fix_file, file, fix->files)
		g_strv_builder_add(files, file->path);
	posted->files = g_strv_builder_end(files);
	posted->lines = fix->added + fix->removed;
	posted->code = (g_str_hash(fix->added_code) * 31 + g_str_hash(fix->removed_code)) * 31 +
		       g_str_hash(fix->moved_code);
}

static void add_changelog(version *posted, const kf_taxonomy *taxonomy, const char *changelog)
{
	g_autofree char *entry = kf_changelog_entry(changelog, posted->number);
	g_autoptr(kf_review) noted = kf_taxonomy_review(taxonomy, entry);

	posted->has_changelog = *changelog;
	posted->noted = noted->categories;
}

GPtrArray *versions_load(kf_memory *memory, const kf_taxonomy *taxonomy, const char *id)
{
	GPtrArray *versions = g_ptr_array_new_with_free_func(free_version);
	version *previous = NULL;

	kf_each_row(row, memory, select_versions, "s", id) {
		version *posted = g_new0(version, 1);

		posted->number = kf_row_int(row, 0);
		posted->date = kf_row_int(row, 1);
		posted->message = g_strdup(kf_row_text(row, 2));
		add_changelog(posted, taxonomy, kf_row_text(row, 3));
		add_diff(posted, kf_row_text(row, 4));
		add_reviews(posted, memory, taxonomy, id);
		/* Where a version is missing, nobody knows what led from one to the other. */
		if (previous && previous->number + 1 == posted->number)
			previous->next = posted;
		previous = posted;
		g_ptr_array_add(versions, posted);
	}
	return versions;
}

unsigned version_shift(const version *old)
{
	return abs((int)old->next->lines - (int)old->lines);
}

unsigned version_files_kept(const version *old)
{
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	unsigned kept = 0;

	for (char **file = old->files; *file; file++)
		g_hash_table_add(files, *file);
	for (char **file = old->next->files; *file; file++)
		kept += g_hash_table_contains(files, *file);
	return kept;
}
