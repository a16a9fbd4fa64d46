/* What to build for a crash report, where the user has not said. */
#include "crash-test.h"
#include "lib/arch/arch.h"
#include "lib/build/dotconfig.h"
#include "lib/crash/crash.h"

#define DAY (24 * 60 * 60)
#define MOST_ATTEMPTS 100
#define MOST_CPUS 64

__asm__(".pushsection .rodata\n"
	"supervisor_source: .incbin \"" SUPERVISOR_FILE "\"\n"
	".byte 0\n"
	".popsection");
extern const char supervisor_source[] __attribute__((visibility("hidden")));

static const struct guest {
	const char *arch, *option, *console;
	const char *compat_arch, *compat_option;
} guests[] = {
	{ "amd64", "X86_64", "SERIAL_8250_CONSOLE", "386", "IA32_EMULATION" },
	{ "arm64", "ARM64", "SERIAL_AMBA_PL011_CONSOLE", "arm", "COMPAT" },
};

/* Go's name for the argument FIELD, "" if that is left out, or NULL after an error. */
static const char *given_arch(kflow_call *call, const json_t *args, const char *field)
{
	if (!*text_of(args, field))
		return "";

	const kf_arch *arch = kf_arch_find(call, text_of(args, field));
	return arch ? arch->name : NULL;
}

/* A config outranks the report. "" leaves it to kernel-build, which knows more architectures. */
static const char *default_arch(const char *config_text, const kf_crash_facts *facts)
{
	g_autofree char *fault = NULL;
	g_autoptr(kf_dotconfig) config = kf_dotconfig_parse(config_text, &fault);

	for (size_t i = 0; config && i < G_N_ELEMENTS(guests); i++)
		if (kf_dotconfig_has(config, guests[i].option))
			return guests[i].arch;
	if (config && kf_dotconfig_is_full(config))
		return "";
	return facts->arch ? facts->arch : "amd64";
}

static bool has_clang(kflow_call *call)
{
	g_autoptr(json_t) request =
		json_pack("{s:[s], s:s, s:s, s:b, s:[s]}", "Command", "true", "Side", "none", "Key",
			  "", "CachedOnly", true, "Programs", "clang");
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);

	return reply;
}

/* Most crashes show with any compiler, so one that is not installed is no reason to stop. */
static const char *default_compiler(kflow_call *call, const kf_crash_facts *facts)
{
	if (!facts->compiler)
		return "";
	if (!strstr(facts->compiler, "clang"))
		return "gcc";
	return has_clang(call) ? facts->compiler : "";
}

static const struct guest *find_guest(const char *arch)
{
	for (size_t i = 0; i < G_N_ELEMENTS(guests); i++)
		if (g_str_equal(guests[i].arch, arch))
			return &guests[i];
	return NULL;
}

static json_t *list_needs(const kf_crash *crash, const struct guest *guest, const char *repro_arch)
{
	json_t *needs = json_array();

	for (char **option = crash ? crash->options : NULL; option && *option; option++)
		json_array_append_new(needs, json_string(*option));
	if (crash && (strstr(crash->type, "WARNING") || g_str_equal(crash->type, "BUG")))
		json_array_append_new(needs, json_string("BUG"));
	if (!guest)
		return needs;

	g_autoptr(json_t) basics =
		json_pack("[s, s, s, s]", "PRINTK", "BLK_DEV_INITRD", "BINFMT_ELF", guest->console);
	json_array_extend(needs, basics);
	if (g_str_equal(repro_arch, guest->compat_arch))
		json_array_append_new(needs, json_string(guest->compat_option));
	return needs;
}

static bool check_range(kflow_call *call, const json_t *args, const char *name, int most)
{
	json_int_t value = kflow_int(args, name, 1);

	if (value < 1 || value > most)
		kflow_bad_input(call, "%s must be from 1 to %d", name, most);
	return value >= 1 && value <= most;
}

static json_t *plan(kflow_call *call, const json_t *args)
{
	const char *report = text_of(args, "CrashReport"), *compiler = text_of(args, "Compiler");
	const char *arch = given_arch(call, args, "TargetArch");
	const char *repro_arch = arch ? given_arch(call, args, "ReproArch") : NULL;

	if (!repro_arch || !check_range(call, args, "ReproTime", DAY / 2) ||
	    !check_range(call, args, "ReproAttempts", MOST_ATTEMPTS) ||
	    !check_range(call, args, "Cpus", MOST_CPUS))
		return NULL;

	g_autoptr(kf_crash_facts) facts = NULL;
	g_autoptr(kf_crash) crash = kf_crash_read(report, strlen(report), &facts);

	if (!*arch)
		arch = default_arch(text_of(args, "KernelConfig"), facts);

	const struct guest *guest = find_guest(arch);
	if (!*repro_arch)
		repro_arch = guest && facts->compat ? guest->compat_arch : arch;

	json_t *needs = list_needs(crash, guest, repro_arch);
	return json_pack("{s:s, s:o, s:s, s:o, s:o, s:o, s:s}", "TargetArch", arch, "Compiler",
			 json_of(*compiler ? compiler : default_compiler(call, facts)), "ReproArch",
			 repro_arch, "ReportTitle", json_of(crash ? crash->title : ""), "Require",
			 needs, "EnableConfigs",
			 *text_of(args, "KernelConfig") ? json_array() : json_copy(needs),
			 "Supervisor", supervisor_source);
}

const kflow_tool plan_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-plan",
	.description =
		"Choose the architecture, compiler and options that a crash report calls for.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", OPTIONAL_STRING, "A report, a log or syzbot's mail"),
		KFLOW_FIELD("KernelConfig", OPTIONAL_STRING, "The text of the user's config"),
		KFLOW_FIELD("TargetArch", OPTIONAL_STRING, "The user's choice, which stands"),
		KFLOW_FIELD("Compiler", OPTIONAL_STRING, "The same"),
		KFLOW_FIELD("ReproArch", OPTIONAL_STRING, "The same"),
		KFLOW_FIELD("ReproTime", KFLOW_INT | KFLOW_OPTIONAL, "To be checked early"),
		KFLOW_FIELD("ReproAttempts", KFLOW_INT | KFLOW_OPTIONAL, "The same"),
		KFLOW_FIELD("Cpus", KFLOW_INT | KFLOW_OPTIONAL, "The same")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("TargetArch", KFLOW_STRING, "For kernel-build"),
		KFLOW_FIELD("Compiler", KFLOW_STRING, "For kernel-build"),
		KFLOW_FIELD("ReproArch", KFLOW_STRING, "For repro-build"),
		KFLOW_FIELD("ReportTitle", KFLOW_STRING, "The report's crash, if it has one"),
		KFLOW_FIELD("Require", STRINGS, "The options that the report and the VM need"),
		KFLOW_FIELD("EnableConfigs", STRINGS, "The same if no config is given, else none"),
		KFLOW_FIELD("Supervisor", KFLOW_STRING,
			    "The source of the program that runs the reproducer in the VM")),
	.run = plan,
	.flags = KFLOW_TOOL_READ_ONLY,
};
