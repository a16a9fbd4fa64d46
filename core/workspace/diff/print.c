#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "workspace/diff/attributes.h"
#include "workspace/diff/diff.h"
#include "workspace/diff/hunks.h"

#define LARGEST_DIFF_MIB 256
#define BINARY_PROBE_SIZE 8000
#define NO_ID "0000000000000000000000000000000000000000"

typedef struct {
	GString *out;
	const kf_diff_options *options;
	kf_attributes *attributes;
} printer;

/* One file before or after. */
typedef struct {
	char *label;
	GBytes *content;
	const char *language;
	bool binary;
} version;

static void version_clear(version *self)
{
	g_free(self->label);
	g_bytes_unref(self->content);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(version, version_clear)

bool kf_diff_is_binary(GBytes *content)
{
	size_t size;
	const char *data = g_bytes_get_data(content, &size);

	return size && memchr(data, 0, MIN(size, BINARY_PROBE_SIZE));
}

/* As a C string, if any byte needs that. */
static char *quote(const char *prefix, const char *path)
{
	static const char special[] = "\a\b\t\n\v\f\r\"\\", letters[] = "abtnvfr\"\\";
	GString *quoted = g_string_new(prefix);

	for (const char *at = path; *at; at++) {
		const char *escape = strchr(special, *at);

		if (escape)
			g_string_append_printf(quoted, "\\%c", letters[escape - special]);
		else if (g_ascii_isprint(*at))
			g_string_append_c(quoted, *at);
		else
			g_string_append_printf(quoted, "\\%03o", (unsigned char)*at);
	}
	if (quoted->len > strlen(prefix) + strlen(path))
		g_string_append_c(g_string_prepend_c(quoted, '"'), '"');
	return g_string_free(quoted, FALSE);
}

static void print_id(const printer *self, const char *id)
{
	int digits = self->options->abbreviate(id, self->options->data);

	g_string_append_len(self->out, *id ? id : NO_ID, digits);
}

static void print_header(const printer *self, const kf_change *change)
{
	const kf_tree_entry *old = &change->old, *new = &change->new;
	g_autofree char *a = quote("a/", change->old_path);
	g_autofree char *b = quote("b/", change->path);

	g_string_append_printf(self->out, "diff --git %s %s\n", a, b);
	if (!old->mode)
		g_string_append_printf(self->out, "new file mode %o\n", new->mode);
	else if (!new->mode)
		g_string_append_printf(self->out, "deleted file mode %o\n", old->mode);
	else if (old->mode != new->mode)
		g_string_append_printf(self->out, "old mode %o\nnew mode %o\n", old->mode,
				       new->mode);

	if (change->similarity) {
		g_autofree char *from = quote("", change->old_path);
		g_autofree char *to = quote("", change->path);

		g_string_append_printf(self->out,
				       "similarity index %d%%\nrename from %s\nrename to %s\n",
				       change->similarity, from, to);
	}
	if (g_str_equal(old->id, new->id))
		return;

	g_string_append(self->out, "index ");
	print_id(self, old->id);
	g_string_append(self->out, "..");
	print_id(self, new->id);
	if (old->mode == new->mode)
		g_string_append_printf(self->out, " %o", old->mode);
	g_string_append_c(self->out, '\n');
}

static bool read_version(const printer *self, const char *prefix, const char *path,
			 const kf_tree_entry *entry, version *file, GError **error)
{
	kf_diff_style style = { KF_DIFF_BY_CONTENT, NULL };

	if (S_ISREG(entry->mode) && !kf_attributes_get(self->attributes, path, &style, error))
		return false;
	file->content = kf_tree_read_for_diff(self->options->tree, entry, error);
	if (!file->content)
		return false;
	file->label = entry->mode ? quote(prefix, path) : g_strdup("/dev/null");
	file->language = style.language;
	file->binary = style.treatment == KF_DIFF_BY_CONTENT ? kf_diff_is_binary(file->content)
							     : style.treatment == KF_DIFF_AS_BINARY;
	return true;
}

/* The tab tells patch(1) where a name with a space ends. */
static void print_label(GString *out, const char *marker, const char *label)
{
	g_string_append_printf(out, "%s %s%s\n", marker, label, strchr(label, ' ') ? "\t" : "");
}

static bool print_file(const printer *self, const kf_change *change, GError **error)
{
	g_auto(version) old = { 0 };
	g_auto(version) new = { 0 };

	print_header(self, change);
	if (g_str_equal(change->old.id, change->new.id))
		return true;
	if (!read_version(self, "a/", change->old_path, &change->old, &old, error) ||
	    !read_version(self, "b/", change->path, &change->new, &new, error))
		return false;

	if (old.binary || new.binary) {
		g_string_append_printf(self->out, "Binary files %s and %s differ\n", old.label,
				       new.label);
		return true;
	}
	if (!g_bytes_get_size(old.content) && !g_bytes_get_size(new.content))
		return true;
	print_label(self->out, "---", old.label);
	print_label(self->out, "+++", new.label);
	return kf_hunks_print(self->out, old.content, new.content,
			      old.language ? old.language : new.language, error);
}

/* A file that became a link, or the like, shows as one that goes and one that comes. */
static bool print_change(const printer *self, const kf_change *change, GError **error)
{
	uint32_t old = change->old.mode & S_IFMT, new = change->new.mode &S_IFMT;
	kf_change going = *change, coming = *change;

	if (!old || !new || old == new)
		return print_file(self, change, error);
	going.new = coming.old = (kf_tree_entry){ 0 };
	return print_file(self, &going, error) && print_file(self, &coming, error);
}

bool kf_diff_print(GString *out, const GPtrArray *changes, const kf_diff_options *options,
		   GError **error)
{
	g_autoptr(kf_attributes) attributes = kf_attributes_new(options->tree);
	printer self = { out, options, attributes };

	kf_each(const kf_change, change, changes) {
		if (!print_change(&self, change, error))
			return kf_fail_in(error, "%s", change->path);
		if (out->len > (size_t)LARGEST_DIFF_MIB << 20)
			return kf_fail(error, KF_ERROR_INPUT,
				       "the diff is larger than the limit of %d MiB; "
				       "choose a smaller change with --rev or --patch",
				       LARGEST_DIFF_MIB);
	}
	return true;
}
