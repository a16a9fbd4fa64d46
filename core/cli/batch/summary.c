#include "cli/batch/summary.h"

#include <stdio.h>
#include <string.h>

#include "base/duration.h"
#include "base/text.h"

#define MOST_VALUES 8
#define LONGEST_VALUE 24

static void add_count(GString *text, size_t count, const char *what)
{
	if (count)
		g_string_append_printf(text, ", %zu %s", count, what);
}

static void add_spending(GString *text, kf_spending spent)
{
	add_count(text, (size_t)spent.tokens, "tokens");
	if (spent.cost > 0)
		g_string_append_printf(text, ", $%.4f", spent.cost);
}

char *kf_summary_progress(const kf_batch_tally *tally, gint64 elapsed)
{
	size_t ended = tally->finished + tally->failed + tally->unfinished;
	/* Lines that had finished before took no time, and most that fail take little. */
	size_t timed = tally->finished - tally->earlier;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%zu/%zu", ended, tally->lines);
	if (timed && ended < tally->lines) {
		double left = (double)elapsed / timed * (tally->lines - ended);
		g_autofree char *time = kf_duration_format(MAX((gint64)left, G_USEC_PER_SEC));

		g_string_append_printf(text, ", about %s left", time);
	}
	add_count(text, tally->failed, "failed");
	if (*tally->activity)
		g_string_append_printf(text, ", %s", tally->activity);
	add_spending(text, tally->spent);
	return g_string_free(text, FALSE);
}

static const char *short_word(const json_t *value)
{
	const char *text = json_string_value(value);

	if (json_is_boolean(value))
		return json_is_true(value) ? "true" : "false";
	return text && *text && strlen(text) <= LONGEST_VALUE ? text : NULL;
}

void kf_summary_count(json_t *values, const json_t *outputs)
{
	kf_json_each_member(value, outputs) {
		const char *name = kf_json_key(value), *word = short_word(value);

		if (!json_object_get(values, name))
			json_object_set_new(values, name, json_object());

		json_t *counts = json_object_get(values, name);
		if (word && json_is_object(counts))
			json_object_set_new(counts, word,
					    json_integer(kf_json_int(counts, word) + 1));
		if (!word || json_object_size(counts) > MOST_VALUES)
			json_object_set_new(values, name, json_null());
	}
}

static void print_values(const char *name, const json_t *counts)
{
	g_autoptr(GString) text = g_string_new(NULL);

	kf_json_each_member(count, counts)
		add_count(text, json_integer_value(count), kf_json_key(count));
	if (!text->len)
		return;

	g_autofree char *line = g_strdup_printf("%s:%s", name, text->str + strlen(","));
	g_autofree char *safe = kf_text_excerpt(line, 400);
	fprintf(stderr, "  %s\n", safe);
}

void kf_summary_print(const char *id, const kf_batch_tally *tally, const json_t *values,
		      gint64 elapsed)
{
	g_autofree char *time = kf_duration_format(elapsed);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "batch %s: %zu finished", id, tally->finished);
	if (tally->earlier)
		g_string_append_printf(text, " (%zu of them earlier)", tally->earlier);
	add_count(text, tally->failed, "failed");
	add_count(text, tally->lines - tally->finished - tally->failed, "left");
	add_spending(text, tally->spent);
	fprintf(stderr, "%s, in %s\n", text->str, time);
	kf_json_each_member(counts, values)
		print_values(kf_json_key(counts), counts);
}
