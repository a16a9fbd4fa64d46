#include "lib/attempt/attempt.h"

#include "lib/crash/pattern.h"
#include "lib/crash/witness.h"
#include "lib/symbols/symbols.h"

/* Seconds for killed processes to go. syzbot's kernels take up to 286 s to report a hung task. */
#define PATIENCE 60
#define PATIENCE_FOR_HANG 300
/* A guest's clock can fall far behind on a busy host, and the supervisor goes by it. */
#define SLACK(SECONDS) (300 + (SECONDS) / 2)
#define TAIL_SIZE 2000

/* The titles of crashes that print no report. The first two are syzbot's. */
#define TITLE_DIED "lost connection to test machine"
#define TITLE_HUNG "no output from test machine"
#define TITLE_STUCK "reproducer stuck in the kernel"

/* The supervisor's first line, which comes before any of the reproducer's. */
#define WARNINGS_ARE_FATAL "supervisor: warnings are fatal\n"

/* Only what surely opens a report. Any other is found in the console once the time is up. */
static const char stop_on[] =
	"(?<![\\w-])BUG: |WARNING: CPU: |UBSAN: .* in |kernel BUG at |: [0-9a-f]+ \\[#\\d+\\]|"
	"INFO: task .* blocked|INFO: rcu_\\w+ .*detected.* stall|"
	"WARNING: (possible .*(lock|inversion)|inconsistent lock|suspicious RCU|bad unlock)";

typedef struct {
	kflow_call *call;
	const json_t *args, *setup;
	const char *expected_type; /* of the report's crash, or "" */
	bool is_wary;              /* the program may try to pass off a crash */
} attempt;

/* A kernel that was downloaded has no layer. */
static json_t *in_layer(const attempt *self, const char *path)
{
	const char *layer = text_of(self->args, "Layer");

	return json_pack("{s:s*, s:s}", "Layer", *layer ? layer : NULL, "Path", path);
}

static json_t *program(const attempt *self, const char *name, const char *layer)
{
	return json_pack("{s:s, s:s, s:s}", "Name", name, "Layer", text_of(self->setup, layer),
			 "Path", "repro");
}

static json_t *boot_and_run(const attempt *self)
{
	const json_t *setup = self->setup, *modules = json_object_get(self->args, "Modules");
	json_int_t seconds = kflow_int(setup, "ReproTime", 0);
	int patience = g_str_equal(self->expected_type, "HANG") ? PATIENCE_FOR_HANG : PATIENCE;
	g_autoptr(json_t) request = json_pack(
		"{s:s, s:o, s:[], s:I, s:I, s:s+, s:O*, s:[o, o], s:[s, s, o, o, s], s:I, s:i, s:i, s:[s]}",
		"Arch", text_of(setup, "TargetArch"), "Kernel",
		in_layer(self, text_of(self->args, "Kernel")), "Modules", "Memory",
		kflow_int(setup, "Memory", 0), "Cpus", kflow_int(setup, "Cpus", 2), "Cmdline",
		text_of(setup, "Cmdline"), self->is_wary ? " " KF_WITNESS_CMDLINE : "", "Devices",
		json_object_get(setup, "Devices"), "Files", program(self, "repro", "ReproLayer"),
		program(self, "supervisor", "SupervisorLayer"), "Command", "./supervisor",
		"./repro", json_sprintf("%" JSON_INTEGER_FORMAT, seconds),
		json_sprintf("%d", patience), self->is_wary ? "wary" : "trusting", "Time",
		seconds + patience + SLACK(seconds), "Linger", 1, "Quiet", 5, "StopOn", stop_on);

	for (size_t i = 0; i < json_array_size(modules); i++)
		json_array_append_new(
			json_object_get(request, "Modules"),
			in_layer(self, json_string_value(json_array_get(modules, i))));
	if (*text_of(setup, "Image"))
		json_object_set_new(request, "Image",
				    json_pack("{s:s}", "Path", text_of(setup, "Image")));
	return kflow_vm_run(self->call, request);
}

/* Only the sandbox can say in which of the stacked layers a file lies. */
static void add_modules(const attempt *self, kf_symbols *symbols)
{
	g_autoptr(json_t) request =
		json_pack("{s:[s], s:s, s:s, s:s, s:O}", "Command", "true", "Side", "none", "Key",
			  "modules", "Layer", text_of(self->args, "Layer"), "Locate",
			  json_object_get(self->args, "Modules"));
	g_autoptr(json_t) reply = kflow_sandbox_run(self->call, request);
	const char *name;
	json_t *path;

	json_object_foreach(json_object_get(reply, "Paths"), name, path)
		kf_symbols_add_module(symbols, json_string_value(path));
}

static char *symbolise(const attempt *self, const char *report)
{
	g_autoptr(kf_symbols) symbols = kf_symbols_open(text_of(self->args, "VmlinuxFile"), NULL);

	if (!symbols)
		return g_strdup(report);
	if (kf_pattern_match("/0x[0-9a-f]+ \\[\\w+\\]", report, NULL))
		add_modules(self, symbols);
	return kf_symbols_rewrite(symbols, report);
}

/* {"Title", "Report"} of the first crash in a member of REPLY, or NULL. */
static json_t *find_crash(const attempt *self, const json_t *reply, const char *member)
{
	const char *log = text_of(reply, member);
	g_autoptr(kf_crash) crash = kf_crash_parse(log, strlen(log));
	g_autofree char *report = crash ? symbolise(self, crash->report) : NULL;

	return crash ? json_pack("{s:o, s:o}", "Title", json_of(crash->title), "Report",
				 json_of(report))
		     : NULL;
}

/* The last whole lines of the first SIZE bytes of TEXT. */
static json_t *tail_of(const char *text, size_t size)
{
	const char *start = text + size - MIN(size, TAIL_SIZE);
	const char *newline = start > text ? memchr(start, '\n', TAIL_SIZE - 1) : NULL;

	start = newline ? newline + 1 : start;
	return kflow_text(start, text + size - start);
}

static json_t *unreported(const json_t *reply, const char *title)
{
	const char *console = text_of(reply, "Console");

	return json_pack("{s:s, s:o}", "Title", title, "Report", tail_of(console, strlen(console)));
}

/* Copies the supervisor's last line to RESULT, and returns its outcome, or "" if there is none. */
static char *read_supervisor(const json_t *reply, json_t *result)
{
	const char *output = text_of(reply, "Output");
	kf_groups found;

	if (kflow_int(reply, "ExitCode", -1) != 0 ||
	    !kf_pattern_match("\\nsupervisor: ([a-z-]+), runs (\\d+), status (-?\\d+)\\n\\z",
			      output, &found))
		return g_strdup("");
	json_object_update_new(
		result, json_pack("{s:I, s:I, s:o}", "Runs",
				  (json_int_t)g_ascii_strtoll(found.start[2], NULL, 10), "ExitCode",
				  (json_int_t)g_ascii_strtoll(found.start[3], NULL, 10), "Output",
				  tail_of(output, found.start[0] - output)));
	return kf_pattern_group(&found, 1);
}

static json_t *find_trouble(const attempt *self, const json_t *reply, const char *ending)
{
	const char *status = text_of(reply, "Status");
	json_t *crash = find_crash(self, reply, "Console");

	/* kmemleak prints nothing itself: the reproducer asks it, and prints the answer. */
	if (!crash && g_str_equal(self->expected_type, "LEAK"))
		crash = find_crash(self, reply, "Output");
	if (crash)
		return crash;
	if (*text_of(reply, "Matched"))
		return unreported(reply, text_of(reply, "Matched"));
	if (g_str_equal(status, "died"))
		return unreported(reply, TITLE_DIED);
	if (g_str_equal(status, "hung"))
		return unreported(reply, TITLE_HUNG);
	if (g_str_equal(status, "running") || g_str_equal(ending, "stuck"))
		return unreported(reply, TITLE_STUCK);
	return NULL;
}

static json_t *describe_failed_boot(const attempt *self, const json_t *reply)
{
	json_t *crash = find_crash(self, reply, "Console");

	return json_pack("{s:s, s:s, s:o}", "Outcome", "boot-failed", "Reason",
			 text_of(reply, "Reason"), "BootCrash",
			 crash ? crash : unreported(reply, ""));
}

static json_t *describe(const attempt *self, const json_t *reply)
{
	json_t *result = json_object();
	g_autofree char *ending = read_supervisor(reply, result);
	json_t *crash = find_trouble(self, reply, ending);
	bool ran = g_str_equal(ending, "ran");
	const char *reason = crash || ran                ? ""
			     : *ending                   ? text_of(result, "Output")
			     : *text_of(reply, "Reason") ? text_of(reply, "Reason")
							 : "it ended the program that watches it";

	json_object_update_new(result, json_pack("{s:s, s:s, s:o*, s:o*}", "Outcome",
						 crash ? "crashed"
						 : ran ? "ran"
						       : "not-run",
						 "Reason", reason, "Crash", crash, "BootCrash",
						 find_crash(self, reply, "BootConsole")));
	return result;
}

/* Leaves only the kernel's own lines in REPLY. Returns whether the others held a report. */
static bool keep_kernel_lines(json_t *reply)
{
	const char *boot_log = text_of(reply, "BootConsole"), *log = text_of(reply, "Console");
	bool is_marked = kf_console_is_marked(*boot_log ? boot_log : log);
	g_auto(kf_console) boot = kf_console_split(boot_log, is_marked);
	g_auto(kf_console) console = kf_console_split(log, is_marked);
	g_auto(kf_console) matched = kf_console_split(text_of(reply, "Matched"), is_marked);
	bool was_stopped_by_program = *matched.program;

	json_object_update_new(reply,
			       json_pack("{s:s, s:s, s:s}", "BootConsole", boot.kernel, "Console",
					 console.kernel, "Matched", matched.kernel));
	return was_stopped_by_program;
}

/* Why the attempt's crash, if it has one, is not to be believed; or NULL. */
static const char *find_doubt(const json_t *reply, bool was_printed)
{
	const char *log = text_of(reply, "Console"), *output = text_of(reply, "Output");
	const char *status = text_of(reply, "Status"), *request = kf_witness_request(log);
	bool survived = g_str_equal(status, "exited") || g_str_equal(status, "running");
	g_autoptr(kf_crash) logged = kf_crash_parse(log, strlen(log));
	g_autoptr(kf_crash) printed = kf_crash_parse(output, strlen(output));
	const kf_crash *crash = logged
					?: printed && g_str_equal(printed->type, "LEAK") ? printed
											 : NULL;

	if (request)
		return request;
	if (was_printed && !logged)
		return "the program wrote the report to the log itself";
	return crash ? kf_witness_doubt(crash, log, g_str_has_prefix(output, WARNINGS_ARE_FATAL),
					survived)
		     : NULL;
}

static json_t *describe_warily(const attempt *self, json_t *reply)
{
	const char *doubt = find_doubt(reply, keep_kernel_lines(reply));
	const char *output = kflow_string(reply, "Output", "");

	if (g_str_has_prefix(output, WARNINGS_ARE_FATAL))
		json_object_set_new(reply, "Output", json_of(output + strlen(WARNINGS_ARE_FATAL)));

	json_t *result = describe(self, reply);

	if (doubt && json_object_del(result, "Crash") == 0)
		json_object_update_new(
			result, json_pack("{s:s, s:s}", "Outcome", "refused", "Reason", doubt));
	json_object_set(result, "Console", json_object_get(reply, "Console"));
	return result;
}

json_t *kf_attempt_run(kflow_call *call, const json_t *args, const json_t *setup)
{
	const char *report = text_of(args, "CrashReport");
	g_autoptr(kf_crash) expected = kf_crash_read(report, strlen(report), NULL);
	attempt self = { call, args, setup, expected ? expected->type : "",
			 kflow_bool(setup, "Wary", false) };
	g_autoptr(json_t) reply = boot_and_run(&self);

	if (!reply)
		return NULL;
	if (g_str_equal(text_of(reply, "Status"), "boot-failed"))
		return describe_failed_boot(&self, reply);
	return self.is_wary ? describe_warily(&self, reply) : describe(&self, reply);
}
