#include "lib/taxonomy/fix.h"

#include <stdlib.h>
#include <string.h>

#include "lib/crash/pattern.h"

/* Patterns see no more of a line, since one with ".*" takes time with the square of its length. */
#define LONGEST_LINE 1000

static const char hunk_header[] = "^@@ -\\d+(?:,(\\d+))? \\+\\d+(?:,(\\d+))? @@ ?(.*)";
static const char definition[] =
	"^(?:(?:COMPAT_)?SYSCALL_DEFINE\\d\\((\\w+)|"
	"(?=[a-z_])(?:[^(=;]*[ *])?(?!__(?:releas|acquir)es)(\\w+)\\([^;]*$)";
static const char comment[] = "^(?:/[*/]|\\*(?:[ /]|$))";
/* Two of these are alike by chance, not because one was moved. */
static const char commonplace[] = "^(?:[{}]|\\}? ?else ?\\{?|(?:break|continue|return \\S*|return|"
				  "goto \\w+);|\\w+:|#\\s*endif.*)$";

typedef struct {
	GPtrArray *gained, *lost;
} changes;

typedef struct {
	kf_fix *fix;
	GHashTable *functions; /* "path function" */
	kf_fix_file *file;
	const char *old_path;
	char *function;
	long old_left, new_left; /* lines of the hunk that are still to come */

	changes in_run, in_file, in_all;
	GPtrArray *moved;
} reader;

static void free_file(void *data)
{
	kf_fix_file *file = data;

	g_free(file->path);
	g_ptr_array_unref(file->functions);
	g_free(file);
}

/* Takes LINE out of a multiset, if it is in it. */
static bool take(GHashTable *counts, char *line)
{
	unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, line));

	if (count)
		g_hash_table_insert(counts, line, GUINT_TO_POINTER(count - 1));
	return count;
}

static GHashTable *multiset(const GPtrArray *lines)
{
	GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = 0; i < lines->len; i++) {
		unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, lines->pdata[i]));

		g_hash_table_insert(counts, lines->pdata[i], GUINT_TO_POINTER(count + 1));
	}
	return counts;
}

/* Empties FROM. A line that it both gains and loses goes to BOTH, if given; any other to REST. */
static void cancel(changes *from, changes *rest, GPtrArray *both)
{
	g_autoptr(GHashTable) lost = multiset(from->lost);
	g_autoptr(GHashTable) gained = multiset(from->gained);

	for (unsigned i = 0; i < from->gained->len; i++) {
		char *line = from->gained->pdata[i];

		if (!take(lost, line))
			g_ptr_array_add(rest->gained, line);
		else if (both && !kf_pattern_match(commonplace, line, NULL))
			g_ptr_array_add(both, line);
	}
	for (unsigned i = 0; i < from->lost->len; i++)
		if (!take(gained, from->lost->pdata[i]))
			g_ptr_array_add(rest->lost, from->lost->pdata[i]);
	g_ptr_array_set_size(from->gained, 0);
	g_ptr_array_set_size(from->lost, 0);
}

/* A line that comes back with no context between was only indented anew. */
static void end_run(reader *read)
{
	if (read->in_run.gained->len || read->in_run.lost->len)
		cancel(&read->in_run, &read->in_file, NULL);
}

static void end_file(reader *read)
{
	end_run(read);
	cancel(&read->in_file, &read->in_all, read->moved);
}

static void start_file(reader *read, const char *new_path)
{
	const char *named = g_str_has_prefix(new_path, "/dev/null") ? read->old_path : new_path;
	const char *slash = strchr(named, '/');
	const char *start = slash ? slash + 1 : named;
	g_autofree char *path = g_strndup(start, strcspn(start, "\t "));

	end_file(read);
	read->file = g_hash_table_lookup(read->fix->by_path, path);
	if (read->file)
		return;
	read->file = g_new0(kf_fix_file, 1);
	read->file->path = g_steal_pointer(&path);
	read->file->functions = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(read->fix->files, read->file);
	g_hash_table_insert(read->fix->by_path, read->file->path, read->file);
}

/* In the kernel's style only a definition's first line and its last start in the first column. */
static void follow_function(reader *read, const char *code)
{
	kf_groups name;

	if (*code == '}')
		g_clear_pointer(&read->function, g_free);
	if (!kf_pattern_match(definition, code, &name))
		return;
	g_free(read->function);
	read->function =
		name.start[1] ? g_strdup_printf("__do_sys_%.*s", (int)name.length[1], name.start[1])
			      : kf_pattern_group(&name, 2);
}

static void start_hunk(reader *read, const kf_groups *header)
{
	read->old_left = header->start[1] ? strtol(header->start[1], NULL, 10) : 1;
	read->new_left = header->start[2] ? strtol(header->start[2], NULL, 10) : 1;
	read->fix->hunks++;
	g_clear_pointer(&read->function, g_free);
	follow_function(read, header->start[3]);
}

static void add_change(reader *read, GPtrArray *lines, char *code)
{
	if (read->function && g_hash_table_add(read->functions, g_strjoin(" ", read->file->path,
									  read->function, NULL)))
		g_ptr_array_add(read->file->functions, g_strdup(read->function));
	if (g_str_has_suffix(g_strstrip(code), ") {"))
		code[strlen(code) - 2] = '\0';
	if (*code && !kf_pattern_match(comment, code, NULL))
		g_ptr_array_add(lines, code);
}

/* Returns false if LINE is no part of a hunk. Mailers strip or change the space before context. */
static bool read_hunk_line(reader *read, char *line)
{
	if ((read->old_left <= 0 && read->new_left <= 0) || !strchr("+- \t\\", *line))
		return false;
	if (*line == '\\')
		return true;
	follow_function(read, *line && *line != '\t' ? line + 1 : line);
	read->old_left -= *line != '+';
	read->new_left -= *line != '-';
	read->fix->added += *line == '+';
	read->fix->removed += *line == '-';
	if (*line == '+' || *line == '-')
		add_change(read, *line == '+' ? read->in_run.gained : read->in_run.lost, line + 1);
	else
		end_run(read);
	return true;
}

static void read_line(reader *read, char *line)
{
	const char *old_path = g_str_has_prefix(line, "--- ") ? line + 4 : NULL;
	kf_groups header;

	if (read_hunk_line(read, line))
		return;
	read->old_left = read->new_left = 0;
	if (read->old_path && g_str_has_prefix(line, "+++ "))
		start_file(read, line + 4);
	else if (read->file && kf_pattern_match(hunk_header, line, &header))
		start_hunk(read, &header);
	read->old_path = old_path;
}

static changes changes_new(void)
{
	return (changes){ g_ptr_array_new(), g_ptr_array_new() };
}

static void changes_clear(changes *lines)
{
	g_ptr_array_unref(lines->gained);
	g_ptr_array_unref(lines->lost);
}

static void reader_clear(reader *read)
{
	g_hash_table_unref(read->functions);
	g_free(read->function);
	changes_clear(&read->in_run);
	changes_clear(&read->in_file);
	changes_clear(&read->in_all);
	g_ptr_array_unref(read->moved);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static char *join_lines(const GPtrArray *lines)
{
	GString *text = g_string_new(NULL);

	for (unsigned i = 0; i < lines->len; i++)
		g_string_append_c(g_string_append(text, lines->pdata[i]), '\n');
	return g_string_free(text, FALSE);
}

kf_fix *kf_fix_parse(const char *diff)
{
	g_autofree char *text = g_utf8_make_valid(diff ?: "", -1);
	kf_fix *fix = g_new0(kf_fix, 1);
	g_auto(reader) read = {
		.fix = fix,
		.functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.in_run = changes_new(),
		.in_file = changes_new(),
		.in_all = changes_new(),
		.moved = g_ptr_array_new(),
	};

	fix->by_path = g_hash_table_new(g_str_hash, g_str_equal);
	fix->files = g_ptr_array_new_with_free_func(free_file);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		size_t length = strcspn(line, "\r");

		line[MIN(length, LONGEST_LINE)] = '\0';
		read_line(&read, line);
	}
	end_file(&read);
	fix->added_code = join_lines(read.in_all.gained);
	fix->removed_code = join_lines(read.in_all.lost);
	fix->moved_code = join_lines(read.moved);
	return fix;
}

const kf_fix_file *kf_fix_find(const kf_fix *fix, const char *path)
{
	return g_hash_table_lookup(fix->by_path, path);
}

void kf_fix_free(kf_fix *fix)
{
	if (!fix)
		return;
	g_hash_table_unref(fix->by_path);
	g_ptr_array_unref(fix->files);
	g_free(fix->added_code);
	g_free(fix->removed_code);
	g_free(fix->moved_code);
	g_free(fix);
}
