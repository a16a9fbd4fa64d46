/* Turns finished tallies into a verdict, and says why. */
#include "lib/crash/crash.h"
#include "likeness.h"
#include "tally.h"

static const json_t *first_hit(const json_t *tally)
{
	return json_array_get(json_object_get(tally, "Crashes"), 0);
}

static void say_count(GString *text, const char *kernel, const json_t *tally)
{
	g_string_append_printf(text, "The %s kernel showed the crash in %d of %d attempts", kernel,
			       count_of(tally, "Hits"), count_of(tally, "Attempts"));
	if (first_hit(tally))
		g_string_append_printf(text, ": %s\n", text_of(first_hit(tally), "Title"));
	else
		g_string_append(text, ".\n");
	if (count_of(tally, "Excused"))
		g_string_append(text, "One boot failed without a report, and is not counted.\n");
}

static void say_output(GString *text, const json_t *attempt)
{
	g_autofree char *output = g_strstrip(g_strdup(text_of(attempt, "Output")));

	if (*output)
		g_string_append_printf(text, "Its output ended:\n%s\n", output);
}

/* Returns whether the reproducer failed. */
static bool say_run(GString *text, const trial *self, const char *doubt)
{
	const json_t *ran = json_object_get(self->tally, "Ran");
	int status = count_of(ran, "ExitCode"), runs = count_of(ran, "Runs");

	if (!ran)
		return false;
	g_string_append_printf(text, "An attempt lasted %d s, ",
			       count_of(self->setup, "ReproTime"));
	if (status < 0)
		g_string_append(text, "and the reproducer ran throughout.\n");
	else
		g_string_append_printf(text, "and ran the reproducer %d time%s.\n", runs,
				       runs == 1 ? "" : "s");
	if (status > 0) {
		g_string_append_printf(text, "Caution: the reproducer exited with status %d. %s\n",
				       status, doubt);
		say_output(text, ran);
	}
	return status > 0;
}

/* Returns whether the kernel booted. */
static bool say_failure(GString *text, const json_t *failure)
{
	bool booted = !g_str_equal(text_of(failure, "Outcome"), "boot-failed");

	g_string_append_printf(text, "%s: %s.\n",
			       booted ? "It booted, but did not run the reproducer"
				      : "It did not boot",
			       text_of(failure, "Reason"));
	return booted;
}

static void say_unrelated(GString *text, const trial *self, const json_t *other)
{
	g_autoptr(kf_crash) expected = kf_crash_read(self->report, strlen(self->report), NULL);

	g_string_append_printf(text, "It crashed with \"%s\", but the report ",
			       text_of(other, "Title"));
	if (expected)
		g_string_append_printf(text, "is of \"%s\". ", expected->title);
	else
		g_string_append(text, "does not name that crash. ");
	g_string_append(text, "If they are one bug, give this crash as the report.\n");
}

static void say_why_not(GString *text, const trial *self)
{
	const json_t *boot_crash = json_object_get(self->tally, "BootCrash");

	if (!say_run(text, self, "The config or the VM may lack what it needs."))
		g_string_append(text, "Check that this commit has the bug and the config has its "
				      "code and its detector. A rare or slow crash needs a larger "
				      "--repro-time or --repro-attempts.\n");
	if (boot_crash)
		g_string_append_printf(text,
				       "While booting it reported \"%s\", which may have silenced "
				       "the detector.\n",
				       text_of(boot_crash, "Title"));
}

static const char *judge_unpatched(const trial *self, GString *text, const json_t **crash)
{
	const json_t *failure = json_object_get(self->tally, "Failure");

	say_count(text, "unpatched", self->tally);
	if ((*crash = first_hit(self->tally)))
		return "";
	if ((*crash = json_object_get(self->tally, "Other"))) {
		say_unrelated(text, self, *crash);
	} else if (!failure) {
		say_why_not(text, self);
	} else if (!say_failure(text, failure)) {
		*crash = json_object_get(failure, "BootCrash");
		return "boot-failed";
	}
	return "not-reproduced";
}

static const char *judge_patched(const trial *self, GString *text, const json_t **crash)
{
	const json_t *failure = json_object_get(self->tally, "Failure");

	say_count(text, "unpatched", self->baseline);
	say_count(text, "patched", self->tally);
	if ((*crash = first_hit(self->tally)))
		return "still-crashes";
	if ((*crash = json_object_get(self->tally, "Other"))) {
		g_string_append_printf(text, "It failed in another way: %s\n",
				       text_of(*crash, "Title"));
		if (is_same_crash(*crash, json_object_get(self->baseline, "Other")))
			g_string_append(text, "So did the unpatched kernel at times.\n");
		return "other-crash";
	}
	if (failure) {
		if (!say_failure(text, failure))
			*crash = json_object_get(failure, "BootCrash");
		return "boot-failed";
	}
	g_string_append_printf(
		text, "A patch that changes nothing does as well with a chance of %.1f%%.\n",
		100 * chance_of_missing(self->baseline, count_of(self->tally, "Attempts")));
	say_run(text, self,
		"Check that the patch fixes the bug, and does not merely take away what the "
		"reproducer needs.");
	return "fixed";
}

json_t *conclude(const trial *self)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const json_t *crash = NULL;
	const char *verdict = self->baseline ? judge_patched(self, text, &crash)
					     : judge_unpatched(self, text, &crash);

	if (*verdict && *text_of(crash, "Report"))
		g_string_append_printf(text, "\n%s", text_of(crash, "Report"));
	return json_pack("{s:s, s:s, s:s, s:o}", "Verdict", verdict, "CrashTitle",
			 text_of(crash, "Title"), "Crash", text_of(crash, "Report"), "Details",
			 json_of(text->str));
}
