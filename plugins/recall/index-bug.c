/* What is derived from one bug. */
#include <string.h>

#include "index.h"
#include "terms.h"

#define MOST_FILES 64
#define MOST_POINTS 200
#define SHORTEST_HASH 12
#define SUMMARY_FILES 2
#define SUMMARY_SIZE 300

typedef struct {
	kf_memory *memory;
	const kf_taxonomy *taxonomy;
	const char *bug;
	gint64 number;

	const char *title, *report, *hash, *fix_title;
	const evidence *seen;
	const kf_fix *fix;
	kf_classes categories, requests;
} entry;

static const kf_fix_file *file_at(const kf_fix *fix, unsigned index)
{
	return index < MIN(fix->files->len, MOST_FILES) ? fix->files->pdata[index] : NULL;
}

/* Letter case and spacing do not count. An empty text is 0. */
static gint64 key_of(const char *text, size_t size)
{
	guint64 key = 0;

	for (size_t i = 0; text && i < size && text[i]; i++)
		if (!g_ascii_isspace(text[i]))
			key = (key ^ (guchar)g_ascii_tolower(text[i])) * 0x100000001b3 + 1;
	return (gint64)key;
}

static char *list_files(const kf_fix *fix)
{
	GString *files = g_string_new(NULL);
	const kf_fix_file *file;

	for (unsigned i = 0; (file = file_at(fix, i)); i++)
		g_string_append_printf(files, "%s ", file->path);
	return g_string_free(files, FALSE);
}

static char *list_changed(const kf_fix *fix, terms *set)
{
	GString *changed = g_string_new("\n");
	const kf_fix_file *file;

	for (unsigned i = 0; (file = file_at(fix, i)); i++) {
		for (unsigned k = 0; k < file->functions->len; k++) {
			const char *function = file->functions->pdata[k];

			g_string_append_printf(changed, "%s %s\n", file->path, function);
			terms_add(set, TERM_CHANGED, function, 1);
		}
	}
	return g_string_free(changed, FALSE);
}

static char *list_frames(const GPtrArray *stack)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	GString *frames = g_string_new("\n");

	for (unsigned i = 0; i < stack->len; i++) {
		const kf_frame *frame = stack->pdata[i];

		if (frame->file && g_hash_table_add(listed, frame->function))
			g_string_append_printf(frames, "%s %s\n", frame->function, frame->file);
	}
	return g_string_free(frames, FALSE);
}

static char *summarise_fix(const entry *bug)
{
	g_autoptr(GString) text = g_string_new(bug->fix_title);
	const kf_fix_file *file;

	for (unsigned i = 0; i < SUMMARY_FILES && (file = file_at(bug->fix, i)); i++)
		g_string_append_printf(text, "\n%s %s", file->path,
				       file->functions->len ? (char *)file->functions->pdata[0]
							    : "");
	g_strdelimit(text->str, "_/", ' ');
	return g_utf8_make_valid(text->str, MIN(text->len, SUMMARY_SIZE));
}

static void add_points(entry *bug)
{
	int position = 0;

	kf_each_row(
		row, bug->memory,
		"SELECT text FROM reviews WHERE bug = ? ORDER BY series, version, date, message",
		"s", bug->bug) {
		g_autoptr(kf_review) review =
			kf_taxonomy_review(bug->taxonomy, kf_row_text(row, 0));

		for (unsigned i = 0; i < review->points->len && position < MOST_POINTS; i++) {
			const kf_point *point = review->points->pdata[i];

			bug->categories |= point->categories;
			bug->requests |= point->requests;
			kf_memory_run(bug->memory,
				      "INSERT INTO recall_points VALUES (?, ?, ?, ?, ?)", "lills",
				      bug->number, position++, (gint64)point->categories,
				      (gint64)point->requests, point->text);
		}
	}
}

/* Returns the number of its terms. */
static unsigned add_details(const entry *bug)
{
	kf_crash stacks = {
		.frames = bug->seen->stacks[STACK_MAIN],
		.function = bug->seen->function,
		.guilty_file = bug->seen->guilty,
	};
	g_autoptr(terms) set = terms_of(bug->seen);
	g_autofree char *changed = list_changed(bug->fix, set);
	g_autofree char *frames = list_frames(bug->seen->stacks[STACK_ALL]);
	g_autofree char *crash = evidence_summary(bug->seen);
	g_autofree char *fix = summarise_fix(bug);

	terms_add_words(set, bug->title, 1);
	terms_add_words(set, bug->fix_title, 1);

	g_autofree char *joined = terms_join(set);

	kf_memory_run(bug->memory, "INSERT INTO recall_details VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		      "lsssssss", bug->number, *bug->title ? bug->title : bug->seen->title,
		      kf_locality_name(kf_fix_site_locality(bug->fix, &stacks)), changed, frames,
		      crash, fix, joined);
	return set->list->len;
}

static gint64 known_at(const entry *bug)
{
	return kf_memory_int(bug->memory,
			     "SELECT max(date, coalesce(reported_at, 0),"
			     " (SELECT coalesce(max(date), 0) FROM reports WHERE bug = ?1"
			     "  AND position = 1),"
			     " (SELECT coalesce(max(date), 0) FROM versions WHERE bug = ?1),"
			     " (SELECT coalesce(max(date), 0) FROM reviews WHERE bug = ?1)) "
			     "FROM fixes JOIN bugs ON id = bug WHERE bug = ?1",
			     "s", bug->bug);
}

static bool is_unseen(const entry *bug)
{
	const GPtrArray *places = bug->seen->stacks[STACK_ALL];
	const kf_fix_file *file;

	for (unsigned i = 0; (file = file_at(bug->fix, i)); i++)
		for (unsigned k = 0; k < places->len; k++)
			if (g_strcmp0(((kf_frame *)places->pdata[k])->file, file->path) == 0)
				return false;
	return bug->seen->guilty;
}

static void add_instance(const entry *bug, gint64 digest, unsigned term_count)
{
	const kf_fix *fix = bug->fix;
	g_autofree char *files = list_files(fix);
	g_autofree char *diff =
		g_strconcat(files, fix->added_code, fix->removed_code, fix->moved_code, NULL);

	kf_memory_run(
		bug->memory,
		"INSERT INTO recall_instances VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		"lsldlllsllliisi", bug->number, bug->bug, digest, known_at(bug),
		key_of(bug->hash, SHORTEST_HASH), key_of(bug->fix_title, G_MAXSIZE),
		key_of(diff, G_MAXSIZE),
		kf_taxonomy_bug_type(bug->taxonomy, *bug->title ? bug->title : bug->seen->title,
				     bug->report),
		(gint64)kf_taxonomy_fix_patterns(bug->taxonomy, fix, bug->fix_title),
		(gint64)bug->categories, (gint64)bug->requests, fix->added + fix->removed,
		term_count, files, is_unseen(bug));
}

void index_add_bug(kf_memory *memory, const kf_taxonomy *taxonomy, const char *bug)
{
	kf_each_row(
		row, memory,
		"SELECT bugs.title, coalesce(text, ''), hash, fixes.title, diff, digest FROM bugs "
		"JOIN fixes ON fixes.bug = id "
		"LEFT JOIN reports ON reports.bug = id AND position = 1 WHERE id = ?",
		"s", bug) {
		const char *title = kf_row_text(row, 0), *report = kf_row_text(row, 1);
		g_autoptr(evidence) seen = evidence_read(*report ? report : title);
		g_autoptr(kf_fix) fix = kf_fix_parse(kf_row_text(row, 4));
		entry added = {
			.memory = memory,
			.taxonomy = taxonomy,
			.bug = bug,
			.number = 1 + kf_memory_int(memory,
						    "SELECT max(number) FROM recall_instances", ""),
			.title = title,
			.report = report,
			.hash = kf_row_text(row, 2),
			.fix_title = kf_row_text(row, 3),
			.seen = seen,
			.fix = fix,
		};

		add_points(&added);
		add_instance(&added, kf_row_int(row, 5), add_details(&added));
	}
}
