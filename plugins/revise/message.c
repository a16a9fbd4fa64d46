#include "message.h"

#include "lib/compose/wording.h"

#define STABLE "Cc: stable@vger.kernel.org"
#define SHORT_ID 12

char *revised_subject(const revision *of)
{
	const char *draft = text_of(of->wording, "Subject");
	const kf_patched_file *first = of->part->files->len ? of->part->files->pdata[0] : NULL;

	if (!first || (*of->part->subject && (!*draft || g_str_equal(draft, of->part->subject))))
		return g_strdup(of->part->subject);
	return kf_compose_subject(draft, "revise", first->path);
}

/* A wrapped sentence may have "fixes: the leak" at the start of a line. */
static const char tag_line[] =
	"(?i)^(?:(?:[a-z-]+-by|(?-i:Fixes|Closes)|(?:bug)?link|cc|change-id):|"
	"(?:fixes|closes) ?:? *(?:[0-9a-f]{6}|https?:))";

/* Where the last paragraphs begin that hold nothing but tags, or else the end. */
static const char *find_tags(const char *message)
{
	const char *start = NULL;
	bool after_gap = true;

	for (kf_span rest = { message, strlen(message) }; rest.size;) {
		kf_span line = kf_span_take(&rest);

		if (kf_pattern_search(tag_line, line.at, line.size, NULL))
			start = start ?: line.at;
		else if (line.size && after_gap)
			start = NULL;
		after_gap = !line.size;
	}
	return start ?: message + strlen(message);
}

static void drop_tests(const revision *of, GString *tags)
{
	kf_groups found;

	while (kf_pattern_match("(?im)^Tested-by: *(.*)\\n", tags->str, &found)) {
		json_array_append_new(
			of->log, json_sprintf("Drop the Tested-by of %.*s, as the code has changed",
					      (int)found.length[1], found.start[1]));
		g_string_erase(tags, found.start[0] - tags->str, (gssize)found.length[0]);
	}
}

static bool has_tag(const GString *tags, const char *tag)
{
	g_autofree char *have = kf_pattern_replace("[<>\" ]", tags->str, "");
	g_autofree char *wanted = kf_pattern_replace("[<>\" ]", tag, "");

	return strcasestr(have, wanted);
}

/* Fixes goes first, and the sender's sign-off stays last. */
static void add_tag(GString *tags, const char *tag)
{
	const char *sign_off = g_strrstr(tags->str, "Signed-off-by:");
	g_autofree char *line = g_strconcat(tag, "\n", NULL);

	g_string_insert(tags,
			g_str_has_prefix(tag, "Fixes:") ? 0
			: sign_off                      ? sign_off - tags->str
							: -1,
			line);
}

static bool is_superseded(const char *old, const char *tag)
{
	return !kf_pattern_match("^Fixes: [0-9a-f]{12,40} \\(\".+\"\\)(?: +#.*)?\\n\\z", old,
				 NULL) ||
	       !strncmp(old, tag, strlen("Fixes: ") + SHORT_ID);
}

/* Takes out the tags that a reviewer's Fixes corrects. A commit may well fix two, so others stay.
 */
static void make_way_for(const revision *of, GString *tags, const char *tag)
{
	bool has_other = false;
	kf_groups found;

	for (size_t at = 0;
	     kf_pattern_match("(?im)^fix(?:es|ed)?\\b.*\\n(?:(?![\\w-]+:|\\[).+\\n)*",
			      tags->str + at, &found);) {
		g_autofree char *old = kf_pattern_group(&found, 0);

		at = found.start[0] - tags->str;
		if (is_superseded(old, tag)) {
			g_string_erase(tags, (gssize)at, (gssize)found.length[0]);
			json_array_append_new(of->log, json_string("Correct the Fixes: tag"));
		} else {
			at += found.length[0];
			has_other = true;
		}
	}
	if (has_other)
		json_array_append_new(of->notes,
				      json_sprintf("Patch %u now has more than one Fixes: tag. If "
						   "'%s' is a correction, take the other off.",
						   of->number, tag));
}

/* A reply to the cover letter approves all patches, but not all fix one commit. */
bool needs_a_patch(const kf_submission *series, const json_t *offer)
{
	return !kflow_int(offer, "Patch", 0) && series->parts->len > 1 &&
	       kf_pattern_match("^(?:Fixes|Closes|Cc):", text_of(offer, "Tag"), NULL);
}

static void take_offers(const revision *of, GString *tags)
{
	kf_json_each(offer, of->offers) {
		json_int_t part = kflow_int(offer, "Patch", 0);
		g_autofree char *tag = kf_pattern_replace(
			"(?i)^Reported-and-tested-by:", text_of(offer, "Tag"),
			of->is_changed ? "Reported-by:" : "Reported-and-tested-by:");
		bool is_for_it =
			part ? part == of->part->number : !needs_a_patch(of->series, offer);
		bool is_fixes = g_str_has_prefix(tag, "Fixes:");

		/* One that differs only in its quotes or spaces is a correction too. */
		if (!is_for_it || (is_fixes ? strstr(tags->str, tag) != NULL : has_tag(tags, tag)))
			continue;
		if (is_fixes)
			make_way_for(of, tags, tag);
		add_tag(tags, tag);
		if (!of->is_changed || g_ascii_strncasecmp(tag, "Tested-by:", strlen("Tested-by:")))
			json_array_append_new(of->taken, json_pack("{s:i, s:s}", "Patch",
								   of->part->number, "Tag", tag));
	}
}

GString *revised_message(const revision *of)
{
	const char *old = of->part->message, *old_tags = find_tags(old);
	g_autofree char *reworded = kf_compose_body(text_of(of->wording, "Body"));
	g_autofree char *kept = g_strndup(old, old_tags - old);
	g_autoptr(GString) tags = g_string_new(old_tags);
	GString *message = g_string_new(g_strchomp(*reworded ? reworded : kept));

	g_string_append(tags, tags->len ? "\n" : "");
	take_offers(of, tags);
	if (kflow_bool(of->wording, "Stable", false) && !strstr(tags->str, "stable@"))
		add_tag(tags, STABLE);
	if (of->is_changed)
		drop_tests(of, tags);
	g_string_append(message, !message->len ? "" : tags->len ? "\n\n" : "\n");
	return g_string_append(message, tags->str);
}
