#include "lib/series/hunks.h"

#include "lib/each.h"

typedef struct {
	GPtrArray *files;
	kf_patched_file *file;
	unsigned old, new;           /* the numbers of the next line */
	unsigned old_left, new_left; /* how many the hunk has yet to show */
	bool has_names;
} reader;

static void file_free(void *data)
{
	kf_patched_file *file = data;

	g_free(file->path);
	g_free(file->old_path);
	g_array_unref(file->lines);
	g_free(file);
}

/* A name that git may have quoted, and that a tab and a date may follow. */
static void set_path(char **path, kf_span name, bool has_prefix)
{
	bool is_quoted = kf_span_skip(&name, "\"");
	g_autofree char *written = kf_span_dup(name);

	written[strcspn(written, "\t")] = '\0';
	if (is_quoted && g_str_has_suffix(written, "\""))
		written[strlen(written) - 1] = '\0';

	g_autofree char *plain = is_quoted && !g_str_has_suffix(written, "\\")
					 ? g_strcompress(written)
					 : g_strdup(written);
	const char *slash = has_prefix ? strchr(plain, '/') : NULL;

	g_free(*path);
	*path = g_utf8_make_valid(slash ? slash + 1 : plain, -1);
}

static void begin_file(reader *in, kf_span line)
{
	in->file = g_new0(kf_patched_file, 1);
	in->file->whole = in->file->header = (kf_span){ line.at, 0 };
	in->file->lines = g_array_new(FALSE, FALSE, sizeof(kf_hunk_line));
	in->has_names = false;
	g_ptr_array_add(in->files, in->file);

	/* The two names are of one length, unless later lines say otherwise. */
	kf_span_skip(&line, "diff --git ");
	set_path(&in->file->old_path, (kf_span){ line.at, line.size / 2 }, true);
	in->file->path = g_strdup(in->file->old_path);
}

static void read_names(reader *in, kf_span old, kf_span new)
{
	kf_patched_file *file = in->file;

	file->is_new = kf_span_starts(old, "/dev/null");
	file->is_deleted = kf_span_starts(new, "/dev/null");
	set_path(&file->path, file->is_deleted ? old : new, true);
	if (!kf_span_has(file->header, "\nrename from "))
		set_path(&file->old_path, file->is_deleted ? old : new, true);
	in->has_names = true;
}

static void read_range(kf_span *text, unsigned *start, unsigned *count)
{
	kf_span_number(text, start);
	*count = 1;
	if (kf_span_skip(text, ","))
		kf_span_number(text, count);
	/* An empty range names the line above it. */
	*start += !*count;
}

static void add_line(reader *in, char sign, kf_span text)
{
	kf_hunk_line line = { sign, in->old, in->new, text };

	g_array_append_val(in->file->lines, line);
}

static void begin_hunk(reader *in, kf_span raw)
{
	kf_span rest = raw;

	kf_span_skip(&rest, "@@ -");
	read_range(&rest, &in->old, &in->old_left);
	kf_span_skip(&rest, " +");
	read_range(&rest, &in->new, &in->new_left);
	add_line(in, '@', kf_span_from(raw, 1));
}

/* Mail clients strip the space off an empty line, so whatever has no sign is context. */
static void continue_hunk(reader *in, kf_span raw)
{
	char sign = raw.at[0] == '+' || raw.at[0] == '-' ? raw.at[0] : ' ';

	add_line(in, sign, kf_span_from(raw, raw.at[0] == sign));
	if (sign != '+') {
		in->old++;
		in->old_left -= in->old_left > 0;
	}
	if (sign != '-') {
		in->new ++;
		in->new_left -= in->new_left > 0;
	}
}

static void read_line(reader *in, kf_span *rest)
{
	kf_span line = kf_span_peek(*rest), raw = kf_span_take_raw(rest);
	GArray *lines = in->file ? in->file->lines : NULL;

	if (kf_span_starts(line, "diff --git ")) {
		in->old_left = in->new_left = 0;
		begin_file(in, line);
	} else if (lines && lines->len && kf_span_starts(line, "\\")) {
		kf_span_drop(&g_array_index(lines, kf_hunk_line, lines->len - 1).text, "\n");
	} else if (in->has_names && kf_span_starts(line, "@@ -")) {
		begin_hunk(in, raw);
	} else if (lines && (in->old_left || in->new_left)) {
		continue_hunk(in, raw);
	} else if (kf_span_starts(line, "--- ") && kf_span_starts(*rest, "+++ ")) {
		if (!in->file || in->has_names)
			begin_file(in, line);
		read_names(in, kf_span_from(line, 4), kf_span_from(kf_span_take(rest), 4));
	} else if (in->file && kf_span_skip(&line, "rename from ")) {
		set_path(&in->file->old_path, line, false);
	} else if (in->file && kf_span_skip(&line, "rename to ")) {
		set_path(&in->file->path, line, false);
	}
}

GPtrArray *kf_hunks_parse(const char *diff)
{
	reader in = { .files = g_ptr_array_new_with_free_func(file_free) };

	for (kf_span rest = { diff, strlen(diff) }; rest.size;) {
		read_line(&in, &rest);
		if (in.file)
			in.file->whole = kf_span_between(in.file->whole, rest);
		if (in.file && !in.has_names)
			in.file->header = in.file->whole;
	}
	return in.files;
}

const kf_patched_file *kf_hunks_to(const GPtrArray *files, const char *path)
{
	kf_each(const kf_patched_file, file, files)
		if (g_str_equal(file->path, path))
			return file;
	return NULL;
}

const kf_patched_file *kf_hunks_from(const GPtrArray *files, const char *path)
{
	kf_each(const kf_patched_file, file, files)
		if (g_str_equal(file->old_path, path))
			return file;
	return NULL;
}

kf_line_fate kf_hunks_follow(const kf_patched_file *file, unsigned *number)
{
	kf_line_fate fate = KF_LINE_KEPT;
	unsigned old = *number;
	char before = '@';

	kf_each_line(line, file)
	{
		bool begins_insertion = line->sign == '+' && before != '+' && before != '-';

		before = line->sign;
		if (begins_insertion && (line->old == old || line->old == old + 1))
			fate = KF_LINE_FLANKED;
		if (line->sign == '-' && line->old == old)
			fate = KF_LINE_GONE;
		if (line->sign == '+' && line->old <= old && fate != KF_LINE_GONE)
			++*number;
		if (line->sign == '-' && line->old < old)
			--*number;
	}
	return fate;
}
