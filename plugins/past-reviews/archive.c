#include "archive.h"

#include "lib/each.h"
#include "lib/mail/text.h"

/* A series that fixes several bugs is in the life of each. */
static const char first_versions[] =
	"SELECT v.message, m.title, v.date, m.body, m.diff, m.parts,"
	"  group_concat((SELECT group_concat(alias, ' ') FROM aliases WHERE bug = v.bug), ' '),"
	"  min(v.bug), v.series "
	"FROM versions v JOIN messages m ON m.id = v.message "
	"WHERE v.version = (SELECT min(version) FROM versions WHERE bug = v.bug AND series = v.series)"
	"  AND EXISTS (SELECT 1 FROM reviews WHERE bug = v.bug AND series = v.series) "
	"GROUP BY v.message ORDER BY v.date, v.message";

static void remark_free(void *data)
{
	remark *self = data;

	g_free(self->text);
	g_free(self->message);
	g_free(self);
}

static void series_free(void *data)
{
	past_series *self = data;

	g_free(self->message);
	g_free(self->title);
	g_free(self->bugs);
	g_array_unref(self->traits);
	g_ptr_array_unref(self->remarks);
	g_free(self);
}

static void archive_free(archive *self)
{
	kf_taxonomy_free(self->taxonomy);
	g_hash_table_unref(self->vocabulary);
	g_ptr_array_unref(self->series);
	g_free(self);
}

static GPtrArray *read_remarks(const archive *self, kf_memory *memory, const char *bug,
			       gint64 series)
{
	GPtrArray *remarks = g_ptr_array_new_with_free_func(remark_free);

	kf_each_row(row, memory,
		    "SELECT text, message, date FROM reviews WHERE bug = ? AND series = ? "
		    "ORDER BY version, date, message",
		    "sl", bug, series) {
		g_autoptr(kf_review) review =
			kf_taxonomy_review(self->taxonomy, kf_row_text(row, 0));

		kf_each(const kf_point, point, review->points) {
			remark new = { g_strdup(point->text), g_strdup(kf_row_text(row, 1)),
				       kf_row_int(row, 2), point->categories, point->requests };

			g_ptr_array_add(remarks, g_memdup2(&new, sizeof(new)));
		}
	}
	return remarks;
}

static archive *read_archive(kf_memory *memory, kf_taxonomy *taxonomy)
{
	archive *self = g_new(archive, 1);

	*self = (archive){ taxonomy, vocabulary_new(), g_ptr_array_new_with_free_func(series_free),
			   kf_memory_digest(memory) };
	kf_each_row(row, memory, first_versions, "") {
		g_autofree char *message = kf_text_description(kf_row_text(row, 3));
		patch_text patch = { kf_row_text(row, 1), message, kf_row_text(row, 4),
				     kf_row_int(row, 5) > 1 };
		past_series new = {
			.message = g_strdup(kf_row_text(row, 0)),
			.title = g_strdup(patch.title),
			.bugs = g_strdup(kf_row_text(row, 6) ?: ""),
			.date = kf_row_int(row, 2),
			.traits = traits_of(&patch, taxonomy, self->vocabulary),
			.remarks =
				read_remarks(self, memory, kf_row_text(row, 7), kf_row_int(row, 8)),
		};

		g_ptr_array_add(self->series, g_memdup2(&new, sizeof(new)));
	}
	return self;
}

const archive *archive_get(kflow_call *call, kf_memory *memory)
{
	static archive *kept;
	g_autoptr(kf_taxonomy) taxonomy = kf_taxonomy_open(call);

	if (!taxonomy)
		return NULL;
	if (kept && kept->digest == kf_memory_digest(memory) &&
	    g_str_equal(kept->taxonomy->fingerprint, taxonomy->fingerprint))
		return kept;

	g_clear_pointer(&kept, archive_free);
	kept = read_archive(memory, g_steal_pointer(&taxonomy));
	if (!kf_memory_ok(memory))
		g_clear_pointer(&kept, archive_free);
	return kept;
}

kf_classes categories_of(const past_series *series, gint64 before)
{
	kf_classes all = 0;

	kf_each(const remark, said, series->remarks)
		all |= is_known(said->date, before) ? said->categories : 0;
	return all;
}
