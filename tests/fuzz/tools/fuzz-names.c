/*
 * The first line is a pathspec, a link and a person. The rest is a path, a page's address, a
 * .mailmap, and a file that names others.
 */
#include "fuzz.h"
#include "grepper/pathspec.h"
#include "lib/web/services.h"
#include "maintainers/recipients.h"
#include "triage/mentions.h"

static void read_as_pathspec(const char *text, const char *path)
{
	g_auto(pathspec) spec = { 0 };

	if (!pathspec_parse(NULL, text, &spec))
		return;

	g_autofree char *start = pathspec_start(&spec);
	g_assert_true(!pathspec_selects(&spec, path) || g_str_has_prefix(path, start));
}

static void read_as_person(const char *text, const char *mailmap)
{
	g_auto(recipients) people = recipients_new(mailmap);
	g_autoptr(json_t) list = json_array();

	recipients_add(&people, list, text);
	recipients_add(&people, list, text);
	g_assert_cmpuint(json_array_size(list), <=, 1);
}

static void read_as_file(const char *path, uint32_t mode, const char *text)
{
	static const kf_arch target = { .name = "amd64", .folder = "x86", .make_name = "x86_64" };
	g_autofree kf_file *file = g_malloc0(sizeof(*file) + strlen(path) + 1);

	file->mode = mode;
	memcpy(file->path, path, strlen(path));
	g_ptr_array_unref(mentions_find(&target, file, &(kflow_bytes){ text, strlen(text) }));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
	g_auto(GStrv) parts = g_strsplit(text, "\n", 2);

	if (g_strv_length(parts) < 2)
		return 0;
	read_as_pathspec(parts[0], parts[1]);
	read_as_person(parts[0], parts[1]);
	g_free(kf_url_resolve(parts[1], parts[0]));
	g_free(kf_cgit_patch_url(parts[0]));
	read_as_file("a/b.c", KFLOW_MODE_FILE, parts[1]);
	read_as_file("a/Makefile", KFLOW_MODE_FILE, parts[1]);
	read_as_file("a/link", KFLOW_MODE_LINK, parts[1]);
	return 0;
}
