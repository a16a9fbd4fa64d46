#include "sandbox/run/history.h"

#include <string.h>

typedef struct {
	kf_sandbox_mount mount;
	const char *lower[2];
	char target[32];
} object_mount;

static kf_sandbox_mount *mount_objects(const char *folder, unsigned number)
{
	object_mount *self = g_new0(object_mount, 1);

	g_snprintf(self->target, sizeof(self->target), "/objects/%u", number);
	self->lower[0] = folder;
	self->mount = (kf_sandbox_mount){ .target = self->target, .lower = self->lower };
	return &self->mount;
}

static bool put(const kf_layer *draft, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename("scratch", KF_HISTORY_GIT_DIR, name, NULL);

	return kf_layer_write(draft, path, text, strlen(text), error);
}

GPtrArray *kf_history_prepare(const kf_layer *draft, kf_workspace *workspace, GError **error)
{
	const char *commit = kf_workspace_commit(workspace, KFLOW_START, error);
	const char *const *folders = commit ? kf_workspace_object_folders(workspace, error) : NULL;

	if (!folders)
		return NULL;

	g_autoptr(GPtrArray) mounts = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) alternates = g_string_new(NULL);
	g_autofree char *boundary = kf_workspace_shallow_commits(workspace);

	for (; *folders; folders++) {
		kf_sandbox_mount *mount = mount_objects(*folders, mounts->len);

		g_string_append_printf(alternates, "%s\n", mount->target);
		g_ptr_array_add(mounts, mount);
	}
	/* Git wants a folder "refs", and takes no file for a ref whose name starts with a dot. */
	if (!put(draft, "HEAD", commit, error) || !put(draft, "refs/.none", "", error) ||
	    !put(draft, "objects/info/alternates", alternates->str, error) ||
	    (boundary && !put(draft, "shallow", boundary, error)))
		return NULL;
	return g_steal_pointer(&mounts);
}
