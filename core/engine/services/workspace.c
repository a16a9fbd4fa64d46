/* The host's half of the workspace functions. plugin/worker/workspace.c has the worker's. */
#include "engine/service.h"

#define WRITTEN_LIMIT (1024 << 20)
#define LEAST_EDIT_COST (4 << 10)

static bool has_workspace(const kf_call *call, GError **error)
{
	return call->workspace || kf_fail(error, KF_ERROR_FAILED, "this call has no workspace");
}

static bool get_side(const kf_message *request, const char *key, kflow_side *side, GError **error)
{
	json_int_t number = kf_json_int(request->json, key);

	*side = number;
	return (number >= KFLOW_CURRENT && number <= KFLOW_BASE) ||
	       kf_fail(error, KF_ERROR_FAILED, "%lld is no side of the workspace", number);
}

static bool get_sides(const kf_call *call, const kf_message *request, kflow_side *from,
		      kflow_side *to, GError **error)
{
	return has_workspace(call, error) && get_side(request, "from", from, error) &&
	       get_side(request, "to", to, error);
}

static char *get_path(const kf_message *request)
{
	return g_uri_unescape_string(kf_json_string(request->json, "path"), NULL);
}

static const kf_tree *get_tree(const kf_call *call, const kf_message *request, GError **error)
{
	kflow_side side;

	if (!has_workspace(call, error) || !get_side(request, "side", &side, error))
		return NULL;
	return kf_workspace_tree(call->workspace, side, error);
}

static bool name_side(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
		      kf_message *reply, GError **error)
{
	const kf_tree *tree = get_tree(call, request, error);
	char hash[KF_ID_SIZE];

	if (!tree)
		return false;
	kf_tree_hash(tree, hash);
	reply->json = json_pack("{s:s, s:s}", "hash", hash, "root", kf_tree_root(tree));
	return true;
}

/* The manifest is left out if the worker has that tree already. */
static bool send_tree(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
		      kf_message *reply, GError **error)
{
	const kf_tree *tree = get_tree(call, request, error);
	char hash[KF_ID_SIZE];

	if (!tree)
		return false;
	kf_tree_hash(tree, hash);
	reply->json = json_pack("{s:s}", "hash", hash);
	if (g_strcmp0(hash, kf_json_string(request->json, "known")) != 0)
		reply->bytes = kf_tree_manifest(tree);
	return true;
}

static bool send_content(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
			 kf_message *reply, GError **error)
{
	const char *id = kf_json_string(request->json, "id");

	if (!has_workspace(call, error))
		return false;

	const kf_tree *tree = kf_workspace_tree(call->workspace, KFLOW_CURRENT, error);
	reply->bytes = tree ? kf_tree_read_id(tree, id ? id : "", error) : NULL;
	return reply->bytes;
}

static bool list_changes(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
			 kf_message *reply, GError **error)
{
	kflow_side from, to;

	if (get_sides(call, request, &from, &to, error))
		reply->json = kf_workspace_changes(call->workspace, from, to, error);
	return reply->json;
}

static bool diff(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
		 kf_message *reply, GError **error)
{
	g_autofree char *path = get_path(request);
	kflow_side from, to;

	if (get_sides(call, request, &from, &to, error))
		reply->bytes = kf_workspace_diff(call->workspace, from, to, path, error);
	return reply->bytes;
}

static bool show_change(G_GNUC_UNUSED kf_host *host, kf_call *call,
			G_GNUC_UNUSED const kf_message *request, kf_message *reply, GError **error)
{
	if (has_workspace(call, error))
		reply->bytes = kf_workspace_show_change(call->workspace, error);
	return reply->bytes;
}

static bool list_patches(G_GNUC_UNUSED kf_host *host, kf_call *call,
			 G_GNUC_UNUSED const kf_message *request, kf_message *reply, GError **error)
{
	if (has_workspace(call, error))
		reply->json = kf_workspace_patches(call->workspace, error);
	return reply->json;
}

static bool send_mails(G_GNUC_UNUSED kf_host *host, kf_call *call,
		       G_GNUC_UNUSED const kf_message *request, kf_message *reply, GError **error)
{
	if (has_workspace(call, error))
		reply->bytes = kf_workspace_other_mails(call->workspace);
	return reply->bytes;
}

static bool may_edit(kf_call *call, const char *path, size_t size, GError **error)
{
	if (call->tool->read_only)
		return kf_fail(error, KF_ERROR_FAILED, "%s is declared read-only",
			       call->tool->name);
	if (!path)
		return kf_fail(error, KF_ERROR_FAILED, "an edit needs a path");
	call->used.written += MAX(size, LEAST_EDIT_COST);
	if (call->used.written > WRITTEN_LIMIT)
		return kf_fail(error, KF_ERROR_FAILED, "a call may make %d edits of %d MiB in all",
			       WRITTEN_LIMIT / LEAST_EDIT_COST, WRITTEN_LIMIT >> 20);
	return has_workspace(call, error);
}

static bool write_file(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
		       G_GNUC_UNUSED kf_message *reply, GError **error)
{
	g_autofree char *path = get_path(request);
	size_t size;
	const char *data = g_bytes_get_data(request->bytes, &size);

	return may_edit(call, path, size, error) &&
	       kf_workspace_write(call->workspace, path, kf_json_int(request->json, "mode"),
				  size ? data : "", size, error);
}

static bool remove_file(G_GNUC_UNUSED kf_host *host, kf_call *call, const kf_message *request,
			G_GNUC_UNUSED kf_message *reply, GError **error)
{
	g_autofree char *path = get_path(request);

	return may_edit(call, path, 0, error) && kf_workspace_remove(call->workspace, path, error);
}

static const kf_service side_service = { "side", KFLOW_NEEDS_READ, name_side };
static const kf_service tree_service = { "tree", KFLOW_NEEDS_READ, send_tree };
static const kf_service content_service = { "content", KFLOW_NEEDS_READ, send_content };
static const kf_service changes_service = { "changes", KFLOW_NEEDS_READ, list_changes };
static const kf_service diff_service = { "diff", KFLOW_NEEDS_READ, diff };
static const kf_service show_service = { "show-change", KFLOW_NEEDS_READ, show_change };
static const kf_service patches_service = { "patches", KFLOW_NEEDS_READ, list_patches };
static const kf_service mails_service = { "other-mails", KFLOW_NEEDS_READ, send_mails };
static const kf_service write_service = { "write", KFLOW_NEEDS_EDIT, write_file };
static const kf_service remove_service = { "remove", KFLOW_NEEDS_EDIT, remove_file };
KF_SERVICE(side_service);
KF_SERVICE(tree_service);
KF_SERVICE(content_service);
KF_SERVICE(changes_service);
KF_SERVICE(diff_service);
KF_SERVICE(show_service);
KF_SERVICE(patches_service);
KF_SERVICE(mails_service);
KF_SERVICE(write_service);
KF_SERVICE(remove_service);
