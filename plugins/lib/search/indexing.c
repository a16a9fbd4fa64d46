#include "lib/search/builder.h"
#include "lib/search/upkeep.h"
#include "lib/tree/ordered.h"

/* This bounds the builder's memory, and the work that is lost when it is killed. */
#define SEGMENT_BYTES ((guint64)512 << 20)
#define FILES_PER_REPORT 10000

typedef struct {
	const kf_view *view;
	const GArray *places;
	unsigned first, done; /* among the places */
	guint64 written;
	kf_builder *builder;
} indexing;

typedef struct {
	kf_content content;
	GArray *trigrams;
} digest;

static void digest_free(void *data)
{
	digest *made = data;

	kf_content_clear(&made->content);
	g_array_unref(made->trigrams);
	g_free(made);
}

static unsigned place_of(const indexing *job, unsigned item)
{
	return g_array_index(job->places, guint32, job->first + item);
}

static bool digest_file(unsigned item, void **finding, void *data)
{
	const indexing *job = data;
	digest made;

	if (!kf_view_read(job->view, place_of(job, item), &made.content))
		return false;
	made.trigrams = kf_trigrams_of(&made.content.bytes);
	*finding = g_memdup2(&made, sizeof(made));
	return true;
}

static bool add_file(unsigned item, void *finding, void *data)
{
	const digest *made = finding;
	indexing *job = data;

	if (++job->done % FILES_PER_REPORT == 0)
		kflow_progress(job->view->call, "indexed %u of %u files", job->done,
			       job->places->len);
	job->written += made->content.bytes.size;
	return kf_builder_add(job->builder, kf_view_entry(job->view, place_of(job, item))->id,
			      &made->content.bytes, made->trigrams);
}

static bool fill_segment(indexing *job, guint64 most_bytes, GError **error)
{
	static const kf_ordered_work work = { digest_file, add_file, digest_free };
	g_autoptr(kf_builder) builder = kf_builder_new(job->view->folder, most_bytes);

	job->builder = builder;
	job->first = job->done;
	return kf_work_in_order(job->view->call, job->places->len - job->first, &work, job) &&
	       kf_builder_publish(builder, error);
}

bool kf_index_files(const kf_view *view, const GArray *places, guint64 most_bytes, GError **error)
{
	indexing job = { .view = view, .places = places };

	while (job.done < places->len && job.written < most_bytes)
		if (!fill_segment(&job, MIN(most_bytes - job.written, SEGMENT_BYTES), error))
			return false;
	return true;
}
