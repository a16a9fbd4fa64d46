#include "build.h"

#include <string.h>

#include "configure.h"
#include "coverage.h"
#include "lib/build/notes.h"
#include "scripts.h"

#define USED_FILE ".kflow/used"
#define MODULES_FILE ".kflow/modules"
#define MOST_FILES_NAMED 20

/* One run of build.sh. */
typedef struct {
	kflow_side side;
	const json_t *config;  /* configure()'s reply */
	const json_t *under;   /* the reply of the build to start from; NULL for the ground */
	const json_t *checked; /* the files under study; NULL for the ground */
	bool link;
	bool cached_only;
} step;

static char *targets_of(const kernel *self, const step *what)
{
	const char *slash = strrchr(self->arch->image, '/');
	bool has_modules = strstr(file_in(what->config, ".config"), "\nCONFIG_MODULES=y\n");
	bool has_device_trees = false;

	if (!what->link)
		return g_strdup(what->under ? "" : "prepare");
	for (size_t i = 0; i < json_array_size(what->checked); i++)
		has_device_trees |=
			strstr(json_string_value(json_array_get(what->checked, i)), "/boot/dts/") &&
			strstr(file_in(what->config, ".config"), "\nCONFIG_OF_EARLY_FLATTREE=y\n");
	return g_strconcat(slash ? slash + 1 : self->arch->image, has_modules ? " modules" : "",
			   has_device_trees ? " dtbs" : "", NULL);
}

static json_t *as_lines(const json_t *paths)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < json_array_size(paths); i++)
		g_string_append_printf(text, "%s\n", json_string_value(json_array_get(paths, i)));
	return json_string(text->str);
}

static const char *label_of(const step *what)
{
	if (what->under)
		return "building the change";
	return what->link ? "building the base kernel, once" : "preparing the base kernel, once";
}

static json_t *run_step(const kernel *self, const step *what)
{
	g_autofree char *targets = targets_of(self, what);
	g_autoptr(json_t) request = kernel_request(self, what->side, build_script, what->under);

	put(request, "Key", json_pack("s+", what->link ? "build " : "prepare ", self->key));
	put(request, "CachedOnly", json_boolean(what->cached_only));
	put(request, "Env", json_pack("{s:s}", "TARGETS", targets));
	put(request, "Files",
	    json_pack("{s:s, s:o}", "config", file_in(what->config, ".config"), "checked",
		      as_lines(what->checked)));
	put(request, "Touch", what->checked ? json_deep_copy(what->checked) : json_array());
	put(request, "Read", json_pack("[s, s]", USED_FILE, MODULES_FILE));
	put(request, "Locate", json_pack("[s, s]", "vmlinux", self->arch->image));
	put(request, "Progress", json_string(label_of(what)));

	json_t *reply = run_command(self->call, request);
	if (what->link && succeeded(reply))
		kf_build_note(self->call, what->side, "vmlinux", file_in(what->config, ".config"),
			      path_in(reply, "vmlinux"));
	return reply;
}

/* The ground's build. It is an empty object if the ground cannot even be configured. */
static json_t *build_ground(const kernel *self, bool link)
{
	g_autoptr(json_t) config = configure(self, self->ground);

	if (!succeeded(config))
		return config ? json_object() : NULL;

	/* A finished build is as good as a prepared one. */
	step ground = { self->ground, config, .link = true, .cached_only = !link };
	g_autoptr(json_t) reply = run_step(self, &ground);
	if (!reply || link || succeeded(reply))
		return g_steal_pointer(&reply);
	return run_step(self, &(step){ self->ground, config, .link = false });
}

/* Edits start from the build of the change if there is one, since that may have rebuilt a lot. */
static json_t *find_start(const kernel *self, const json_t *ground)
{
	g_autoptr(json_t) change = kernel_changes(self, self->ground, KFLOW_START);
	g_autoptr(json_t) config = json_array_size(change) ? configure(self, KFLOW_START) : NULL;
	g_autoptr(json_t) start =
		succeeded(config)
			? run_step(self, &(step){ KFLOW_START, config, ground, change, true, true })
			: NULL;

	return json_incref(succeeded(start) ? start : (json_t *)ground);
}

typedef struct {
	json_t *checked;
	json_t *reply; /* of the last command that ran */
	bool ground_failed;
} outcome;

static void outcome_clear(outcome *self)
{
	json_decref(self->checked);
	json_decref(self->reply);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

static bool build(const kernel *self, const json_t *config, bool link, outcome *done)
{
	g_autoptr(json_t) edits = self->side == KFLOW_CURRENT
					  ? kernel_changes(self, KFLOW_START, KFLOW_CURRENT)
					  : json_array();
	bool has_edits = json_array_size(edits) > 0;

	if (!edits)
		return false;
	done->checked =
		has_edits ? json_incref(edits) : kernel_changes(self, self->ground, self->side);

	g_autoptr(json_t) ground = done->checked ? build_ground(self, link) : NULL;
	if (!ground)
		return false;
	if (!json_array_size(done->checked)) {
		done->reply = g_steal_pointer(&ground);
		return attach_log(self->call, "build.log", done->reply);
	}
	if (!kflow_bool(ground, "Cached", true) && !attach_log(self->call, "base.log", ground))
		return false;

	/* Even a failed base is worth building on: the change may be what mends it. */
	g_autoptr(json_t) under = has_edits ? find_start(self, ground) : json_incref(ground);
	done->ground_failed = !succeeded(ground);
	done->reply =
		run_step(self, &(step){ self->side, config, under, done->checked, link, false });
	return done->reply && attach_log(self->call, "build.log", done->reply);
}

static json_t *list_modules(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	json_t *modules = json_array();

	for (char **line = lines; *line; line++)
		if (**line)
			json_array_append_new(modules, json_string(*line));
	return modules;
}

static json_t *summarize(const outcome *done, const char *errors, const coverage *covered)
{
	g_autoptr(GString) text = g_string_new(NULL);
	size_t missed = json_array_size(covered->not_compiled);

	if (kflow_bool(done->reply, "TimedOut", false))
		g_string_append(text, "The build ran out of time.\n");
	else if (!succeeded(done->reply))
		g_string_append_printf(text, "The build failed%s:\n%s",
				       done->ground_failed ? ", as it does without the change" : "",
				       errors);
	else if (covered->is_complete)
		g_string_append(text, "The build succeeded.\n");
	else
		g_string_append(text, "The build succeeded, but left out these changed files:\n");

	for (size_t i = 0; !covered->is_complete && i < MIN(missed, MOST_FILES_NAMED); i++) {
		const json_t *file = json_array_get(covered->not_compiled, i);

		g_string_append_printf(text, "%s: %s\n", kflow_string(file, "File", ""),
				       kflow_string(file, "Reason", ""));
	}
	if (!covered->is_complete && missed > MOST_FILES_NAMED)
		g_string_append_printf(text, "... and %zu more\n", missed - MOST_FILES_NAMED);
	return kflow_text(text->str, text->len);
}

/* REPLY is NULL if there is no kernel. */
static void add_products(json_t *results, const kernel *self, const json_t *reply)
{
	put(results, "Kernel", json_string(reply ? self->arch->image : ""));
	put(results, "KernelFile", json_string(path_in(reply, self->arch->image)));
	put(results, "Vmlinux", json_string(reply ? "vmlinux" : ""));
	put(results, "VmlinuxFile", json_string(path_in(reply, "vmlinux")));
	put(results, "Modules", list_modules(file_in(reply, MODULES_FILE)));
}

static void add_outcome(json_t *results, const outcome *done, bool link)
{
	const json_t *reply = done->reply;
	bool built = succeeded(reply);
	g_auto(kf_diagnostics) found = diagnostics_in(reply);
	coverage covered = built ? coverage_of(done->checked, file_in(reply, USED_FILE), link)
				 : (coverage){ json_array(), false };

	put(results, "Built", json_boolean(built));
	put(results, "Compiled", json_boolean(covered.is_complete));
	put(results, "Summary", summarize(done, found.errors, &covered));
	put(results, "Errors", json_string(found.errors));
	put(results, "Warnings", json_string(found.warnings));
	put(results, "NotCompiled", covered.not_compiled);
	put(results, "Cached", json_boolean(kflow_bool(reply, "Cached", false)));
	put(results, "Layer", json_string(built ? kflow_string(reply, "Layer", "") : ""));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(kernel) self = { 0 };
	g_auto(outcome) done = { 0 };
	g_autoptr(json_t) config =
		kernel_init(&self, call, args) ? configure(&self, self.side) : NULL;
	g_autoptr(json_t) results = config ? describe_config(&self, config) : NULL;
	bool link = kflow_bool(args, "Link", true);

	if (!results)
		return NULL;
	if (!succeeded(config))
		done.reply = json_incref(config);
	else if (!build(&self, config, link, &done))
		return NULL;
	add_outcome(results, &done, link);
	add_products(results, &self, link && succeeded(done.reply) ? done.reply : NULL);
	return g_steal_pointer(&results);
}

const kflow_tool build_tool = {
	KFLOW_TOOL_INIT,
	.name = "kernel-build",
	.description = "Build the kernel with the change and the edits, on top of a cached base.",
	.arguments = KFLOW_FIELDS(
		KERNEL_ARGUMENTS,
		KFLOW_FIELD("Link", KFLOW_BOOL | KFLOW_OPTIONAL,
			    "False compiles only the changed files, which needs no base kernel")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Built", KFLOW_BOOL, "Whether make succeeded"),
		KFLOW_FIELD("Compiled", KFLOW_BOOL, "Whether it also compiled all changed code"),
		KFLOW_FIELD("Summary", KFLOW_STRING, "What happened, with what is to be mended"),
		KFLOW_FIELD("Errors", KFLOW_STRING, "The diagnostics that stopped the build"),
		KFLOW_FIELD("Warnings", KFLOW_STRING,
			    "The others, of the files that were compiled"),
		KFLOW_FIELD("NotCompiled", KFLOW_OBJECT | KFLOW_LIST,
			    "The edited files, or with no edits the changed ones, that went unused",
			    .fields = KFLOW_FIELDS(KFLOW_FIELD("File", KFLOW_STRING, "Its path"),
						   KFLOW_FIELD("Reason", KFLOW_STRING, "Why"))),
		KFLOW_FIELD("Cached", KFLOW_BOOL, "Whether this very build had been done before"),
		KFLOW_FIELD("Layer", KFLOW_STRING, "The sandbox layer that holds the build"),
		KFLOW_FIELD("Kernel", KFLOW_STRING, "The boot image's path in the layer"),
		KFLOW_FIELD("KernelFile", KFLOW_STRING, "Where on the host that is"),
		KFLOW_FIELD("Vmlinux", KFLOW_STRING, "The path of vmlinux in the layer"),
		KFLOW_FIELD("VmlinuxFile", KFLOW_STRING, "Where on the host that is"),
		KFLOW_FIELD("Modules", KFLOW_STRING | KFLOW_LIST,
			    "The modules' paths in the layer"),
		CONFIG_RESULTS),
	.run = run,
	.flags = KFLOW_TOOL_READ_ONLY,
};
