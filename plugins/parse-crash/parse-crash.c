#include <kflow/plugin.h>
#include <string.h>

#include "lib/crash/crash.h"
#include "lib/fields.h"

static json_t *texts(char *const *strings, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_of(strings[i]));
	return list;
}

static json_t *stack(const GPtrArray *frames)
{
	json_t *list = json_array();

	for (unsigned i = 0; frames && i < frames->len; i++) {
		const kf_frame *frame = frames->pdata[i];

		json_array_append_new(
			list, json_pack("{so so sI sb}", "Function", json_of(frame->function),
					"File", json_of(frame->file), "Line",
					(json_int_t)frame->line, "Inline", frame->inlined));
	}
	return list;
}

static void describe_crash(json_t *results, const kf_crash *crash)
{
	const GPtrArray *titles = crash->alt_titles;

	json_object_set_new(results, "Crashed", json_boolean(crash->title));
	json_object_set_new(results, "Title", json_of(crash->title));
	json_object_set_new(results, "AltTitles",
			    titles ? texts((char **)titles->pdata, titles->len) : json_array());
	json_object_set_new(results, "Type", json_of(crash->type));
	json_object_set_new(results, "Corrupted", json_boolean(crash->corruption));
	json_object_set_new(results, "CorruptedReason", json_of(crash->corruption));
	json_object_set_new(results, "Function", json_of(crash->function));
	json_object_set_new(results, "GuiltyFile", json_of(crash->guilty_file));
	json_object_set_new(results, "Frames", stack(crash->frames));
	json_object_set_new(results, "AllocFrames", stack(crash->alloc_frames));
	json_object_set_new(results, "FreeFrames", stack(crash->free_frames));
	json_object_set_new(results, "OtherFrames", stack(crash->other_frames));
	json_object_set_new(results, "Report", json_of(crash->report));
	json_object_set_new(results, "Sanitizer", json_of(crash->sanitizer));
	json_object_set_new(
		results, "NeededConfigs",
		texts(crash->options, crash->options ? g_strv_length(crash->options) : 0));
}

static void describe_facts(json_t *results, const kf_crash_facts *facts)
{
	json_object_set_new(results, "Arch", json_of(facts->arch));
	json_object_set_new(results, "Compat", json_boolean(facts->compat));
	json_object_set_new(results, "KernelVersion", json_of(facts->kernel_version));
	json_object_set_new(results, "KernelCompiler", json_of(facts->compiler));
	json_object_set_new(results, "KernelCommit", json_of(facts->commit));
	json_object_set_new(results, "KernelTree", json_of(facts->tree));
	json_object_set_new(results, "ReportedBy", json_of(facts->reported_by));
	json_object_set_new(results, "DashboardURL", json_of(facts->dashboard_url));
	json_object_set_new(results, "ConfigURL", json_of(facts->config_url));
	json_object_set_new(results, "ReproCURL", json_of(facts->repro_c_url));
	json_object_set_new(results, "ReproSyzURL", json_of(facts->repro_syz_url));
	json_object_set_new(results, "ConsoleURL", json_of(facts->console_url));
	json_object_set_new(results, "DiskImageURL", json_of(facts->disk_image_url));
}

static json_t *parse_crash(G_GNUC_UNUSED kflow_call *call, const json_t *args)
{
	static const kf_crash no_crash;
	const json_t *log = json_object_get(args, "Log");
	g_autoptr(kf_crash_facts) facts = NULL;
	g_autoptr(kf_crash) crash =
		kf_crash_read(json_string_value(log), json_string_length(log), &facts);
	json_t *results = json_object();

	describe_crash(results, crash ? crash : &no_crash);
	describe_facts(results, facts);
	return results;
}

static const kflow_field frame_fields[] = {
	KFLOW_FIELD("Function", KFLOW_STRING, "Its name"),
	KFLOW_FIELD("File", KFLOW_STRING, "Empty unless the report is symbolised"),
	KFLOW_FIELD("Line", KFLOW_INT, "0 unless the report is symbolised"),
	KFLOW_FIELD("Inline", KFLOW_BOOL, "Whether it was inlined into the next frame"),
	{ .name = NULL },
};

#define STACK(NAME, DOC) KFLOW_FIELD(NAME, KFLOW_OBJECT | KFLOW_LIST, DOC, .fields = frame_fields)

static const kflow_field results[] = {
	KFLOW_FIELD("Crashed", KFLOW_BOOL, "Whether the log holds a crash"),
	KFLOW_FIELD("Title", KFLOW_STRING, "The title that syzbot would give it"),
	KFLOW_FIELD("AltTitles", KFLOW_STRING | KFLOW_LIST, "Other titles of the same bug"),
	KFLOW_FIELD("Type", KFLOW_STRING, "Such as KASAN-USE-AFTER-FREE-READ, WARNING or HANG"),
	KFLOW_FIELD("Corrupted", KFLOW_BOOL, "Whether the report is cut short or mixed up"),
	KFLOW_FIELD("CorruptedReason", KFLOW_STRING, "What is wrong with it"),
	KFLOW_FIELD("Function", KFLOW_STRING, "The function to blame"),
	KFLOW_FIELD("GuiltyFile", KFLOW_STRING, "The file to blame"),
	STACK("Frames", "Where it crashed or made the bad access, innermost first"),
	STACK("AllocFrames", "Where the memory was allocated"),
	STACK("FreeFrames", "Where the memory was freed"),
	STACK("OtherFrames", "The other side of a data race or a deadlock"),
	KFLOW_FIELD("Report", KFLOW_STRING, "The crash alone, without time stamps"),
	KFLOW_FIELD("Sanitizer", KFLOW_STRING, "The sanitizer that found it, if any"),
	KFLOW_FIELD("NeededConfigs", KFLOW_STRING | KFLOW_LIST,
		    "The Kconfig options without which a kernel prints no such report"),
	KFLOW_FIELD("Arch", KFLOW_STRING, "The kernel's architecture: amd64, arm64, ..."),
	KFLOW_FIELD("Compat", KFLOW_BOOL, "Whether the program was 32-bit, on a 64-bit kernel"),
	KFLOW_FIELD("KernelVersion", KFLOW_STRING, "The release that the report names"),
	KFLOW_FIELD("KernelCompiler", KFLOW_STRING, "The compiler that built the kernel"),
	KFLOW_FIELD("KernelCommit", KFLOW_STRING, "The commit that syzbot tested"),
	KFLOW_FIELD("KernelTree", KFLOW_STRING, "The git tree that holds it"),
	KFLOW_FIELD("ReportedBy", KFLOW_STRING, "The value for a Reported-by tag"),
	KFLOW_FIELD("DashboardURL", KFLOW_STRING, "The bug's page, for a Closes tag"),
	KFLOW_FIELD("ConfigURL", KFLOW_STRING, "The kernel's config"),
	KFLOW_FIELD("ReproCURL", KFLOW_STRING, "The reproducer in C"),
	KFLOW_FIELD("ReproSyzURL", KFLOW_STRING, "The reproducer as a syz program"),
	KFLOW_FIELD("ConsoleURL", KFLOW_STRING, "The whole console log"),
	KFLOW_FIELD("DiskImageURL", KFLOW_STRING, "The disk image that syzbot booted"),
	{ .name = NULL },
};

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "parse-crash",
	.description = "Finds the first kernel crash in a console log, a report or a syzbot mail, "
		       "and gives its title, its stacks and the file to blame.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Log", KFLOW_STRING, "The text to read")),
	.results = results,
	.run = parse_crash,
};

KFLOW_PLUGIN(KFLOW_NEEDS_NOTHING, &tool);
