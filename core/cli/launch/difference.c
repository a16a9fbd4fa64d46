/* Telling where a replay left its recording. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/launch/launch.h"
#include "exchange/difference.h"
#include "trajectory/compare.h"

#define EXCERPT_WIDTH 200
#define CONTEXT_BYTES 60

static char *as_text(const json_t *value)
{
	if (!value)
		return g_strdup("(nothing)");
	return json_is_string(value) ? g_strdup(json_string_value(value)) : kf_json_dump(value);
}

static void print_side(const char *label, const char *from)
{
	g_autofree char *line = g_strndup(from, strcspn(from, "\n"));
	g_autofree char *excerpt = kf_text_excerpt(line, EXCERPT_WIDTH);

	fprintf(stderr, "  %-9s %s\n", label, *from ? excerpt : "(the end)");
}

/* Shows the two from shortly before the first byte that differs. */
static void print_values(const json_t *old_value, const json_t *new_value)
{
	g_autofree char *old = as_text(old_value);
	g_autofree char *new = as_text(new_value);
	size_t same = 0, start = 0;
	unsigned line = 1;

	for (; old[same] && old[same] == new[same]; same++) {
		if (old[same] == '\n') {
			start = same + 1;
			line++;
		}
	}
	if (same - start > CONTEXT_BYTES)
		start = g_utf8_find_prev_char(old, old + same - CONTEXT_BYTES + 1) - old;
	if (line > 1)
		fprintf(stderr, "  in line %u\n", line);
	print_side("recorded:", old + start);
	print_side("now:", new + start);
}

static json_t *find_difference(kf_store *store, const kf_run *run, GError **error)
{
	gint64 old = kf_run_recording(run), new = kf_json_int(kf_run_row(run), "number");
	g_autoptr(json_t) key = json_pack("{s:I}", "number", (json_int_t)old);
	g_autoptr(json_t) recording =
		kf_store_row(store, "SELECT setup FROM runs WHERE number = :number", key, error);

	if (!recording)
		return NULL;
	/* Only kflow's own runs have a setup with a version. */
	if (json_object_get(json_object_get(recording, "setup"), "version"))
		return kf_first_difference(store, old, new, error);
	return kf_foreign_difference(store, old, new, error);
}

bool kf_launch_report_difference(const kf_launch *launch, const kf_run *run)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) difference = find_difference(launch->engine.store, run, &error);
	const char *address = kf_json_string(difference, "address");
	const char *field = kf_json_string(difference, "field");

	if (!difference) {
		kf_cli_fail(error);
	} else if (json_is_null(difference)) {
		fputs("The replay has no difference from the recorded run.\n", stderr);
	} else if (g_str_equal(field, "span")) {
		kf_warn("first difference: only the %s has the span %s",
			json_object_get(difference, "old_seq") ? "recorded run" : "replay",
			address);
	} else {
		kf_warn("first difference: %s of %s (span %" JSON_INTEGER_FORMAT ", %s)", field,
			kf_json_string(difference, "name"), kf_json_int(difference, "new_seq"),
			address);
		print_values(json_object_get(difference, "old"),
			     json_object_get(difference, "new"));
	}
	return !json_is_null(difference);
}
