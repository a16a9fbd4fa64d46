#include "configure.h"

#include <string.h>

#include "lib/build/notes.h"
#include "scripts.h"

#define CONFIGURE_SECONDS 3600

static const char *const sanitizers[] = {
	"KASAN",
	"KMSAN",
	"KCSAN",
	"UBSAN",
	"KFENCE",
	"DEBUG_KMEMLEAK",
	"PROVE_LOCKING",
	"PROVE_RCU",
	"DEBUG_ATOMIC_SLEEP",
	"DEBUG_LIST",
	"DEBUG_OBJECTS",
	"DETECT_HUNG_TASK",
	"SOFTLOCKUP_DETECTOR",
	"FAULT_INJECTION",
	NULL,
};

/* GROUND is NULL for the side that is cached for all. What a patch made is never built upon. */
static json_t *run_configure(const kernel *self, kflow_side side, const json_t *ground)
{
	g_autoptr(json_t) request = kernel_request(self, side, configure_script, ground);

	put(request, "Key", json_pack("s+", "configure ", self->key));
	put(request, "Env", json_pack("{s:s}", "BASE", self->base_config));
	put(request, "Files", json_pack("{s:s}", "config", self->options));
	put(request, "Read", json_pack("[s]", ".config"));
	put(request, "Locate", json_pack("[s]", ".config"));
	put(request, "Progress", json_string("configuring"));
	put(request, "Timeout", json_integer(CONFIGURE_SECONDS));

	json_t *reply = run_command(self->call, request);
	if (succeeded(reply))
		kf_build_note(self->call, side, ".config", NULL, path_in(reply, ".config"));
	return reply;
}

static bool may_change_config(const json_t *paths)
{
	for (size_t i = 0; i < json_array_size(paths); i++) {
		const char *path = json_string_value(json_array_get(paths, i));

		if (strstr(path, "Kconfig") || strstr(path, "configs/") ||
		    g_str_has_prefix(path, "scripts/") || g_str_equal(path, "Makefile"))
			return true;
	}
	return false;
}

json_t *configure(const kernel *self, kflow_side side)
{
	g_autoptr(json_t) paths = kernel_changes(self, self->ground, side);
	g_autoptr(json_t) ground = paths ? run_configure(self, self->ground, NULL) : NULL;

	if (!ground || !may_change_config(paths))
		return g_steal_pointer(&ground);
	return run_configure(self, side, ground);
}

/* In a full config, these record what the toolchain and the tree could do. Nobody chose them. */
static bool is_probed(const char *name)
{
	static GRegex *probed;

	if (!probed)
		probed = g_regex_new(
			"^(CC|AS|LD|RUSTC|PAHOLE|GCC|CLANG|TOOLS)_(HAS|IS|CAN|NO|SUPPORT)|"
			"^(AS|HAVE|ARCH_(HAS|HAVE|SUPPORTS|WANTS?|USE))_|_VERSION(_TEXT)?$",
			0, 0, NULL);
	return g_regex_match(probed, name, 0, NULL);
}

static json_t *list_dropped(const kf_dotconfig *wanted, const kf_dotconfig *final)
{
	bool is_full = kf_dotconfig_is_full(wanted);
	json_t *dropped = json_array();

	for (guint i = 0; i < wanted->names->len; i++) {
		const char *name = wanted->names->pdata[i];
		const char *asked = kf_dotconfig_get(wanted, name);
		const char *got = kf_dotconfig_get(final, name);

		if (!g_str_equal(asked, got) && !(is_full && is_probed(name)))
			json_array_append_new(dropped, json_pack("{s:s, s:s, s:s}", "Name", name,
								 "Wanted", asked, "Got", got));
	}
	return dropped;
}

/* It is empty if configuring failed. */
static kf_dotconfig *final_config(const json_t *reply)
{
	g_autofree char *fault = NULL;
	kf_dotconfig *config =
		kf_dotconfig_parse(succeeded(reply) ? file_in(reply, ".config") : "", &fault);

	return config ? config : kf_dotconfig_parse("", NULL);
}

static json_t *unquote(const char *value)
{
	return *value == '"' ? json_stringn(value + 1, strlen(value) - 2) : json_string("");
}

json_t *describe_config(const kernel *self, const json_t *reply)
{
	g_autoptr(kf_dotconfig) final = final_config(reply);
	const char *text = file_in(reply, ".config");

	if (!attach_log(self->call, "configure.log", reply) ||
	    (succeeded(reply) && !kflow_attach(self->call, ".config", text, strlen(text))))
		return NULL;

	json_t *detectors = json_array();
	for (const char *const *name = sanitizers; *name; name++)
		if (kf_dotconfig_has(final, *name))
			json_array_append_new(detectors, json_string(*name));

	json_t *results = json_object();
	put(results, "TargetArch", json_string(self->arch->name));
	put(results, "CompilerVersion", unquote(kf_dotconfig_get(final, "CC_VERSION_TEXT")));
	put(results, "BaseConfig", json_string(self->base_config));
	put(results, "Sanitizers", detectors);
	put(results, "Dropped",
	    succeeded(reply) ? list_dropped(self->wanted, final) : json_array());
	put(results, "ConfigFile", json_string(path_in(reply, ".config")));
	put(results, "Make", json_incref(self->make));
	return results;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(kernel) self = { 0 };
	g_autoptr(json_t) reply =
		kernel_init(&self, call, args) ? configure(&self, self.side) : NULL;
	json_t *results = reply ? describe_config(&self, reply) : NULL;

	if (!results)
		return NULL;

	g_autoptr(kf_dotconfig) final = final_config(reply);
	g_auto(kf_diagnostics) found = diagnostics_in(reply);
	const json_t *required = json_object_get(args, "Require");
	json_t *missing = json_array();

	for (size_t i = 0; i < json_array_size(required); i++)
		if (!kf_dotconfig_has(final, json_string_value(json_array_get(required, i))))
			json_array_append(missing, json_array_get(required, i));
	put(results, "Configured", json_boolean(succeeded(reply)));
	put(results, "Errors", json_string(found.errors));
	put(results, "Missing", missing);
	put(results, "Layer", json_string(kflow_string(reply, "Layer", "")));
	return results;
}

const kflow_tool configure_tool = {
	KFLOW_TOOL_INIT,
	.name = "kernel-configure",
	.description = "Work out a kernel's final .config, in seconds and without building it.",
	.arguments = KFLOW_FIELDS(KERNEL_ARGUMENTS,
				  KFLOW_FIELD("Require", KFLOW_STRING | KFLOW_LIST | KFLOW_OPTIONAL,
					      "Options to look for in the final config")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Configured", KFLOW_BOOL, "Whether kconfig succeeded"),
		KFLOW_FIELD("Errors", KFLOW_STRING, "Why not"),
		KFLOW_FIELD("Missing", KFLOW_STRING | KFLOW_LIST, "Those of Require that are off"),
		KFLOW_FIELD("Layer", KFLOW_STRING, "The sandbox layer that holds the config"),
		CONFIG_RESULTS),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};
