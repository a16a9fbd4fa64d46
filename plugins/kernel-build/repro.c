#include <string.h>

#include "arch.h"
#include "build.h"

#define SOURCE_SIZE_LIMIT (16 << 20)
#define PROGRAM "repro"

/* Reproducers are often old, and newer compilers refuse what older ones only warned of. */
static const char *const arguments[] = {
	"-O1",
	"-static",
	"-pthread",
	"-Wno-error=implicit-function-declaration",
	"-Wno-error=implicit-int",
	"-Wno-error=int-conversion",
	"-Wno-error=incompatible-pointer-types",
	"-o",
	PROGRAM,
	"/in/repro.c",
	"-lm",
	NULL,
};

/* The compiler, and any option that selects the architecture. */
static json_t *find_compiler(kflow_call *call, const arch *target)
{
	bool is_386 = g_str_equal(target->name, "386");

	if (arch_is_native(target) && !is_386)
		return json_pack("[s]", "gcc");
	for (const char *const *triple = target->triples; *triple; triple++)
		if (has_programs(call, json_pack("[s+]", *triple, "-gcc"), NULL))
			return json_pack("[s+]", *triple, "-gcc");
	if (arch_is_native(target))
		return json_pack("[s, s]", "gcc", "-m32");
	return NULL;
}

static json_t *lack_compiler(kflow_call *call, const arch *target)
{
	return kflow_fail(call,
			  "a reproducer for %s needs a compiler with a static C library; install "
			  "gcc-%s and its libc6-dev-*-cross",
			  target->name, target->triples[0]);
}

static json_t *compile(kflow_call *call, json_t *command, const char *source, const char *log)
{
	json_t *program = json_array_get(command, 0);

	g_autoptr(json_t) request =
		json_pack("{s:O, s:[O], s:s, s:s, s:s, s:{s:s}, s:s*}", "Command", command,
			  "Programs", program, "Side", "none", "Folder", "/out", "Key",
			  "reproducer", "Files", "repro.c", source, "Log", log);
	return run_command(call, request);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *source = kflow_string(args, "ReproC", "");
	const char *name = kflow_string(args, "ReproArch", "");
	const char *fallback = kflow_string(args, "TargetArch", "");
	const arch *target = arch_named(call, *name ? "ReproArch" : "TargetArch",
					*name       ? name
					: *fallback ? fallback
						    : "amd64");

	if (!target)
		return NULL;
	if (strlen(source) > SOURCE_SIZE_LIMIT)
		return kflow_mistake(call, "ReproC is larger than %d MiB", SOURCE_SIZE_LIMIT >> 20);

	g_autoptr(json_t) command = find_compiler(call, target);
	if (!command)
		return lack_compiler(call, target);
	for (const char *const *word = arguments; *word; word++)
		json_array_append_new(command, json_string(*word));

	g_autoptr(json_t) reply = compile(call, command, source, "repro.log");
	if (!reply)
		return NULL;
	if (!succeeded(reply)) {
		/* The reproducer is to blame only if the simplest program compiles. */
		g_autoptr(json_t) trial =
			compile(call, command, "#include <errno.h>\nint main(void) {}\n", NULL);
		if (!succeeded(trial))
			return trial ? lack_compiler(call, target) : NULL;
	}

	bool built = succeeded(reply);
	g_auto(kf_diagnostics) found = diagnostics_in(reply);
	return json_pack("{s:b, s:s, s:s, s:s, s:s, s:O}", "Built", built, "Errors", found.errors,
			 "ReproArch", target->name, "Layer",
			 built ? kflow_string(reply, "Layer", "") : "", "Program",
			 built ? PROGRAM : "", "Compile", command);
}

const kflow_tool repro_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-build",
	.description = "Compile a C reproducer into a static program, for running in a VM.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("ReproC", KFLOW_STRING, "Its source"),
				  KFLOW_FIELD("ReproArch", KFLOW_STRING | KFLOW_OPTIONAL,
					      "amd64, 386, arm64, arm, ...; by default TargetArch"),
				  KFLOW_FIELD("TargetArch", KFLOW_STRING | KFLOW_OPTIONAL,
					      "The kernel's architecture; by default amd64")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Built", KFLOW_BOOL, "Whether it compiled"),
		KFLOW_FIELD("Errors", KFLOW_STRING, "Why not"),
		KFLOW_FIELD("ReproArch", KFLOW_STRING, "The architecture, by Go's name"),
		KFLOW_FIELD("Layer", KFLOW_STRING, "The sandbox layer that holds the program"),
		KFLOW_FIELD("Program", KFLOW_STRING, "Its path in the layer"),
		KFLOW_FIELD("Compile", KFLOW_STRING | KFLOW_LIST,
			    "The command, which makes /in/repro.c into ./repro")),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};
