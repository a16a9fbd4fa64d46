/* libgit2 finds the hunks. Their headings are ours, as it wants a checkout to choose a language. */
#include "workspace/diff/hunks.h"

#include <string.h>

#include "workspace/tree/libgit2.h"

#define LONGEST_HEADING 80

/* The languages that Linux marks, and git's rule for all others. \K is where a heading starts. */
static struct {
	const char *name, *heading;
	GRegex *regex;
} languages[] = {
	{ .name = "cpp", .heading = "(?![A-Za-z_]\\w*:\\s*($|/[/*]))(::\\s*)?[A-Za-z_]" },
	{ .name = "dts", .heading = "(?!.*[;=])[ \t]*\\K(/[ \t]*\\{|&?[A-Za-z_])" },
	{ .name = "python", .heading = "[ \t]*\\K(class|(async[ \t]+)?def)[ \t]" },
	{ .name = "rust",
	  .heading = "[ \t]*\\K(pub(\\([^)]+\\))?[ \t]+)?"
		     "((async|const|unsafe|extern[ \t]+\"[^\"]+\")[ \t]+)?"
		     "(enum|fn|impl|macro_rules!|mod|struct|trait|union)[< \t][^;]*$" },
	{ .heading = "[A-Za-z_$]" },
};

static const GRegex *heading_regex(const char *language)
{
	size_t i = 0;

	while (languages[i].name && g_strcmp0(languages[i].name, language) != 0)
		i++;
	if (!languages[i].regex)
		languages[i].regex =
			g_regex_new(languages[i].heading,
				    G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_DOTALL, 0, NULL);
	return languages[i].regex;
}

typedef struct {
	GString *out;
	const GRegex *regex;
	const char *searched, *end; /* the old text that lies after the previous hunk's start */
	int line;                   /* the number of its first line */
	const char *heading;
	size_t heading_length;
} printer;

static bool take_heading(printer *self, const char *line, size_t length)
{
	g_autoptr(GMatchInfo) match = NULL;
	int start;

	if (!g_regex_match_full(self->regex, line, length, 0, 0, &match, NULL))
		return false;
	g_match_info_fetch_pos(match, 0, &start, NULL);
	self->heading = line + start;
	self->heading_length = MIN(length - start, LONGEST_HEADING);
	while (self->heading_length && g_ascii_isspace(self->heading[self->heading_length - 1]))
		self->heading_length--;
	return true;
}

/* Looks upwards from LINE. If it gets to the previous hunk, that one's heading still holds. */
static void find_heading(printer *self, int line)
{
	const char *top = self->searched;

	for (; self->line < line; self->line++)
		self->searched =
			(char *)memchr(self->searched, '\n', self->end - self->searched) + 1;

	for (const char *end = self->searched; end > top;) {
		const char *newline = memrchr(top, '\n', end - 1 - top);
		const char *start = newline ? newline + 1 : top;

		if (take_heading(self, start, end - 1 - start))
			return;
		end = start;
	}
}

static void print_range(GString *out, char sign, int start, int count)
{
	g_string_append_printf(out, " %c%d", sign, start);
	if (count != 1)
		g_string_append_printf(out, ",%d", count);
}

static int print_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk,
		      void *data)
{
	printer *self = data;

	g_string_append(self->out, "@@");
	print_range(self->out, '-', hunk->old_start, hunk->old_lines);
	print_range(self->out, '+', hunk->new_start, hunk->new_lines);
	g_string_append(self->out, " @@");

	find_heading(self, hunk->old_start);
	if (self->heading) {
		const char *valid_end;

		g_utf8_validate_len(self->heading, self->heading_length, &valid_end);
		g_string_append_c(self->out, ' ');
		g_string_append_len(self->out, self->heading, valid_end - self->heading);
	}
	g_string_append_c(self->out, '\n');
	return 0;
}

static int print_line(G_GNUC_UNUSED const git_diff_delta *delta,
		      G_GNUC_UNUSED const git_diff_hunk *hunk, const git_diff_line *line,
		      void *data)
{
	printer *self = data;

	/* The remaining kind is the remark on a missing newline, which comes complete. */
	if (strchr(" +-", line->origin))
		g_string_append_c(self->out, line->origin);
	g_string_append_len(self->out, line->content, line->content_len);
	return 0;
}

bool kf_hunks_print(GString *out, GBytes *old, GBytes *new, const char *language, GError **error)
{
	size_t old_size, new_size;
	const char *old_text = g_bytes_get_data(old, &old_size);
	const char *new_text = g_bytes_get_data(new, &new_size);
	git_diff_options options;
	printer self = {
		.out = out,
		.regex = heading_regex(language),
		.searched = old_text,
		.end = old_size ? old_text + old_size : old_text,
		.line = 1,
	};

	kf_libgit2_start();
	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
	if (git_diff_buffers(old_text, old_size, NULL, new_text, new_size, NULL, &options, NULL,
			     NULL, print_hunk, print_line, &self) < 0)
		return kf_fail(error, KF_ERROR_FAILED, "cannot diff it: %s", kf_libgit2_error());
	return true;
}
