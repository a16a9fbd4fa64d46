#include <string.h>

#include "lib/each.h"
#include "lib/fields.h"
#include "lib/series/hunks.h"
#include "lib/tree/path.h"
#include "recipients.h"
#include "sections.h"

/* It covers every file, and its maintainer does not want every patch. */
#define CATCH_ALL "THE REST"

typedef struct {
	GPtrArray *paths; /* a folder's ends in a slash */
	GString *text;    /* in which to look for keywords */
} subject;

typedef struct {
	const section *section;
	int depth;
} match;

static kflow_walk_step stop(G_GNUC_UNUSED const kflow_entry *found, G_GNUC_UNUSED void *data)
{
	return KFLOW_WALK_STOP;
}

static bool is_folder(const char *path, void *call)
{
	return kflow_walk(call, KFLOW_CURRENT, path, stop, NULL);
}

static bool take_path(kflow_call *call, subject *about, const char *given)
{
	g_autofree char *path = kf_path_resolve("", given);

	if (path && is_folder(path, call)) {
		g_ptr_array_add(about->paths, g_strconcat(path, "/", NULL));
		return true;
	}

	const kflow_bytes *content = kflow_read(call, KFLOW_CURRENT, path ? path : given);
	if (!content)
		return false;
	g_string_append(about->text, g_strcmp0(path, "MAINTAINERS") ? content->data : "");
	g_ptr_array_add(about->paths, g_strdup(path ? path : given));
	return true;
}

/* Keywords count in the message and in the lines that change, but not in those around them. */
static void take_patch(subject *about, const char *patch)
{
	g_auto(GStrv) lines = g_strsplit(patch, "\n", -1);
	bool in_diff = false;

	for (char **line = lines; *line; line++) {
		bool names_file =
			g_str_has_prefix(*line, "--- ") || g_str_has_prefix(*line, "+++ ");

		in_diff |= g_str_has_prefix(*line, "diff --git ");
		if (!in_diff || (!names_file && (**line == '+' || **line == '-')))
			g_string_append_printf(about->text, "%s\n", *line);
	}
}

/* A patch that the workspace does not have, and whose files need not exist. */
static void take_unapplied(subject *about, const char *patch)
{
	g_autoptr(GPtrArray) files = kf_hunks_parse(patch);

	kf_each(const kf_patched_file, file, files)
		g_ptr_array_add(about->paths, g_strdup(file->path));
	take_patch(about, patch);
}

static bool take_change(kflow_call *call, subject *about)
{
	g_autoptr(json_t) edits = kflow_changes(call, KFLOW_START, KFLOW_CURRENT);
	bool has_edits = json_array_size(edits);
	g_autoptr(json_t) changes =
		has_edits ? json_incref(edits) : kflow_changes(call, KFLOW_BASE, KFLOW_START);

	if (!changes)
		return false;
	if (!json_array_size(changes))
		return kflow_mistake(call, "there are no edits and no change; give Path");

	const kflow_bytes *patch = has_edits ? kflow_diff(call, KFLOW_START, KFLOW_CURRENT, NULL)
					     : kflow_show_change(call);
	for (size_t i = 0; i < json_array_size(changes); i++) {
		const char *path = kflow_string(json_array_get(changes, i), "Path", "");
		const char *old = kflow_string(json_array_get(changes, i), "OldPath", "");

		g_ptr_array_add(about->paths, g_strdup(path));
		if (*old && !g_str_equal(old, path))
			g_ptr_array_add(about->paths, g_strdup(old));
	}
	if (patch)
		take_patch(about, patch->data);
	return patch;
}

static int closest_first(const void *a, const void *b)
{
	return ((const match *)b)->depth - ((const match *)a)->depth;
}

static GArray *find_matches(kflow_call *call, const GPtrArray *sections, const subject *about)
{
	GArray *matches = g_array_new(FALSE, FALSE, sizeof(match));
	const tree_facts tree = { is_folder, call };

	for (unsigned i = 0; i < sections->len && !kflow_cancelled(call); i++) {
		match next = { sections->pdata[i], NO_MATCH };

		for (unsigned k = 0; k < about->paths->len; k++) {
			int depth = section_depth(next.section, about->paths->pdata[k], &tree);

			next.depth = MAX(next.depth, depth);
		}
		if (next.depth != NO_MATCH || section_has_keyword(next.section, about->text->str))
			g_array_append_val(matches, next);
	}
	g_array_sort(matches, closest_first);
	return matches;
}

static void add_all(recipients *known, json_t *list, const GArray *matches, char letter)
{
	for (unsigned i = 0; i < matches->len; i++) {
		const section *found = g_array_index(matches, match, i).section;

		if (letter == 'M' && g_str_equal(found->title, CATCH_ALL))
			continue;
		for (unsigned k = 0; k < found->entries->len; k++) {
			const entry *each = &g_array_index(found->entries, entry, k);

			if (each->letter == letter && !strstr(each->value, "subscribers-only"))
				recipients_add(known, list, each->value);
		}
	}
}

/* A device tree binding lists its own. */
static void add_from_binding(kflow_call *call, recipients *known, json_t *list, const char *path)
{
	const kflow_bytes *file =
		g_str_has_suffix(path, ".yaml") ? kflow_read(call, KFLOW_CURRENT, path) : NULL;
	const char *block = file ? strstr(file->data, "\nmaintainers:") : NULL;
	g_auto(GStrv) lines = g_strsplit(block ? block : "\n", "\n", -1);

	for (char **line = lines + 2; *line && *g_strchug(*line) == '-'; line++)
		recipients_add(known, list, g_strchug(*line + 1));
}

static json_t *value_of(const section *found, char letter)
{
	for (unsigned i = 0; i < found->entries->len; i++) {
		const entry *each = &g_array_index(found->entries, entry, i);

		if (each->letter == letter)
			return kflow_text(each->value, strlen(each->value));
	}
	return json_string("");
}

static json_t *describe(kflow_call *call, const GArray *matches, const subject *about)
{
	const kflow_bytes *mailmap = kflow_read(call, KFLOW_CURRENT, ".mailmap");
	g_auto(recipients) known = recipients_new(mailmap ? mailmap->data : "");
	json_t *maintainers = json_array(), *reviewers = json_array(), *lists = json_array();
	json_t *subsystems = json_array();

	add_all(&known, lists, matches, 'L');
	add_all(&known, maintainers, matches, 'M');
	for (unsigned i = 0; i < about->paths->len; i++)
		add_from_binding(call, &known, maintainers, about->paths->pdata[i]);
	add_all(&known, reviewers, matches, 'R');
	for (unsigned i = 0; i < matches->len; i++) {
		const section *found = g_array_index(matches, match, i).section;

		json_array_append_new(subsystems,
				      json_pack("{s:o, s:o, s:o}", "Name",
						kflow_text(found->title, strlen(found->title)),
						"Status", value_of(found, 'S'), "Tree",
						value_of(found, 'T')));
	}
	return json_pack("{s:o, s:o, s:o, s:o}", "Maintainers", maintainers, "Reviewers", reviewers,
			 "Lists", lists, "Subsystems", subsystems);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const kflow_bytes *file = kflow_read(call, KFLOW_CURRENT, "MAINTAINERS");
	const char *path = kflow_string(args, "Path", "");
	const char *patch = kflow_string(args, "Patch", "");
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) keywords = g_string_new(NULL);
	subject about = { paths, keywords };

	if (!file)
		return NULL;
	if (*patch)
		take_unapplied(&about, patch);
	else if (!(*path ? take_path(call, &about, path) : take_change(call, &about)))
		return NULL;

	g_autofree char *text = g_strdup(file->data);
	g_autoptr(GPtrArray) sections = sections_parse(text);
	g_autoptr(GArray) matches = find_matches(call, sections, &about);

	return describe(call, matches, &about);
}

static const kflow_tool tool = {
	KFLOW_TOOL_INIT,
	.name = "maintainers",
	.description = "Say who maintains a file or folder, or whom a patch should be sent to.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Path", KFLOW_STRING | KFLOW_OPTIONAL,
			    "A file or folder; by default the edits, or with none the change"),
		KFLOW_FIELD("Patch", KFLOW_STRING | KFLOW_OPTIONAL,
			    "Or the text of a patch, which need not apply")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Maintainers", STRINGS, "Each as Name <address>, the closest first"),
		KFLOW_FIELD("Reviewers", STRINGS, "Those who are not among them"),
		KFLOW_FIELD("Lists", STRINGS, "The mailing lists that anyone may write to"),
		KFLOW_FIELD("Subsystems", KFLOW_OBJECT | KFLOW_LIST, "The entries of MAINTAINERS",
			    .fields = KFLOW_FIELDS(
				    KFLOW_FIELD("Name", KFLOW_STRING, "Its title"),
				    KFLOW_FIELD("Status", KFLOW_STRING, "Such as Maintained"),
				    KFLOW_FIELD("Tree", KFLOW_STRING,
						"Its first repository, if any")))),
	.run = run,
};

KFLOW_PLUGIN(KFLOW_NEEDS_READ, &tool);
