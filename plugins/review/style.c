/* Makes points of what checkpatch.pl printed. */
#include "checks.h"
#include "lib/mail/text.h"
#include "place.h"

#define MOST_NAMED 5

/* The checks of tags and recipients have said these, or have found them untrue. */
static const char covered[] = "BAD_FIXES_TAG MISSING_FIXES_TAG BAD_REPORTED_BY_LINK "
			      "STABLE_ADDRESS COMMIT_MESSAGE FILE_PATH_CHANGES";
/* Its kind and words; its file and line, if it has them; and the line that it quotes. */
static const char finding[] = "(?m)^(?:ERROR|WARNING):(\\w+): (.*)\\n"
			      "(?:#\\d+: (?:FILE: (.+):(\\d+):)?.*\\n(.*))?";

static unsigned number_in(const kf_groups *found, int group)
{
	kf_span digits = { found->start[group], found->length[group] };
	unsigned number = 0;

	kf_span_number(&digits, &number);
	return number;
}

/* These lines name a commit in a form that the stable rules or git prescribe. */
static bool has_its_own_form(const char *line)
{
	g_autofree char *upstream = kf_text_upstream(line);

	return upstream || kf_pattern_match("(?i)^(?:cc:|\\(cherry picked from )", line, NULL);
}

static bool is_beside_the_point(const kf_groups *found)
{
	g_autofree char *kind = kf_pattern_group(found, 1);
	g_autofree char *quoted = kf_pattern_group(found, 5);

	if (kf_pattern_lists(covered, kind))
		return true;
	if (found->start[3] || !quoted)
		return false;
	/* An older checkpatch does not know that a Closes tag may be long. */
	return kf_pattern_match("(?i)^(?:closes|fixes|reported-by):", quoted, NULL) ||
	       (g_str_equal(kind, "GIT_COMMIT_ID") && has_its_own_form(quoted));
}

static void check_part(inspection *in, const kf_part *part, const char *output)
{
	g_autoptr(GString) text = g_string_new("checkpatch finds fault with the patch:");
	g_autofree char *first_file = NULL;
	place first = { .part = part->number };
	unsigned count = 0;
	kf_groups found;

	for (; kf_pattern_match(finding, output, &found); output = found.start[2]) {
		g_autofree char *file = kf_pattern_group(&found, 3);
		place at = { file, number_in(&found, 4), part->number };

		if (is_beside_the_point(&found) ||
		    (file && follow_to_the_end(in->series, &at) == KF_LINE_GONE) ||
		    ++count > MOST_NAMED)
			continue;
		g_string_append_printf(text, "%s %.*s", count > 1 ? ";" : "",
				       (int)MIN(found.length[2], 200), found.start[2]);
		if (file)
			g_string_append_printf(text, " (%s:%u)", at.file, at.line);
		if (file && !first_file)
			first = (place){ first_file = g_strdup(at.file), at.line, at.part };
	}
	if (count > MOST_NAMED)
		g_string_append_printf(text, "; and %u more", count - MOST_NAMED);
	g_string_append(text, ". Run scripts/checkpatch.pl, and mend what it prints.");
	if (count)
		json_array_append_new(in->findings, point_new("style_convention", text->str, first,
							      "check: checkpatch"));
}

void check_style(inspection *in)
{
	const json_t *outputs = json_object_get(in->args, "Checkpatch");

	kf_each(const kf_part, part, in->series->parts)
		check_part(in, part,
			   json_string_value(json_array_get(outputs, part->number - 1)) ?: "");
}
