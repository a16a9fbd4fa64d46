/* Counts attempts, and decides how many more it takes. */
#include "tally.h"

#include "likeness.h"

/* Hits end early and clean attempts do not. Four hits in four bring the latter down to two. */
#define HITS_WANTED 4
#define RISK 0.05
/* A small first wave spares the rest if the kernel does not boot or crashes at once. */
#define FIRST_WAVE 2
#define WAVE 8

/* Laplace's rule of succession, once for each attempt: every hit rate is as likely beforehand. */
double chance_of_missing(const json_t *baseline, int attempts)
{
	int tries = count_of(baseline, "Attempts"), misses = tries - count_of(baseline, "Hits");
	double chance = 1;

	for (int i = 0; i < attempts; i++)
		chance *= (misses + i + 1.0) / (tries + i + 2.0);
	return chance;
}

static int attempts_needed(const json_t *baseline)
{
	int attempts = 1;

	while (chance_of_missing(baseline, attempts) > RISK)
		attempts++;
	return attempts;
}

static bool holds_crash(const json_t *tally, const json_t *crash)
{
	const json_t *known = json_object_get(tally, "Crashes");

	for (size_t i = 0; i < json_array_size(known); i++)
		if (is_same_crash(json_array_get(known, i), crash))
			return true;
	return false;
}

static bool is_hit(const trial *self, const json_t *crash, bool at_boot)
{
	if (!crash)
		return false;
	if (self->baseline)
		return holds_crash(self->baseline, crash);
	return *self->report ? is_reported(crash, self->report) : !at_boot;
}

static void keep_first(json_t *tally, const char *name, const json_t *value)
{
	if (value && !json_object_get(tally, name))
		json_object_set(tally, name, (json_t *)value);
}

static void count(json_t *tally, const char *name)
{
	json_object_set_new(tally, name, json_integer(count_of(tally, name) + 1));
}

static void add_hit(json_t *tally, const json_t *crash)
{
	count(tally, "Hits");
	if (!holds_crash(tally, crash))
		json_array_append(json_object_get(tally, "Crashes"), (json_t *)crash);
}

/* A new report at boot is the patch's fault. It also silences KASAN and lockdep for good. */
static bool is_new_at_boot(const trial *self, const json_t *crash)
{
	return self->baseline && crash &&
	       !is_same_crash(crash, json_object_get(self->baseline, "BootCrash"));
}

/* On a busy host, a sound kernel now and then stalls while booting. Only a second time counts. */
static bool is_excused(const json_t *tally, const json_t *attempt)
{
	return g_str_equal(text_of(attempt, "Outcome"), "boot-failed") &&
	       !*text_of(json_object_get(attempt, "BootCrash"), "Title") &&
	       !count_of(tally, "Excused");
}

static void add_attempt(const trial *self, const json_t *attempt)
{
	const json_t *crash = json_object_get(attempt, "Crash");
	const json_t *boot_crash = json_object_get(attempt, "BootCrash");
	const char *outcome = text_of(attempt, "Outcome");

	if (is_excused(self->tally, attempt)) {
		count(self->tally, "Excused");
		return;
	}
	count(self->tally, "Attempts");
	keep_first(self->tally, "BootCrash", boot_crash);
	if (is_hit(self, crash, false))
		add_hit(self->tally, crash);
	else if (is_hit(self, boot_crash, true))
		add_hit(self->tally, boot_crash);
	else if (crash)
		keep_first(self->tally, "Other", crash);
	else if (!g_str_equal(outcome, "ran"))
		keep_first(self->tally, "Failure", attempt);
	else if (is_new_at_boot(self, boot_crash))
		keep_first(self->tally, "Other", boot_crash);
	else
		keep_first(self->tally, "Ran", attempt);
}

static int attempts_left(const trial *self)
{
	const json_t *tally = self->tally;
	int done = count_of(tally, "Attempts"), hits = count_of(tally, "Hits");
	int bound = count_of(self->setup, "ReproAttempts");
	bool failed = json_object_get(tally, "Failure");

	if (self->baseline)
		return hits || failed || json_object_get(tally, "Other")
			       ? 0
			       : attempts_needed(self->baseline) - done;
	if (!hits)
		return failed ? 0 : MIN(bound - done, HITS_WANTED);
	return MIN(2 * bound - done, HITS_WANTED - hits);
}

static json_t *next_wave(const trial *self)
{
	int done = count_of(self->tally, "Attempts");
	int size = MIN(attempts_left(self), done ? WAVE : FIRST_WAVE);
	json_t *wave = json_array();

	for (int i = 1; i <= size; i++)
		json_array_append_new(wave, json_integer(done + i));
	return wave;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const json_t *attempts = json_object_get(args, "Attempts");
	const json_t *earlier = json_object_get(args, "Tally");
	const char *report = text_of(args, "CrashReport");
	trial self = { json_object_get(args, "Setup"), report + strspn(report, " \t\r\n"),
		       json_object_get(args, "Baseline"), NULL };

	if (self.baseline && count_of(self.baseline, "Hits") < 1)
		return kflow_mistake(call, "Baseline has no hit, so there is nothing to test for");

	self.tally = earlier ? json_deep_copy(earlier) : json_pack("{s:[]}", "Crashes");
	for (size_t i = 0; i < json_array_size(attempts); i++)
		add_attempt(&self, json_array_get(attempts, i));

	json_t *wave = next_wave(&self);
	json_t *results = json_array_size(wave) ? json_object() : conclude(&self);

	json_object_set_new(results, "Tally", self.tally);
	json_object_set_new(results, "Wave", wave);
	return results;
}

const kflow_tool tally_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-tally",
	.description = "Count a reproducer's attempts, then ask for more or give the verdict.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Setup", KFLOW_OBJECT, "From the flow prepare-repro"),
		KFLOW_FIELD("CrashReport", OPTIONAL_STRING,
			    "The crash to look for; by default any"),
		KFLOW_FIELD("Baseline", KFLOW_OBJECT | KFLOW_OPTIONAL,
			    "For a patched kernel, the Tally of the unpatched one"),
		KFLOW_FIELD("Tally", KFLOW_OBJECT | KFLOW_OPTIONAL, "From the previous call"),
		KFLOW_FIELD("Attempts", KFLOW_OBJECT | KFLOW_LIST | KFLOW_OPTIONAL,
			    "From repro-run, since that call")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Tally", KFLOW_OBJECT, "All attempts so far, summed up"),
		KFLOW_FIELD("Wave", KFLOW_INT | KFLOW_LIST,
			    "The numbers of the attempts to make next. With none, the rest is set"),
		KFLOW_FIELD(
			"Verdict", OPTIONAL_STRING,
			"As test-patch gives it; empty if an unpatched kernel showed the crash"),
		KFLOW_FIELD("CrashTitle", OPTIONAL_STRING, "The crash that decided it, if any"),
		KFLOW_FIELD("Crash", OPTIONAL_STRING, "Its report, symbolised"),
		KFLOW_FIELD("Details", OPTIONAL_STRING, "The counts and the reasons")),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};
