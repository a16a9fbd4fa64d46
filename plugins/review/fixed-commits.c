/* Whether a well-formed Fixes tag agrees with the repository. */
#include "checks.h"
#include "lib/mail/text.h"

#define MOST_TAGS 200
/* The first commit of Linux. A repository without it cannot tell that a commit does not exist. */
#define FIRST_COMMIT "1da177e4c3f41524e886b7f1b8a0c1fc7321cac2"

/* A line for each id: "=" and the commit's subject, or nothing. */
static const char script[] = "exec 2>/dev/null\n"
			     "for id; do git log -1 --format==%s \"$id^{commit}\" -- || echo; done";

typedef struct {
	const kf_part *part;
	char *id, *subject;
} tag;

static void tag_clear(void *data)
{
	g_free(((tag *)data)->id);
	g_free(((tag *)data)->subject);
}

static GArray *find_tags(const kf_submission *series)
{
	GArray *tags = g_array_new(FALSE, FALSE, sizeof(tag));
	kf_groups found;

	g_array_set_clear_func(tags, tag_clear);
	kf_each(const kf_part, part, series->parts)
		for (const char *rest = part->message;
		     tags->len < MOST_TAGS &&
		     kf_pattern_match("(?m)^Fixes: ([0-9a-f]{12,40}) \\(\"(.+)\"\\)", rest, &found);
		     rest = found.start[0] + found.length[0]) {
			tag next = { part, kf_pattern_group(&found, 1),
				     kf_pattern_group(&found, 2) };

			g_array_append_val(tags, next);
		}
	return tags;
}

static GStrv ask_git(kflow_call *call, const GArray *tags)
{
	json_t *command = json_pack("[s, s, s, s, s]", "sh", "-c", script, "sh", FIRST_COMMIT);

	for (unsigned i = 0; i < tags->len; i++)
		json_array_append_new(command, json_string(g_array_index(tags, tag, i).id));

	g_autoptr(json_t) request = json_pack("{s:o, s:s, s:b, s:[s]}", "Command", command, "Side",
					      "none", "History", true, "Programs", "git");
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);
	return reply ? g_strsplit(kflow_string(reply, "Output", ""), "\n", -1) : NULL;
}

static void compare(inspection *in, const tag *given, const char *answer, bool knows_all)
{
	if (*answer && !kf_same_title(answer + 1, given->subject))
		complain(
			in, "fixes", given->part,
			"The Fixes: tag gives commit %.12s the wrong subject. Check the id, or write "
			"Fixes: %.12s (\"%.200s\")",
			given->id, given->id, answer + 1);
	else if (!*answer && knows_all)
		complain(
			in, "fixes", given->part,
			"The Fixes: tag names %.12s, which is no commit of this repository. Take the "
			"id from mainline, or from the maintainer's tree.",
			given->id);
	else if (!*answer)
		json_array_append_new(
			in->notes, json_sprintf("Commit %.12s could not be checked: the repository "
						"does not have the whole history of Linux.",
						given->id));
}

void check_fixed_commits(inspection *in)
{
	g_autoptr(GArray) tags = find_tags(in->series);
	g_auto(GStrv) answers = tags->len ? ask_git(in->call, tags) : NULL;

	if (tags->len && (!answers || g_strv_length(answers) <= tags->len)) {
		json_array_append_new(
			in->notes,
			json_sprintf("The commits that Fixes names were not looked up: %s",
				     kflow_error(in->call) ?: "git failed"));
		return;
	}
	/* A patch that is not applied may be for a tree that has more commits. */
	for (unsigned i = 0; i < tags->len; i++)
		if (in->series->is_applied || *answers[i + 1])
			compare(in, &g_array_index(tags, tag, i), answers[i + 1], *answers[0]);
}
