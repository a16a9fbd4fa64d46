/* Tells `kflow doctor` which of the programs that build kernels a sandbox has. */
#include <kflow/plugin.h>
#include <string.h>

static const struct program {
	const char *name, *package, *purpose;
} programs[] = {
	{ "gcc", "gcc", "any build" },
	{ "make", "make", "any build" },
	{ "flex", "flex", "any build" },
	{ "bison", "bison", "any build" },
	{ "bc", "bc", "any build" },
	{ "perl", "perl", "checkpatch" },
	{ "clang", "clang, lld and llvm", "KMSAN, and kernels that were built with clang" },
	{ "pahole", "dwarves", "configs with BTF, such as syzbot's" },
	{ "aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross", "arm64" },
	{ "i686-linux-gnu-gcc", "gcc-i686-linux-gnu and libc6-dev-i386-cross",
	  "32-bit reproducers" },
};

/* Returns NULL if there is no sandbox to look in. */
static json_t *check(kflow_call *call, const struct program *program)
{
	json_auto_t *request =
		json_pack("{s:[s, s], s:s}", "Command", program->name, "--version", "Side", "none");
	json_auto_t *reply = kflow_sandbox_run(call, request);

	if (!reply)
		return NULL;

	const char *output = kflow_string(reply, "Output", "");
	const char *version = output + strspn(output, "\n");
	bool works = kflow_int(reply, "Status", 1) == 0;

	return json_pack("{s:s, s:b, s:o}", "Name", program->name, "Works", works, "Detail",
			 works ? kflow_text(version, strcspn(version, "\n"))
			       : json_sprintf("needed for %s; install %s", program->purpose,
					      program->package));
}

static json_t *check_all(kflow_call *call, const json_t *args)
{
	json_auto_t *checks = json_array();

	(void)args;
	for (size_t i = 0; i < sizeof(programs) / sizeof(*programs); i++)
		if (json_array_append_new(checks, check(call, &programs[i])) < 0)
			return NULL;
	return json_pack("{s:O}", "Checks", checks);
}

static const kflow_field check_fields[] = {
	KFLOW_FIELD("Name", KFLOW_STRING, "The program"),
	KFLOW_FIELD("Works", KFLOW_BOOL, "Whether it runs in the sandbox"),
	KFLOW_FIELD("Detail", KFLOW_STRING, "Its version, or what to install"),
	{ 0 },
};

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "doctor-toolchain",
	.description = "Says which compilers and build tools kernel builds can use here.",
	.results = KFLOW_FIELDS(KFLOW_FIELD("Checks", KFLOW_OBJECT | KFLOW_LIST,
					    "One for each program", .fields = check_fields)),
	.run = check_all,
};

KFLOW_PLUGIN(KFLOW_NEEDS_SANDBOX, &tool);
