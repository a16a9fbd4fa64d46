/* A run as plain files: its diffs, its outputs, and all that its spans have attached. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "exchange/export.h"

#define LONGEST_NAME 100
#define LINE_WIDTH 2000
#define INDEX "README.md"

struct folder {
	kf_store *store;
	const char *path;
	json_t *taken; /* the names in it */
	GString *index;
	json_t *latest; /* for each name, the path of the last attachment to bear it */
};

static char *safe_name(const char *name)
{
	char *safe = g_strcanon(g_strndup(*name ? name : "_", LONGEST_NAME),
				G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".+-", '_');

	/* Nor may it be one that makes the folder look like a repository. */
	if (*safe == '-' || !safe[strspn(safe, ".")] || !g_ascii_strncasecmp(safe, ".git", 4))
		*safe = '_';
	return safe;
}

/* Returns NAME, numbered if it has been used before. No safe name has a '~'. */
static char *claim(struct folder *folder, const char *name)
{
	json_int_t use = kf_json_int(folder->taken, name) + 1;

	json_object_set_new(folder->taken, name, json_integer(use));
	return use == 1 ? g_strdup(name) : g_strdup_printf("%s~%" JSON_INTEGER_FORMAT, name, use);
}

static bool write_file(const struct folder *folder, const char *name, const char *data, size_t size,
		       GError **error)
{
	g_autofree char *path = g_build_filename(folder->path, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);
	FILE *file = g_mkdir_with_parents(parent, 0777) == 0 ? fopen(path, "wxe") : NULL;
	bool written = file && (!size || fwrite(data, size, 1, file) == 1);

	return (file && fclose(file) == 0 && written) ||
	       kf_fail_errno(error, "cannot write %s", path);
}

static bool add_own(struct folder *folder, const char *name, const char *data, size_t size,
		    const char *meaning, GError **error)
{
	if (!size)
		return true;
	json_object_set_new(folder->taken, name, json_integer(1));
	g_string_append_printf(folder->index, "- `%s`: %s\n", name, meaning);
	return write_file(folder, name, data, size, error);
}

/* The rest is of use without the repository, so a diff that cannot be had is only remarked on. */
static bool add_diffs(struct folder *folder, kf_workspace *workspace, GError **error)
{
	static const struct {
		const char *name, *meaning;
		kflow_side from, to;
	} diffs[] = {
		{ "change.diff", "the change that the run studied", KFLOW_BASE, KFLOW_START },
		{ "edits.diff", "the run's edits, on top of that", KFLOW_START, KFLOW_CURRENT },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(diffs); i++) {
		g_autoptr(GError) failure = NULL;
		g_autoptr(GBytes) diff =
			kf_workspace_diff(workspace, diffs[i].from, diffs[i].to, NULL, &failure);

		if (!diff)
			kf_warn("%s is left out: %s", diffs[i].name, failure->message);
		else if (!add_own(folder, diffs[i].name, g_bytes_get_data(diff, NULL),
				  g_bytes_get_size(diff), diffs[i].meaning, error))
			return false;
	}
	return true;
}

json_t *kf_recorded_diff(kf_store *store, const json_t *run, GError **error)
{
	g_autoptr(json_t) row = kf_store_row(
		store,
		"SELECT value FROM spans, json_each(results) AS result "
		"WHERE run = :number AND spans.type = 'action' AND result.type = 'text' AND "
		"instr(char(10) || value, char(10) || 'diff --git ') ORDER BY seq LIMIT 1",
		run, error);

	return row ? json_incref(json_object_get(row, "value") ?: json_null()) : NULL;
}

static bool add_recorded_diff(struct folder *folder, const json_t *run, GError **error)
{
	g_autoptr(json_t) diff = kf_recorded_diff(folder->store, run, error);

	return diff && add_own(folder, "change.diff", json_string_value(diff),
			       json_string_length(diff), "the diff that the run recorded", error);
}

/* A script ends in the command that it is all about. */
static void quote_command(GString *index, GBytes *script)
{
	g_autofree char *text = g_strchomp(g_strdup(g_bytes_get_data(script, NULL)));
	const char *last = strrchr(text, '\n');
	g_autofree char *line = kf_text_excerpt(last ? last + 1 : text, LINE_WIDTH);

	g_string_append_printf(index, "\n      %s\n\n", line);
}

static bool add_attachment(json_t *row, void *data, GError **error)
{
	struct folder *folder = data;
	g_autofree char *span = safe_name(kf_json_string(row, "span"));
	g_autofree char *name = safe_name(kf_json_string(row, "name"));
	g_autofree char *wanted = g_strdup_printf("spans/%" JSON_INTEGER_FORMAT "-%s/%s",
						  kf_json_int(row, "seq"), span, name);
	g_autofree char *path = claim(folder, wanted);
	g_autoptr(GBytes) content =
		kf_store_get_blob(folder->store, kf_json_string(row, "blob"), error);

	if (!content)
		return false;
	g_string_append_printf(folder->index, "- `%s`\n", path);
	if (g_str_has_suffix(name, ".sh"))
		quote_command(folder->index, content);
	json_object_set_new(folder->latest, name, json_string(path));
	return write_file(folder, path, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
			  error);
}

static bool link_latest(struct folder *folder, GError **error)
{
	kf_json_each_member(target, folder->latest) {
		g_autofree char *name = claim(folder, kf_json_key(target));
		g_autofree char *path = g_build_filename(folder->path, name, NULL);
		g_autofree char *source =
			g_build_filename(folder->path, json_string_value(target), NULL);

		if (link(source, path) < 0)
			return kf_fail_errno(error, "cannot write %s", path);
	}
	return true;
}

static bool add_attachments(struct folder *folder, const json_t *run, GError **error)
{
	g_string_append(
		folder->index,
		"\n## What the spans attached\n\n"
		"The last file of each name is also here at the top. Scripts run outside any "
		"sandbox:\nread one before you give it to `sh`.\n\n");
	return kf_store_each(folder->store,
			     "SELECT seq, spans.name AS span, attachments.name, blob "
			     "FROM attachments JOIN spans USING (run, seq) WHERE run = :number "
			     "ORDER BY seq, length(attachments.name), attachments.name",
			     run, add_attachment, folder, error) &&
	       link_latest(folder, error);
}

static void add_fact(GString *index, const char *label, const char *text)
{
	g_autofree char *line = text && *text ? kf_text_excerpt(text, LINE_WIDTH) : NULL;

	if (line)
		g_string_append_printf(index, "    %-8s %s\n", label, line);
}

static GString *start_index(const json_t *run)
{
	GString *index = g_string_new(NULL);

	g_string_append_printf(index, "# Run %s\n\n", kf_json_string(run, "id"));
	add_fact(index, "Flow", kf_json_string(run, "flow"));
	add_fact(index, "Status", kf_json_string(run, "status"));
	add_fact(index, "Error", kf_json_string(run, "error"));
	add_fact(index, "Subject", kf_json_string(run, "subject"));
	add_fact(index, "Base", kf_json_string(json_object_get(run, "workspace"), "base"));
	return g_string_append(
		index, "\nCheck out the base, then `git apply` the diffs in this order.\n\n");
}

bool kf_export_files(kf_store *store, const json_t *run, kf_workspace *workspace, const char *path,
		     GError **error)
{
	g_autoptr(GDir) existing = g_dir_open(path, 0, NULL);
	g_autoptr(json_t) taken = json_pack("{s:i, s:i}", INDEX, 1, "spans", 1);
	g_autoptr(json_t) latest = json_object();
	g_autoptr(GString) index = start_index(run);
	g_autofree char *outputs = kf_json_dump_pretty(json_object_get(run, "outputs"));
	struct folder folder = { store, path, taken, index, latest };

	if (existing ? g_dir_read_name(existing) != NULL : g_file_test(path, G_FILE_TEST_EXISTS))
		return kf_fail(error, KF_ERROR_INPUT,
			       "%s is in use; give a new or empty folder with --output", path);
	return (workspace ? add_diffs(&folder, workspace, error)
			  : add_recorded_diff(&folder, run, error)) &&
	       add_own(&folder, "outputs.json", outputs, outputs ? strlen(outputs) : 0,
		       "the flow's outputs", error) &&
	       add_attachments(&folder, run, error) &&
	       write_file(&folder, INDEX, index->str, index->len, error);
}
