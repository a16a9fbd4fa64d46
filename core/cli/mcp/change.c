#include "cli/mcp/change.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/schema.h"

static const struct field {
	const char *name, *type, *description;
} change_fields[] = {
	{ "Rev", "string", "Study this commit or range A..B instead; with Patch, its base" },
	{ "Patch", "string", "Study this instead: the text of a diff, mail or mbox, not a path" },
	{ "Worktree", "boolean", "Study what is uncommitted in the checkout right now instead" },
	{ 0 },
};

json_t *kf_cli_change_fields(const kf_flow *flow)
{
	json_t *fields = json_object();

	if (!(flow->needs & (KFLOW_NEEDS_READ | KFLOW_NEEDS_EDIT | KFLOW_NEEDS_SANDBOX)))
		return fields;
	for (const struct field *field = change_fields; field->name; field++)
		if (!kf_schema_field(flow->inputs, field->name))
			json_object_set_new(fields, field->name,
					    json_pack("{s:s, s:s}", "type", field->type,
						      "description", field->description));
	return fields;
}

/* Models often send "" for what they mean to leave out. */
static const char *given(const json_t *change, const char *name)
{
	const char *text = kf_json_string(change, name);

	return text && *text ? text : NULL;
}

/* A workspace reads its patch from a file, once, as it is made. */
static kf_workspace *patched_workspace(kf_workspace_options options, const char *patch,
				       GError **error)
{
	g_autofree char *path = NULL;
	kf_autoclose int fd = g_file_open_tmp("kflow-XXXXXX.patch", &path, error);
	kf_workspace *workspace = NULL;

	if (fd < 0)
		return NULL;
	options.patch = path;
	if (g_file_set_contents_full(path, patch, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
		workspace = kf_workspace_new(&options, error);
	g_unlink(path);
	return workspace;
}

bool kf_cli_change_take(const kf_flow *flow, const kf_cli_site *site, json_t *args,
			kf_workspace **workspace, GError **error)
{
	g_autoptr(json_t) fields = kf_cli_change_fields(flow);
	g_autoptr(json_t) schema = json_pack("{s:s, s:O}", "type", "object", "properties", fields);
	g_autoptr(json_t) taken = json_object();

	kf_json_each_member(field, fields) {
		json_object_set(taken, kf_json_key(field),
				json_object_get(args, kf_json_key(field)));
		json_object_del(args, kf_json_key(field));
	}

	g_autoptr(json_t) change = kf_schema_conform(schema, taken, error);
	if (!change)
		return kf_fail_in(error, "bad arguments for %s", flow->name);

	const char *patch = given(change, "Patch");
	kf_workspace_options options = {
		.src = site->src,
		.rev = given(change, "Rev"),
		.worktree = kf_json_bool(change, "Worktree"),
	};
	if (!patch && !options.rev && !options.worktree)
		return true;
	if (patch && !options.rev && site->rev && !strstr(site->rev, ".."))
		options.rev = site->rev;
	*workspace = patch ? patched_workspace(options, patch, error)
			   : kf_workspace_new(&options, error);
	return *workspace;
}
