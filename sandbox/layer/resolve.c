/* Finds a file in a stack of layers as overlayfs would, without mounting anything. */
#include "sandbox/layer/resolve.h"

#include <limits.h>
#include <string.h>

#include "sandbox/layer/dir.h"
#include "sandbox/layer/store.h"

bool kf_path_is_plain(const char *path)
{
	g_autofree char *framed = g_strconcat("/", path, "/", NULL);

	return strlen(path) < PATH_MAX && !strstr(framed, "//") && !strstr(framed, "/./") &&
	       !strstr(framed, "/../");
}

/* Returns the file if it is in this layer. Sets *is_hidden if no lower one may be asked. */
static char *find_in(const kf_layer *layer, char *const *parts, bool *is_hidden)
{
	g_autofree char *out = kf_layer_path(layer, "out");
	g_autoptr(GString) path = g_string_new(out);
	struct stat status;

	for (; *parts; parts++) {
		g_string_append_printf(path, "/%s", *parts);
		if (lstat(path->str, &status) < 0)
			return NULL;
		if (!parts[1] || !S_ISDIR(status.st_mode)) {
			*is_hidden = true;
			return !parts[1] && S_ISREG(status.st_mode) ? g_strdup(path->str) : NULL;
		}
		*is_hidden |= kf_is_opaque(path->str);
	}
	return NULL;
}

char *kf_layer_resolve(const kf_layer *layer, const char *path, GError **error)
{
	if (!kf_path_is_plain(path)) {
		kf_fail(error, KF_ERROR_MISTAKE, "'%.200s' is not a plain relative path", path);
		return NULL;
	}

	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	bool is_hidden = false;
	char *found = NULL;

	for (; layer && !is_hidden; layer = layer->parent)
		found = find_in(layer, parts, &is_hidden);
	if (!found)
		kf_fail(error, KF_ERROR_MISTAKE, "the layer has no regular file '%.200s'", path);
	return found;
}
