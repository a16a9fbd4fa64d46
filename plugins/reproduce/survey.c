/* Whether this tree and config have the code that crashed, before anything is built. */
#include "lib/build/dotconfig.h"
#include "lib/crash/pattern.h"
#include "lib/kbuild/kbuild.h"
#include "lib/locate/locate.h"
#include "reproduce.h"

typedef struct {
	kflow_call *call;
	const kf_crash *crash;
	kf_dotconfig *config;
	kf_kbuild *kbuild;
	GString *faults, *notes;
} survey;

static bool is_met(const kf_demand *demand, const kf_dotconfig *config)
{
	if (demand->is_unknown)
		return true;

	const char *value = kf_dotconfig_get(config, demand->name);
	return demand->values & (g_str_equal(value, "n")   ? KF_OFF
				 : g_str_equal(value, "m") ? KF_MODULE
							   : KF_BUILT_IN);
}

/* What the config lacks of the term that it comes nearest to. NULL if it lacks nothing. */
static char *find_lack(const kf_condition *when, const kf_dotconfig *config)
{
	g_autoptr(GString) least = NULL;

	for (unsigned i = 0; i < when->count; i++) {
		g_autoptr(GString) lack = g_string_new(NULL);

		for (unsigned j = 0; j < when->terms[i]->count; j++) {
			const kf_demand *demand = &when->terms[i]->demands[j];

			if (!is_met(demand, config))
				g_string_append_printf(lack, "%sCONFIG_%s=%c",
						       lack->len ? ", " : "", demand->name,
						       demand->values & KF_BUILT_IN ? 'y'
						       : demand->values & KF_MODULE ? 'm'
										    : 'n');
		}
		if (!least || lack->len < least->len) {
			GString *worse = least;

			least = lack;
			lack = worse;
		}
	}
	if (!least)
		return g_strdup("another architecture");
	return least->len ? g_strdup(least->str) : NULL;
}

/* A header's code is built with whatever includes it. */
static void check_built(survey *self, const char *function, const char *path)
{
	g_autofree char *lack = NULL;

	if (g_str_has_suffix(path, ".c"))
		lack = find_lack(kf_kbuild_file(self->kbuild, path).when, self->config);
	if (lack && !strstr(self->faults->str, path))
		g_string_append_printf(self->faults,
				       "\n  %s, which has %s, is not compiled. It takes %s.", path,
				       function, lack);
}

/* The file that has FRAME's function in this tree; NULL if that is unknown or after an error. */
static char *find_file(survey *self, const kf_frame *frame, bool is_blamed)
{
	g_autoptr(GHashTable) found = kf_locations_new();
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const char *name = kf_source_name(frame->function);
	bool has_file = frame->file && kflow_read(self->call, KFLOW_CURRENT, frame->file);

	g_ptr_array_add(names, (char *)name);
	if (has_file)
		kf_locate_in_file(self->call, frame->file, names, found);
	if (g_hash_table_size(found))
		return g_strdup(frame->file);
	if (!kf_locate_in_tree(self->call, names, found))
		return NULL;

	const kf_location *location = g_hash_table_lookup(found, name);
	if (location)
		return location->first && !location->twins ? g_strdup(location->path) : NULL;

	/* A macro may make up the name, so only a missing file is proof. */
	if (is_blamed && frame->file && !has_file)
		g_string_append_printf(self->faults,
				       "\n  The tree has neither %s nor the function %s. Give the "
				       "report's tree and commit with --src and --rev.",
				       frame->file, name);
	else
		g_string_append_printf(self->notes, "This tree's source does not name %s.\n", name);
	return has_file ? g_strdup(frame->file) : NULL;
}

static const kf_frame *blamed_frame(const kf_crash *crash)
{
	kf_each(kf_frame, frame, crash->frames)
		if (!g_strcmp0(frame->function, crash->function))
			return frame;
	return kf_stack_owner(crash->frames);
}

/* The bug also needs the code that freed the memory, or that it raced with. */
static void check_partner(survey *self, const GPtrArray *stack)
{
	const kf_frame *frame = kf_stack_owner(stack);
	g_autofree char *path = frame ? find_file(self, frame, false) : NULL;

	if (path)
		check_built(self, frame->function, path);
}

/* A crash that a VM has had needs no hardware, whatever its driver may serve. */
static bool came_from_vm(const kf_crash *crash)
{
	return kf_pattern_match("Hardware name: .*(?:QEMU|Google Compute Engine|dummy-virt|KVM)",
				crash->report, NULL);
}

static json_t *examine(survey *self, bool mind_hardware)
{
	const kf_crash *crash = self->crash;
	const kf_frame *frame = blamed_frame(crash);
	g_autofree char *path = frame ? find_file(self, frame, true) : NULL;
	g_autofree char *hardware = path && mind_hardware && !came_from_vm(crash)
					    ? find_hardware(self->call, path)
					    : NULL;

	if (path)
		check_built(self, frame->function, path);
	if (crash->guilty_file && kflow_read(self->call, KFLOW_CURRENT, crash->guilty_file))
		check_built(self, "a function of the stack", crash->guilty_file);
	if (strstr(crash->type, "USE-AFTER-FREE"))
		check_partner(self, crash->free_frames);
	if (g_str_equal(crash->sanitizer, "KCSAN"))
		check_partner(self, crash->other_frames);

	if (kf_kbuild_has_failed(self->kbuild) || kflow_cancelled(self->call))
		return NULL;
	if (self->faults->len && !hardware)
		return kflow_bad_input(
			self->call, "this kernel lacks the report's code, so nothing was built:%s",
			self->faults->str);
	return json_pack("{s:o, s:o, s:o}", "Hardware", json_of(hardware ? hardware : ""),
			 "Findings", json_of(self->notes->str), "MachineChoices",
			 machine_describe());
}

static kf_dotconfig *read_config(kflow_call *call, const json_t *args)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	g_autofree char *fault = NULL;

	if (!*text_of(args, "ConfigFile"))
		text = g_strdup(text_of(args, "KernelConfig"));
	else
		g_file_get_contents(text_of(args, "ConfigFile"), &text, NULL, &error);

	kf_dotconfig *config = text ? kf_dotconfig_parse(text, &fault) : NULL;
	if (!config)
		kflow_mistake(call, "%s", error ? error->message : fault);
	return config;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(kf_crash) crash = read_report(args);

	if (!crash || g_str_has_suffix(crash->title, " in corrupted"))
		return kflow_bad_input(call,
				       "the report has no backtrace to compare a crash with; give "
				       "the kernel's whole report, from its first line on");

	const kf_arch *arch = kf_arch_find(call, kflow_string(args, "TargetArch", "amd64"));
	g_autoptr(kf_dotconfig) config = arch ? read_config(call, args) : NULL;
	g_autoptr(kf_kbuild) kbuild = config ? kf_kbuild_open(call, KFLOW_CURRENT, arch) : NULL;
	g_autoptr(GString) faults = g_string_new(NULL);
	g_autoptr(GString) notes = g_string_new(NULL);
	survey self = { call, crash, config, kbuild, faults, notes };

	return kbuild ? examine(&self, kflow_bool(args, "CheckHardware", true)) : NULL;
}

const kflow_tool survey_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-survey",
	.description =
		"Stop if the kernel lacks a report's code, and name hardware that no VM has.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "A report, a log or syzbot's mail"),
		KFLOW_FIELD("ConfigFile", OPTIONAL_STRING, "From kernel-configure"),
		KFLOW_FIELD("KernelConfig", OPTIONAL_STRING, "Or the text of a final config"),
		KFLOW_FIELD("TargetArch", OPTIONAL_STRING, "By default amd64"),
		KFLOW_FIELD("CheckHardware", KFLOW_BOOL | KFLOW_OPTIONAL, "By default true")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Hardware", KFLOW_STRING,
			    "What the crash needs and no VM has, or empty"),
		KFLOW_FIELD("Findings", KFLOW_STRING, "Where the tree differs from the report's"),
		KFLOW_FIELD("MachineChoices", KFLOW_STRING,
			    "What a model may change about the VM")),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};
