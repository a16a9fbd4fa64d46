#include "rank.h"

#include <string.h>

#include "lib/tree/path.h"

enum {
	SAME_FILE = 2000,
	INCLUDED = 60,
	PER_SHARED_FOLDER = 25,
	OWN_ARCH = 3,
	SELDOM_BUILT = -5,
	OTHER_ARCH = -100,
	EXTERN = -150, /* the linker script may be all that defines it */
	HIDDEN = -200,
	OTHER_PROGRAM = -300,
	PROTOTYPE = -400,
};

viewpoint viewpoint_of(const source *file, const kf_arch *arch)
{
	viewpoint view = { file ? file->path : "", arch,
			   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };

	for (size_t i = 1; file && i < file->tokens->count; i++) {
		const kf_token *token = &file->tokens->at[i];

		if (token->in_directive && token->kind == KF_TOKEN_QUOTED && token->length > 2 &&
		    kf_token_is(token - 1, "include")) {
			g_autofree char *name = g_strndup(token->text + 1, token->length - 2);

			g_hash_table_add(view.includes, g_strdup(kf_path_name(name)));
		}
	}
	return view;
}

void viewpoint_clear(viewpoint *self)
{
	g_clear_pointer(&self->includes, g_hash_table_unref);
}

static bool is_header(const char *path)
{
	return g_str_has_suffix(path, ".h");
}

static bool is_linked(const site *candidate)
{
	const mark *facts = &candidate->mark;

	return (facts->kind == KF_C_FUNCTION || facts->kind == KF_C_VARIABLE) && !facts->is_static;
}

static bool is_common_header(const char *path)
{
	return g_str_has_prefix(path, "include/") ||
	       (g_str_has_prefix(path, "arch/") && strstr(path, "/include/"));
}

/* These have their own memcpy(), list_head and much else. */
static const char *program_of(const char *path)
{
	static const char *const folders[] = { "tools", "scripts", "samples", "Documentation",
					       "usr" };
	static const char *const parts[] = { "/boot/", "/tools/", "/purgatory/", "/realmode/rm/" };

	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
		if (kf_path_is_within(path, folders[i]))
			return folders[i];
	for (size_t i = 0; g_str_has_prefix(path, "arch/") && i < G_N_ELEMENTS(parts); i++)
		if (strstr(path, parts[i]))
			return parts[i];
	return strstr(path, "/bpf/progs/") ? "BPF" : NULL;
}

static bool is_included(const site *candidate, const viewpoint *view)
{
	return g_hash_table_contains(view->includes, kf_path_name(candidate->path));
}

static bool is_private(const site *candidate)
{
	if (is_header(candidate->path))
		return candidate->mark.kind == KF_C_MACRO && candidate->mark.is_static;
	return !is_linked(candidate);
}

bool is_visible(const site *candidate, const viewpoint *view)
{
	return !is_private(candidate) || g_str_equal(candidate->path, view->path) ||
	       (!is_header(candidate->path) && is_included(candidate, view));
}

bool is_nearby(const site *candidate, const viewpoint *view)
{
	g_autofree char *folder = kf_path_folder(candidate->path);

	return kf_path_is_within(view->path, folder) || is_included(candidate, view);
}

bool is_public(const site *candidate)
{
	return !program_of(candidate->path) && !is_private(candidate) &&
	       (is_linked(candidate) || is_common_header(candidate->path));
}

static int rank_of_arch(const char *path, const viewpoint *view)
{
	if (!g_str_has_prefix(path, "arch/"))
		return 0;

	bool is_own = g_str_has_prefix(view->path, "arch/")
			      ? kf_path_shared_folders(path, view->path) > 1
			      : kf_path_is_within(path + strlen("arch/"), view->arch->folder);
	return is_own && !strstr(path, "/um/") ? OWN_ARCH : OTHER_ARCH;
}

/* A function's real body is worth more than the stub that a header has for when it is off. */
static int rank_of_kind(const site *candidate)
{
	if (candidate->mark.kind == KF_C_FUNCTION && is_linked(candidate))
		return 20;
	return (is_common_header(candidate->path) ? 10 : 0) + (candidate->mark.kind != KF_C_MACRO);
}

static int rank_of_variant(const char *path, const viewpoint *view)
{
	const char *other_width = g_str_equal(view->arch->name, "386") ? "_64." : "_32.";
	const char *const signs[] = { other_width, "nommu", "/slob.", "_rt.", "include/acpi/" };

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (strstr(path, signs[i]))
			return SELDOM_BUILT;
	return 0;
}

int rank_of(const site *candidate, const viewpoint *view)
{
	const char *path = candidate->path, *program = program_of(path);
	int rank = rank_of_kind(candidate) + rank_of_arch(path, view) + rank_of_variant(path, view);

	if (candidate->mark.is_declaration)
		rank += candidate->mark.kind == KF_C_FUNCTION ? PROTOTYPE : EXTERN;
	else if (g_str_equal(path, view->path))
		return rank + SAME_FILE;
	if (program && program != program_of(view->path))
		rank += OTHER_PROGRAM;
	if (!is_visible(candidate, view))
		rank += HIDDEN;
	else if (!is_linked(candidate) && is_included(candidate, view))
		rank += is_common_header(path) ? OWN_ARCH : INCLUDED;
	/* That two files are both drivers says nothing. */
	return rank + PER_SHARED_FOLDER * MAX(kf_path_shared_folders(path, view->path) -
						      g_str_has_prefix(path, "drivers/"),
					      0);
}
