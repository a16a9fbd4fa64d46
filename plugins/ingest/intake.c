/* Transactions, progress and notes. */
#include "ingest/facts.h"
#include "lib/each.h"

#define BATCH_MICROSECONDS G_USEC_PER_SEC
#define MOST_NOTES 20

bool intake_begin(intake *in)
{
	if (!in->batch_end && kf_memory_begin(in->memory))
		in->batch_end = g_get_monotonic_time() + BATCH_MICROSECONDS;
	return kf_memory_ok(in->memory);
}

bool intake_commit(intake *in)
{
	if (in->batch_end)
		kf_memory_commit(in->memory);
	in->batch_end = 0;
	return kf_memory_ok(in->memory);
}

bool intake_goes_on(intake *in)
{
	if (in->batch_end && g_get_monotonic_time() > in->batch_end) {
		intake_commit(in);
		kflow_progress(in->call,
			       "%s: %" G_GINT64_FORMAT " mails, %" G_GINT64_FORMAT
			       " records, %" G_GINT64_FORMAT " commits, %" G_GINT64_FORMAT " bugs",
			       in->source, in->count.mails, in->count.records, in->count.commits,
			       in->count.changed_bugs);
	}
	return kf_memory_ok(in->memory) && !kflow_cancelled(in->call);
}

static G_GNUC_PRINTF(2, 0) void add_note(intake *in, const char *format, va_list values)
{
	g_autofree char *note = g_strdup_vprintf(format, values);

	kf_json_each(earlier, in->notes)
		if (g_str_equal(json_string_value(earlier), note))
			return;
	if (json_array_size(in->notes) < MOST_NOTES)
		json_array_append_new(in->notes, kflow_text(note, strlen(note)));
	else if (json_array_size(in->notes) == MOST_NOTES)
		json_array_append_new(in->notes, json_string("further notes are left out"));
}

void intake_note(intake *in, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	add_note(in, format, values);
	va_end(values);
}

void intake_broken(intake *in, const char *format, ...)
{
	va_list values;

	in->count.broken++;
	va_start(values, format);
	add_note(in, format, values);
	va_end(values);
}

bool intake_has_seen(intake *in, gint64 digest)
{
	return kf_memory_int(in->memory, "SELECT 1 FROM seen WHERE digest = ?", "l", digest);
}

void intake_mark_seen(intake *in, gint64 digest)
{
	intake_begin(in);
	kf_memory_run(in->memory, "INSERT OR IGNORE INTO seen VALUES (?)", "l", digest);
}
