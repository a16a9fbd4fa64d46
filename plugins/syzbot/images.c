/* Downloads the kernel and the disk on which syzbot saw the crash. Failing that is only a note. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "syzbot.h"

#define KEPT_SECONDS (14 * 24 * 60 * 60)
#define SIZE_LIMIT (4ull << 30)

static char *folder_of(kflow_call *call)
{
	return g_build_filename(kflow_cache_folder(call), "syzbot", NULL);
}

static void remove_old(kflow_call *call)
{
	g_autofree char *folder = folder_of(call);
	g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
	GStatBuf status;

	for (const char *name; files && (name = g_dir_read_name(files));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (g_stat(path, &status) == 0 && time(NULL) - status.st_mtime > KEPT_SECONDS)
			g_unlink(path);
	}
}

/* Returns why it failed, or NULL. */
static char *copy(kflow_call *call, const char *url, int to)
{
	g_autoptr(kf_web) web = kf_web_new(call, NULL, 0);
	g_autoptr(kf_download) download = kf_download_new(web, url);
	const void *bytes;
	guint64 total = 0;

	for (ssize_t size; (size = kf_download_read(download, &bytes)) != 0;) {
		if (size < 0)
			return g_strdup(kf_download_error(download)->message);
		total += size;
		if (total > SIZE_LIMIT)
			return g_strdup_printf("%s is over %llu GiB", url, SIZE_LIMIT >> 30);
		if (write(to, bytes, size) != size)
			return g_strdup("there is no room for it in the cache");
		kflow_progress(call, "%s: %u MiB", strrchr(url, '/') + 1, (unsigned)(total >> 20));
	}
	return NULL;
}

static char *download(kflow_call *call, const char *url, const char *path)
{
	g_autofree char *part = g_strconcat(path, ".XXXXXX", NULL);
	int file = g_mkstemp_full(part, O_WRONLY | O_CLOEXEC, 0600);

	if (file < 0)
		return g_strdup(g_strerror(errno));

	char *fault = copy(call, url, file);

	close(file);
	if (!fault && g_rename(part, path) < 0)
		fault = g_strdup(g_strerror(errno));
	g_unlink(part);
	return fault;
}

/* The file's path, or "". It stays packed, which a VM takes. */
static json_t *get(kflow_call *call, const char *url, const char *what, GString *notes)
{
	if (!strchr(url, '/'))
		return json_string("");

	g_autofree char *folder = folder_of(call);
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, url, -1);
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *fault = NULL;

	if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
		g_mkdir_with_parents(folder, 0700);
		fault = download(call, url, path);
	}
	if (fault)
		g_string_append_printf(notes, "syzbot's %s could not be had: %s.\n", what, fault);
	else
		g_string_append_printf(
			notes, "syzbot's %s was used; --no-syzbot-images does without.\n", what);
	return json_of(fault ? "" : path);
}

static bool is_tree_of(kflow_call *call, const char *side_id, const char *commit)
{
	g_autofree char *tree = g_strconcat(commit, "^{tree}", NULL);
	g_autoptr(json_t) request = json_pack(
		"{s:[s, s, s, s, s], s:s, s:b, s:[s]}", "Command", "git", "rev-parse", "--verify",
		"--end-of-options", tree, "Side", "none", "History", true, "Programs", "git");
	g_autoptr(json_t) reply = kflow_sandbox_run(call, request);

	return strstr(text_of(reply, "Output"), side_id);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const json_t *assets = json_object_get(args, "BugAssets");
	const char *commit = text_of(args, "BugCommit"), *image = text_of(args, "Image");
	const char *side_id = kflow_side_id(
		call, g_str_equal(text_of(args, "Side"), "base") ? KFLOW_BASE : KFLOW_START, NULL);

	if (!side_id)
		return NULL;

	g_autoptr(GString) notes = g_string_new(text_of(args, "BugNotes"));
	bool is_same = is_tree_of(call, side_id, commit);
	bool is_wanted = kflow_bool(args, "SyzbotImages", true);

	remove_old(call);
	if (!is_same)
		g_string_append_printf(notes, "syzbot saw the crash on another commit, %.12s.\n",
				       commit);

	json_t *kernel = get(call, is_wanted && is_same ? text_of(assets, "Kernel") : "",
			     "build of the unpatched kernel", notes);
	json_t *disk =
		*image ? json_of(image)
		       : get(call, is_wanted ? text_of(assets, "Disk") : "", "disk image", notes);

	return json_pack("{s:o, s:o, s:o}", "Prebuilt", kernel, "Image", disk, "BugNotes",
			 json_of(notes->str));
}

const kflow_tool images_tool = {
	KFLOW_TOOL_INIT,
	.name = "syzbot-images",
	.description = "Download syzbot's disk image and, if the tree is the same, its kernel.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("BugAssets", KFLOW_OBJECT, "From syzbot-bug"),
		KFLOW_FIELD("BugCommit", KFLOW_STRING, "The same"),
		KFLOW_FIELD("BugNotes", OPTIONAL_STRING, "The same"),
		KFLOW_FIELD("Side", KFLOW_STRING, "The unpatched kernel",
			    .choices = KFLOW_CHOICES("base", "start")),
		KFLOW_FIELD("Image", OPTIONAL_STRING, "The user's disk image, which stands"),
		KFLOW_FIELD("SyzbotImages", KFLOW_BOOL | KFLOW_OPTIONAL,
			    "False downloads nothing")),
	.results =
		KFLOW_FIELDS(KFLOW_FIELD("Prebuilt", KFLOW_STRING, "The kernel's path, or empty"),
			     KFLOW_FIELD("Image", KFLOW_STRING, "The disk's, or empty"),
			     KFLOW_FIELD("BugNotes", KFLOW_STRING, "With what was used")),
	.run = run,
	.timeout = 3600,
};
