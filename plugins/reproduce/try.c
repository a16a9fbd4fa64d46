/* Takes a model's program: to run it once, or to ready it for the attempts that count. */
#include "lib/attempt/attempt.h"
#include "lib/build/diagnostics.h"
#include "reproduce.h"

#define SOURCE_SIZE_LIMIT (1 << 20)
#define DEFAULT_SECONDS 20
#define LOG_TAIL 3000

#define PROGRAM_ARGUMENTS                                                               \
	KFLOW_FIELD("ReproC", KFLOW_STRING, "The whole program"),                       \
		KFLOW_FIELD("BootParameters", STRINGS | KFLOW_OPTIONAL,                 \
			    "From the list, one each"),                                 \
		KFLOW_FIELD("ExtraDevices", STRINGS | KFLOW_OPTIONAL, "From the list"), \
		KFLOW_FIELD("CpuCount", KFLOW_INT | KFLOW_OPTIONAL, "The VM's processors")

/* The layer that holds the program. Code that does not compile is the caller's mistake. */
static json_t *compile(kflow_call *call, const json_t *setup, const char *source)
{
	json_t *command = json_object_get(setup, "Compile");

	if (strlen(source) > SOURCE_SIZE_LIMIT)
		return kflow_mistake(call, "ReproC is larger than %d MiB", SOURCE_SIZE_LIMIT >> 20);
	if (!json_array_size(command))
		return kflow_mistake(call, "Setup must come from the flow prepare-repro");

	g_autoptr(json_t) request =
		json_pack("{s:O, s:[O], s:s, s:s, s:s, s:{s:s}}", "Command", command, "Programs",
			  json_array_get(command, 0), "Side", "none", "Folder", "/out", "Key",
			  "reproducer", "Files", "repro.c", source);
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);

	if (!reply)
		return NULL;
	if (kflow_int(reply, "Status", -1) == 0)
		return json_of(text_of(reply, "Layer"));

	g_auto(kf_diagnostics) found = kf_diagnostics_read(text_of(reply, "Output"), true);
	return kflow_mistake(call, "the program does not compile:\n%s", found.errors);
}

/* The Setup for attempts with the program and the machine that ARGS describe. */
static json_t *prepare(kflow_call *call, const json_t *args)
{
	g_autoptr(json_t) trial = machine_apply(call, json_object_get(args, "Setup"), args);
	json_t *layer = trial ? compile(call, trial, text_of(args, "ReproC")) : NULL;

	if (!layer)
		return NULL;
	json_object_update_new(trial, json_pack("{s:o, s:b}", "ReproLayer", layer, "Wary", true));
	return g_steal_pointer(&trial);
}

static json_t *tail_of(const char *text)
{
	size_t size = strlen(text);

	return json_of(text + size - MIN(size, LOG_TAIL));
}

static json_t *try(kflow_call *call, const json_t *args)
{
	json_int_t most = kflow_int(json_object_get(args, "Setup"), "ReproTime", 0);
	json_int_t seconds = kflow_int(args, "Seconds", DEFAULT_SECONDS);
	g_autoptr(kf_crash) reported = read_report(args);

	if (!reported)
		return kflow_mistake(call, "CrashReport holds no crash");

	g_autoptr(json_t) trial = prepare(call, args);
	if (!trial)
		return NULL;
	json_object_set_new(trial, "ReproTime", json_integer(CLAMP(seconds, 1, most)));

	g_autoptr(json_t) attempt = kf_attempt_run(call, args, trial);
	if (!attempt)
		return NULL;

	g_autoptr(GString) why = g_string_new(NULL);
	kf_match match = attempt_match(attempt, reported, why);
	const char *crash = text_of(json_object_get(attempt, "Crash"), "Report");

	return json_pack("{s:s, s:s, s:s, s:o}", "Match", kf_match_name(match), "Reason", why->str,
			 "Output", text_of(attempt, "Output"), "KernelLog",
			 *crash ? json_of(crash) : tail_of(text_of(attempt, "Console")));
}

const kflow_tool try_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-try",
	.description = "Compile a C program, run it in a fresh VM, and compare any crash with the "
		       "report. Several calls in one turn run side by side.",
	.arguments = KFLOW_FIELDS(PROGRAM_ARGUMENTS,
				  KFLOW_FIELD("Seconds", KFLOW_INT | KFLOW_OPTIONAL,
					      "How long to run it, again and again; by default 20"),
				  KF_ATTEMPT_ARGUMENTS),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Match", KFLOW_STRING, "exact, same-bug, unrelated or none"),
		KFLOW_FIELD("Reason", KFLOW_STRING, "What happened"),
		KFLOW_FIELD("Output", KFLOW_STRING,
			    "The end of the program's, if the kernel lived"),
		KFLOW_FIELD("KernelLog", KFLOW_STRING, "The symbolised crash, or the log's end")),
	.run = try,
	.flags = KFLOW_TOOL_READ_ONLY,
};

/* The same machine with the idle program, if it has settings that might crash by themselves. */
static json_t *make_control(const json_t *setup, const json_t *trial)
{
	if (!*text_of(trial, "Cmdline") && !json_array_size(json_object_get(trial, "Devices")))
		return json_object();

	json_t *control = json_deep_copy(trial);

	json_object_set(control, "ReproLayer", json_object_get(setup, "ReproLayer"));
	return control;
}

static json_t *accept(kflow_call *call, const json_t *args)
{
	const json_t *setup = json_object_get(args, "Setup");

	if (!*text_of(args, "ReproC"))
		return json_pack("{s:{}, s:{}, s:[]}", "Trial", "Control", "Wave");

	json_t *trial = prepare(call, args);
	if (!trial)
		return NULL;

	json_t *wave = json_array();
	for (json_int_t i = 1; i <= kflow_int(setup, "ReproAttempts", 1); i++)
		json_array_append_new(wave, json_integer(i));
	return json_pack("{s:o, s:o, s:o}", "Trial", trial, "Control", make_control(setup, trial),
			 "Wave", wave);
}

const kflow_tool accept_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-accept",
	.description =
		"Check and compile the program that a model hands in. An empty one gives up.",
	.arguments = KFLOW_FIELDS(
		PROGRAM_ARGUMENTS,
		KFLOW_FIELD("Setup", KFLOW_OBJECT, "From prepare-repro, with an idle program")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Trial", KFLOW_OBJECT, "The Setup for repro-run"),
		KFLOW_FIELD("Control", KFLOW_OBJECT,
			    "The same without the program, if that is due"),
		KFLOW_FIELD("Wave", KFLOW_INT | KFLOW_LIST, "The numbers of the attempts to make")),
	.run = accept,
	.flags = KFLOW_TOOL_READ_ONLY,
};
