/* Writes a reproducer, and all that running it again takes, into a folder. */
#include <errno.h>
#include <glib/gstdio.h>

#include "reproduce.h"

#define FORMAT 1
#define NAME_LENGTH 16

static json_t *find_commit(kflow_call *call)
{
	g_autoptr(json_t) request = json_pack("{s:[s, s, s], s:s, s:b, s:[s]}", "Command", "sh",
					      "-c", "git rev-parse HEAD 2>/dev/null", "Side",
					      "none", "History", true, "Programs", "git");
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);
	const char *output = text_of(reply, "Output");

	if (reply && kflow_int(reply, "Status", -1) != 0)
		return kflow_fail(call, "git cannot name the workspace's commit");
	return reply ? json_stringn(output, strcspn(output, "\n")) : NULL;
}

/* What --patch or --worktree put over the commit. NULL after an error. */
static const kflow_bytes *find_change(kflow_call *call)
{
	static const kflow_bytes nothing = { "", 0 };
	const char *committed, *id = kflow_side_id(call, KFLOW_START, &committed);

	if (!id)
		return NULL;
	return g_str_equal(id, committed) ? &nothing
					  : kflow_diff(call, KFLOW_BASE, KFLOW_START, NULL);
}

/* In a file of inputs, a string that starts with "@" would name a file. */
static void add_input(json_t *inputs, const char *name, const json_t *value)
{
	const char *text = json_string_value(value);

	if (text && *text)
		json_object_set_new(inputs, name, json_pack("s+", *text == '@' ? "@" : "", text));
	else if (json_integer_value(value) || json_array_size(value))
		json_object_set(inputs, name, (json_t *)value);
}

static json_t *list_inputs(const json_t *args, const json_t *trial)
{
	static const char *const settings[] = { "TargetArch", "ReproArch", "ReproTime", "Image",
						"Memory",     "Cpus",      "Cmdline",   "Devices" };
	json_t *inputs = json_pack("{s:s, s:s, s:s}", "ReproC", "@repro.c", "KernelConfig",
				   "@kernel.config", "CrashReport", "@report.txt");

	add_input(inputs, "Compiler", json_object_get(args, "Compiler"));
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		add_input(inputs, settings[i], json_object_get(trial, settings[i]));
	return inputs;
}

/* Takes COMMIT. */
static json_t *summarise(const json_t *args, const json_t *best, json_t *commit)
{
	json_int_t attempts = kflow_int(best, "Attempts", 1), hits = kflow_int(best, "Hits", 0);

	return json_pack("{s:i, s:o, s:s, s:s, s:s, s:I, s:I, s:f}", "Format", FORMAT, "Commit",
			 commit, "CompilerVersion", text_of(args, "CompilerVersion"), "CrashTitle",
			 text_of(json_object_get(best, "Crash"), "Title"), "Match",
			 text_of(best, "Match"), "Attempts", attempts, "Hits", hits, "HitRate",
			 (double)hits / (double)MAX(attempts, 1));
}

/* Takes VALUE. */
static json_t *as_file(json_t *value)
{
	g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(3));

	json_decref(value);
	return json_pack("s+", text, "\n");
}

/* Names and contents, or NULL after an error. A patch may hold any bytes, and they stay. */
static json_t *gather(kflow_call *call, const json_t *args)
{
	const json_t *best = json_object_get(args, "Best");
	g_autoptr(GError) error = NULL;
	g_autofree char *final = NULL;

	if (!g_file_get_contents(text_of(args, "ConfigFile"), &final, NULL, &error))
		return kflow_fail(call, "%s", error->message);

	const kflow_bytes *change = find_change(call);
	json_t *commit = change ? find_commit(call) : NULL;

	if (!commit)
		return NULL;
	return json_pack("{s:o, s:o, s:s, s:s, s:o, s:s, s:s, s:s, s:o*}", "bundle.json",
			 as_file(summarise(args, best, commit)), "inputs.json",
			 as_file(list_inputs(args, json_object_get(best, "Trial"))), "repro.c",
			 text_of(best, "ReproC"), "kernel.config", text_of(args, "KernelConfig"),
			 "final.config", json_of(final), "report.txt", text_of(args, "CrashReport"),
			 "crash.txt", text_of(json_object_get(best, "Crash"), "Report"),
			 "console.log", text_of(best, "Console"), "change.patch",
			 change->size ? json_stringn_nocheck(change->data, change->size) : NULL);
}

static char *checksum(const json_t *content)
{
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_string_value(content),
					     (gssize)json_string_length(content));
}

static json_t *list_sums(json_t *files)
{
	g_autoptr(GString) sums = g_string_new(NULL);
	const char *name;
	json_t *content;

	json_object_foreach(files, name, content) {
		g_autofree char *sum = checksum(content);

		g_string_append_printf(sums, "%s  %s\n", sum, name);
	}
	return json_of(sums->str);
}

static bool store(kflow_call *call, const char *folder, const char *name, const json_t *content)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GError) error = NULL;

	if (g_file_set_contents(path, json_string_value(content),
				(gssize)json_string_length(content), &error))
		return kflow_attach(call, name, json_string_value(content),
				    json_string_length(content));
	kflow_fail(call, "%s", error->message);
	return false;
}

static json_t *write_bundle(kflow_call *call, const json_t *args)
{
	g_autoptr(json_t) files = gather(call, args);
	const char *data = files ? kflow_data_folder(call) : NULL, *name;
	json_t *content;

	if (!data)
		return NULL;

	/* The sums come last, so a bundle that has them is whole. They also give it its name. */
	json_object_set_new(files, "SHA256SUMS", list_sums(files));

	g_autofree char *id = checksum(json_object_get(files, "SHA256SUMS"));
	g_autofree char *folder = g_strdup_printf("%s/bundles/%.*s", data, NAME_LENGTH, id);

	if (g_mkdir_with_parents(folder, 0700) < 0)
		return kflow_fail(call, "cannot make %s: %s", folder, g_strerror(errno));
	json_object_foreach(files, name, content)
		if (!store(call, folder, name, content))
			return NULL;
	return json_pack("{s:o}", "Bundle", json_of(folder));
}

const kflow_tool bundle_tool = {
	KFLOW_TOOL_INIT,
	.name = "repro-bundle",
	.description = "Write a reproducer, with what test-patch needs to run it, into a folder.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Best", KFLOW_OBJECT, "From repro-judge"),
		KFLOW_FIELD("CrashReport", KFLOW_STRING, "The crash that it reproduces"),
		KFLOW_FIELD("KernelConfig", KFLOW_STRING, "As the user gave it"),
		KFLOW_FIELD("Compiler", OPTIONAL_STRING, "From repro-plan"),
		KFLOW_FIELD("CompilerVersion", OPTIONAL_STRING, "From kernel-build"),
		KFLOW_FIELD("ConfigFile", KFLOW_STRING, "The same")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Bundle", KFLOW_STRING, "The folder")),
	.run = write_bundle,
	.flags = KFLOW_TOOL_READ_ONLY,
};
