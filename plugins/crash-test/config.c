/* Refuses a config with which the crash could never show, before anything is built. */
#include "crash-test.h"

static const struct {
	const char *options, *purpose;
} purposes[] = {
	{ "^(PRINTK|SERIAL_.*)$", "the VM's console" },
	{ "^(BLK_DEV_INITRD|BINFMT_ELF)$", "starting a program in the VM" },
	{ "^(IA32_EMULATION|COMPAT)$", "a 32-bit reproducer" },
	{ "", "the report's crash" },
};

static const char *purpose_of(const char *option)
{
	size_t i = 0;

	while (!g_regex_match_simple(purposes[i].options, option, 0, 0))
		i++;
	return purposes[i].purpose;
}

static bool was_dropped(const json_t *dropped, const char *option)
{
	for (size_t i = 0; i < json_array_size(dropped); i++)
		if (g_str_equal(text_of(json_array_get(dropped, i), "Name"), option))
			return true;
	return false;
}

static void advise(GString *text, const json_t *args, const char *option)
{
	g_string_append_printf(text, "\n  CONFIG_%s, which %s needs, is off. ", option,
			       purpose_of(option));
	if (g_str_equal(option, "KMSAN") && !strstr(text_of(args, "CompilerVersion"), "clang"))
		g_string_append(text, "Only clang has it: install clang 14 or later, give "
				      "--compiler clang, and have CONFIG_KMSAN=y in the config.");
	else if (was_dropped(json_object_get(args, "Dropped"), option))
		g_string_append(text,
				"`make olddefconfig` dropped it: turn on what it depends on, "
				"turn off what it conflicts with, or give another --compiler.");
	else
		g_string_append_printf(text, "Add CONFIG_%s=y to the config.", option);
}

static json_t *check(kflow_call *call, const json_t *args)
{
	const json_t *missing = json_object_get(args, "Missing");
	const char *arch = text_of(args, "TargetArch");

	if (*text_of(args, "Errors"))
		return kflow_fail(call, "the unpatched kernel cannot be configured:\n%s",
				  text_of(args, "Errors"));
	if (!g_str_equal(arch, "amd64") && !g_str_equal(arch, "arm64"))
		return kflow_bad_input(
			call,
			"a VM boots amd64 and arm64 kernels, and this one is for %s; "
			"give --target-arch and a config for one of them",
			arch);
	if (!json_array_size(missing))
		return json_object();

	g_autoptr(GString) text = g_string_new(NULL);
	for (size_t i = 0; i < json_array_size(missing); i++)
		advise(text, args, json_string_value(json_array_get(missing, i)));
	return kflow_bad_input(call, "this config cannot show the crash, so nothing was built:%s",
			       text->str);
}

const kflow_tool config_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-check-config",
	.description = "Stop, and say what to do, if kernel-configure found a needed option off.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Missing", STRINGS, "From kernel-configure"),
		KFLOW_FIELD("TargetArch", KFLOW_STRING, "The same"),
		KFLOW_FIELD("Dropped", KFLOW_OBJECT | KFLOW_LIST | KFLOW_OPTIONAL, "The same"),
		KFLOW_FIELD("CompilerVersion", OPTIONAL_STRING, "The same"),
		KFLOW_FIELD("Errors", OPTIONAL_STRING, "The same")),
	.run = check,
	.flags = KFLOW_TOOL_READ_ONLY,
};
