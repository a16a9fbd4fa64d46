/*
 * Scores a program by its attempts. A score is JSON, since the flow keeps the best one:
 *
 *   ReproC, Trial     the program and its machine
 *   Match, Crash      of the attempt that came nearest to the report, and its Console
 *   Attempts, Hits    how many there were, and how many showed the report's bug
 *   Details           all that in words
 */
#include "reproduce.h"

static void say_no_crash(const json_t *attempt, GString *why)
{
	const char *outcome = text_of(attempt, "Outcome"), *reason = text_of(attempt, "Reason");
	const char *at_boot = text_of(json_object_get(attempt, "BootCrash"), "Title");
	json_int_t status = kflow_int(attempt, "ExitCode", -1);

	if (g_str_equal(outcome, "refused"))
		g_string_append_printf(why, "The crash does not count: %s.", reason);
	else if (g_str_equal(outcome, "boot-failed"))
		g_string_append_printf(why, "The kernel did not boot: %s.", reason);
	else if (g_str_equal(outcome, "not-run"))
		g_string_append_printf(why, "The program did not run: %s.", reason);
	else if (status < 0)
		g_string_append(why, "The kernel did not crash, and the program ran throughout.");
	else
		g_string_append_printf(
			why, "The kernel did not crash, and the program exited with status %d.",
			(int)status);
	if (*at_boot)
		g_string_append_printf(
			why,
			" While booting it reported \"%s\", which does not count and "
			"may have silenced the detector.",
			at_boot);
}

kf_match attempt_match(const json_t *attempt, const kf_crash *reported, GString *why)
{
	const json_t *crash = json_object_get(attempt, "Crash");
	const char *text = text_of(crash, "Report"), *reason = "it left no report to compare";

	if (!crash) {
		say_no_crash(attempt, why);
		return KF_MATCH_NONE;
	}

	g_autoptr(kf_crash) seen = kf_crash_parse(text, strlen(text));
	kf_match match = seen ? kf_crash_compare(seen, reported, &reason) : KF_MATCH_UNRELATED;

	g_string_append_printf(why, "The kernel crashed with \"%s\": %s.", text_of(crash, "Title"),
			       reason);
	return match;
}

static bool shows_bug(const json_t *attempt, const kf_crash *reported)
{
	g_autoptr(GString) unused = g_string_new(NULL);

	return attempt_match(attempt, reported, unused) >= KF_MATCH_SAME_BUG;
}

static json_t *score(const json_t *args, const kf_crash *reported)
{
	const json_t *attempts = json_object_get(args, "Attempts"), *nearest = NULL;
	g_autoptr(GString) details = g_string_new(NULL);
	kf_match best = KF_MATCH_NONE;
	int hits = 0;

	kf_json_each(attempt, attempts) {
		g_autoptr(GString) why = g_string_new(NULL);
		kf_match match = attempt_match(attempt, reported, why);

		hits += match >= KF_MATCH_SAME_BUG;
		if (nearest && match <= best)
			continue;
		best = match;
		nearest = attempt;
		g_string_assign(details, why->str);
	}
	if (hits && shows_bug(json_object_get(args, "Idle"), reported)) {
		g_string_assign(details, "The crash does not count: with these boot parameters and "
					 "devices it comes without the program, too.");
		best = KF_MATCH_NONE;
		nearest = NULL;
		hits = 0;
	}
	g_string_append_printf(details, "\nThe report's bug showed in %d of %zu attempts.\n", hits,
			       json_array_size(attempts));
	return json_pack("{s:s, s:O, s:s, s:O*, s:s, s:i, s:i, s:s}", "ReproC",
			 text_of(args, "ReproC"), "Trial", json_object_get(args, "Trial"), "Match",
			 kf_match_name(best), "Crash", json_object_get(nearest, "Crash"), "Console",
			 hits ? text_of(nearest, "Console") : "", "Attempts",
			 (int)json_array_size(attempts), "Hits", hits, "Details", details->str);
}

static kf_match match_of(const json_t *score)
{
	return kf_match_named(text_of(score, "Match"));
}

static json_t *judge(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_crash) reported = read_report(args);

	if (!reported)
		return kflow_mistake(call, "CrashReport holds no crash");

	g_autoptr(json_t) latest = score(args, reported);
	const json_t *earlier = json_object_get(args, "Best");
	const json_t *best = match_of(earlier) > match_of(latest) ? earlier : latest;
	const json_t *trial = json_object_get(best, "Trial");
	const char *crash = text_of(json_object_get(latest, "Crash"), "Report");

	return json_pack(
		"{s:O, s:s++, s:s, s:s, s:I, s:I, s:s, s:s, s:{s:O*, s:O*, s:O*}}", "Best", best,
		"Feedback", text_of(latest, "Details"), *crash ? "\n" : "", crash, "BestC",
		text_of(best, "ReproC"), "Match", text_of(best, "Match"), "AttemptCount",
		kflow_int(best, "Attempts", 0), "Hits", kflow_int(best, "Hits", 0), "CrashTitle",
		text_of(json_object_get(best, "Crash"), "Title"), "Details",
		text_of(best, "Details"), "Machine", "Cpus", json_object_get(trial, "Cpus"),
		"Cmdline", json_object_get(trial, "Cmdline"), "Devices",
		json_object_get(trial, "Devices"));
}

const kflow_tool judge_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-judge",
	.description = "Compare a program's crashes with the report, and keep the best program.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "The crash to reproduce"),
		KFLOW_FIELD("ReproC", KFLOW_STRING, "The program"),
		KFLOW_FIELD("Trial", KFLOW_OBJECT, "From repro-accept"),
		KFLOW_FIELD("Attempts", KFLOW_OBJECT | KFLOW_LIST, "From repro-run"),
		KFLOW_FIELD("Idle", KFLOW_OBJECT | KFLOW_OPTIONAL,
			    "The attempt without the program"),
		KFLOW_FIELD("Best", KFLOW_OBJECT | KFLOW_OPTIONAL, "From the previous call")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Feedback", KFLOW_STRING, "How this program did"),
		KFLOW_FIELD("Best", KFLOW_OBJECT, "The best so far, for repro-bundle"),
		KFLOW_FIELD("BestC", KFLOW_STRING, "Its source"),
		KFLOW_FIELD("Match", KFLOW_STRING, "exact, same-bug, unrelated or none"),
		KFLOW_FIELD("AttemptCount", KFLOW_INT, "How often it was run"),
		KFLOW_FIELD("Hits", KFLOW_INT, "How often that showed the report's bug"),
		KFLOW_FIELD("CrashTitle", KFLOW_STRING, "Its crash, if any"),
		KFLOW_FIELD("Details", KFLOW_STRING, "The reasons and the counts"),
		KFLOW_FIELD("Machine", KFLOW_OBJECT, "Its Cpus, Cmdline and Devices")),
	.run = judge,
	.flags = KFLOW_TOOL_READ_ONLY,
};
