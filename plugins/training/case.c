/* One case: the advisor's inputs, and what it should have answered. */
#include <string.h>

#include "lib/crash/pattern.h"
#include "lib/taxonomy/sentences.h"
#include "training.h"

static const char select_versions[] =
	"SELECT subject, body, diff, v.version, changelog, message FROM versions v"
	" JOIN messages ON id = message WHERE bug = ? AND series = 1 AND v.version >= ? ORDER BY 4";

static const char select_reviews[] =
	"SELECT group_concat(text, char(10, 10)) FROM (SELECT text FROM reviews"
	" WHERE bug = ?1 AND series = 1 AND version = ?2 AND part IN"
	" (0, (SELECT part FROM parts WHERE bug = ?1 AND message = ?3)) ORDER BY date, message)";

static void draft_clear(draft *patch)
{
	g_free(patch->subject);
	g_free(patch->description);
	kf_fix_free(patch->change);
}

static void history_clear(history *story)
{
	kf_crash_free(story->crash);
	draft_clear(&story->candidate);
	draft_clear(&story->next);
	draft_clear(&story->final);
	g_free(story->reviews);
	g_free(story->changelog);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(history, history_clear)

/* What git would make the commit message: all above the line of three dashes. */
static char *message_in(const char *body)
{
	kf_groups line;

	return kf_pattern_match("(?m)^---\\s*$", body, &line)
		       ? g_strndup(body, line.start[0] - body)
		       : g_strdup(body);
}

/* ROW begins with a subject, a body and a diff. */
static draft draft_of(kf_row *row)
{
	return (draft){ g_strdup(kf_row_text(row, 0)), message_in(kf_row_text(row, 1)),
			kf_fix_parse(kf_row_text(row, 2)) };
}

/* Returns the candidate as a mail, or NULL if there is no such version. */
static char *load_history(history *story, kf_memory *memory, const char *bug, int version)
{
	char *mail = NULL;

	kf_each_row(row, memory, "SELECT title, description, diff FROM fixes WHERE bug = ?", "s",
		    bug)
		story->final = draft_of(row);

	bool described = story->final.description && *story->final.description;

	kf_each_row(row, memory, select_versions, "si", bug, version) {
		if (!mail && kf_row_int(row, 3) != version)
			break;
		if (!mail) {
			story->candidate = draft_of(row);
			story->reviews = kf_memory_text(memory, select_reviews, "sis", bug, version,
							kf_row_text(row, 5));
			mail = g_strdup_printf("Subject: %s\n\n%s---\n%s", story->candidate.subject,
					       story->candidate.description, kf_row_text(row, 2));
			continue;
		}
		if (!story->next.change) {
			story->next = draft_of(row);
			story->changelog =
				kf_changelog_entry(kf_row_text(row, 4), kf_row_int(row, 3));
		}
		/* A dataset may give a fix's title alone. The last version tells the rest. */
		if (!described) {
			g_free(story->final.description);
			story->final.description = message_in(kf_row_text(row, 1));
		}
	}
	return mail;
}

static json_t *prepare(kflow_call *call, const json_t *args)
{
	const char *bug = kflow_string(args, "Bug", "");
	int version = (int)kflow_int(args, "Version", 0);
	g_autoptr(kf_taxonomy) taxonomy = kf_taxonomy_open(call);
	if (!taxonomy)
		return NULL;

	g_autoptr(kf_memory) memory = kf_memory_open(call);
	if (!memory)
		return NULL;

	g_auto(history) story = {};
	g_autofree char *mail = load_history(&story, memory, bug, version);
	g_autofree char *report = kf_memory_text(
		memory, "SELECT text FROM reports WHERE bug = ? AND position = 1", "s", bug);
	if (!kf_memory_ok(memory))
		return NULL;
	if (!report || !story.next.change || !story.final.change)
		return kflow_mistake(
			call,
			"the memory has no bug '%s' with a report, a fix, and a v%d that was revised",
			bug, version);

	kf_classes requests;

	story.crash = kf_crash_parse(report, strlen(report));
	json_t *results = answer_for(taxonomy, &story, &requests);

	json_object_set_new(results, "CrashReport", kflow_text(report, strlen(report)));
	json_object_set_new(results, "CandidatePatch", kflow_text(mail, strlen(mail)));
	json_object_set_new(results, "Requests", kf_rules_json(taxonomy->requests, requests));
	return results;
}

const kflow_tool case_tool = {
	KFLOW_TOOL_INIT,
	.name = "training-case",
	.description =
		"Gives one version of a fix, and the advice that its later history suggests.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Bug", KFLOW_STRING, "The bug's id"),
				  KFLOW_FIELD("Version", KFLOW_INT, "One that was revised")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "The bug's report"),
		KFLOW_FIELD("CandidatePatch", KFLOW_STRING, "That version, as a mail"),
		KFLOW_FIELD("RootCause", KFLOW_STRING, "From the accepted fix's place and message"),
		KFLOW_FIELD("Constraints", KFLOW_STRING, "From the reviews of that version"),
		KFLOW_FIELD("Strategy", KFLOW_STRING,
			    "From the accepted fix's message and patterns"),
		KFLOW_FIELD("Pitfalls", KFLOW_STRING, "From the reviews and the next version"),
		KFLOW_FIELD("Requests", KFLOW_STRING | KFLOW_LIST,
			    "The requests about process that Pitfalls holds")),
	.run = prepare,
};
