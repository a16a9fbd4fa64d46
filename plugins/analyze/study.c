#include "study.h"

#include <string.h>

#include "lib/crash/pattern.h"

/* A fix that was only seen in a backport bears its date, which would make the lag zero. */
static const char select_bugs[] =
	"SELECT id, bugs.title, reported_at, fixes.title, status,"
	" iif(fixes.date IN (SELECT date FROM backports WHERE bug = id),"
	"  (SELECT max(date) FROM versions WHERE bug = id AND series = 1), fixes.date),"
	" description, diff,"
	" (SELECT text FROM reports WHERE bug = id AND position = 1),"
	" (SELECT min(language) FROM reproducers WHERE bug = id),"
	" EXISTS (SELECT 1 FROM discussions WHERE bug = id AND role = 'report')"
	" FROM bugs JOIN fixes ON fixes.bug = id"
	" WHERE (?1 = 'posted' OR status IN (?1, 'merged'))"
	" AND (?2 IS NULL OR subsystem = ?2 COLLATE NOCASE)"
	" AND (?3 IS NULL OR reported_at >= ?3) AND (?4 IS NULL OR reported_at < ?4) ORDER BY id";

enum {
	ID,
	TITLE,
	REPORTED_AT,
	FIX_TITLE,
	STATUS,
	FIXED_AT,
	DESCRIPTION,
	DIFF,
	REPORT,
	LANGUAGE,
	MAILED,
};

static void free_backport(void *data)
{
	g_free(((backport *)data)->tree);
	g_free(data);
}

static GPtrArray *load_backports(kf_memory *memory, const char *id, gint64 fixed_at)
{
	GPtrArray *backports = g_ptr_array_new_with_free_func(free_backport);

	kf_each_row(row, memory, "SELECT tree, date FROM backports WHERE bug = ?", "s", id) {
		backport one = { g_strdup(kf_row_text(row, 0)),
				 days_between(fixed_at, kf_row_int(row, 1)) };

		g_ptr_array_add(backports, g_memdup2(&one, sizeof(one)));
	}
	return backports;
}

static reproducer reproducer_of(kf_row *row)
{
	const char *language = kf_row_text(row, LANGUAGE);

	if (language)
		return g_str_equal(language, "c") ? REPRO_C : REPRO_SYZ;
	return kf_row_int(row, MAILED) ? REPRO_NONE : REPRO_UNKNOWN;
}

static void classify(bug *one, const kf_taxonomy *taxonomy, const char *report, const char *diff)
{
	g_autoptr(kf_crash) crash = report ? kf_crash_parse(report, strlen(report)) : NULL;
	g_autoptr(kf_fix) fix = kf_fix_parse(diff);

	one->has_report = report;
	one->type =
		report || *one->title ? kf_taxonomy_bug_type(taxonomy, one->title, report) : NULL;
	one->symbolised = crash && crash->guilty_file;
	one->has_second_stack = crash && (crash->alloc_frames->len || crash->free_frames->len ||
					  crash->other_frames->len);
	one->lines = fix->added + fix->removed;
	one->files = fix->files->len;
	one->patterns = one->files ? kf_taxonomy_fix_patterns(taxonomy, fix, one->fix_title) : 0;
	one->from_site = kf_fix_site_locality(fix, crash);
	one->from_stack = kf_fix_stack_locality(fix, crash);
}

static bug *load_bug(kf_memory *memory, const kf_taxonomy *taxonomy, kf_row *row)
{
	const char *description = kf_row_text(row, DESCRIPTION);
	bug *one = g_new(bug, 1);

	*one = (bug){
		.id = g_strdup(kf_row_text(row, ID)),
		.title = g_strdup(kf_row_text(row, TITLE)),
		.reported_at = kf_row_int(row, REPORTED_AT),
		.repro = reproducer_of(row),
		.fix_title = g_strdup(kf_row_text(row, FIX_TITLE)),
		.fix_status = g_strdup(kf_row_text(row, STATUS)),
		.days = days_between(kf_row_int(row, REPORTED_AT), kf_row_int(row, FIXED_AT)),
		.has_description = *description,
		.tagged_fixes = kf_pattern_match("(?im)^Fixes:", description, NULL),
		.tagged_stable = kf_pattern_match("(?im)^Cc:.*stable@", description, NULL),
	};
	classify(one, taxonomy, kf_row_text(row, REPORT), kf_row_text(row, DIFF));
	one->backports = load_backports(memory, one->id, kf_row_int(row, FIXED_AT));
	one->versions = versions_load(memory, taxonomy, one->id);
	kf_each(const version, posted, one->versions)
		one->reviews += posted->reviews->len;
	return one;
}

static void free_bug(void *data)
{
	bug *one = data;

	g_free(one->id);
	g_free(one->title);
	g_free(one->fix_title);
	g_free(one->fix_status);
	g_ptr_array_unref(one->backports);
	g_ptr_array_unref(one->versions);
	g_free(one);
}

static int longest_series_first(const void *a, const void *b)
{
	return (int)(*(bug *const *)b)->versions->len - (int)(*(bug *const *)a)->versions->len;
}

/* A late version may name one more bug. The bug with the whole series then stands for it. */
static void list_distinct(study *all)
{
	g_autoptr(GHashTable) fixes = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) patches = g_hash_table_new(g_str_hash, g_str_equal);

	g_ptr_array_sort(all->bugs, longest_series_first);
	kf_each(const bug, one, all->bugs) {
		bool new_series = false;

		if (!*one->fix_title || g_hash_table_add(fixes, one->fix_title))
			g_ptr_array_add(all->fixes, (bug *)one);
		kf_each(const version, posted, one->versions) {
			bool unseen = g_hash_table_add(patches, posted->message);

			if (posted->next && unseen)
				g_ptr_array_add(all->transitions, (version *)posted);
			new_series = unseen; /* a series is known by its last version */
		}
		if (new_series)
			g_ptr_array_add(all->series, (bug *)one);
	}
}

study *study_load(kflow_call *call, kf_memory *memory, const kf_taxonomy *taxonomy,
		  const selection *which)
{
	g_autoptr(study) all = g_new(study, 1);

	*all = (study){
		.taxonomy = taxonomy,
		.bugs = g_ptr_array_new_with_free_func(free_bug),
		.series = g_ptr_array_new(),
		.transitions = g_ptr_array_new(),
		.fixes = g_ptr_array_new(),
	};
	kf_each_row(row, memory, select_bugs, "ssdd", which->status, which->subsystem, which->since,
		    which->before) {
		if (kflow_cancelled(call))
			return NULL;
		g_ptr_array_add(all->bugs, load_bug(memory, taxonomy, row));
		if (all->bugs->len % 2000 == 0)
			kflow_progress(call, "%u bugs classified", all->bugs->len);
	}
	list_distinct(all);
	return kf_memory_ok(memory) ? g_steal_pointer(&all) : NULL;
}

void study_free(study *all)
{
	g_ptr_array_unref(all->bugs);
	g_ptr_array_unref(all->series);
	g_ptr_array_unref(all->transitions);
	g_ptr_array_unref(all->fixes);
	g_free(all);
}
