#include "lib/kconfig/kconfig.h"

#include <string.h>

#define BLANKS " \t\r"

typedef struct {
	GPtrArray *statements;
	GString *pending; /* a statement that goes on in the next line */
	bool in_help;
	size_t help_indent; /* of the help's first line, once there is one */
} reader;

bool kf_kconfig_is_file(const char *path)
{
	const char *slash = strrchr(path, '/');

	return g_str_has_prefix(slash ? slash + 1 : path, "Kconfig");
}

static size_t indentation(const char *line)
{
	size_t width = 0;

	for (; *line == ' ' || *line == '\t'; line++)
		width = *line == '\t' ? width / 8 * 8 + 8 : width + 1;
	return width;
}

/* Help ends at the first line that is indented less than its own first line, or not at all. */
static bool continues_help(reader *r, const char *line)
{
	if (!line[strspn(line, BLANKS)])
		return true;
	if (!r->help_indent)
		r->help_indent = indentation(line);
	return r->help_indent && indentation(line) >= r->help_indent;
}

/* A '#' starts a comment, except in a string. After a $(macro) it may not, so that is kept. */
static size_t code_length(const char *line)
{
	const char *at = line;

	if (!strchr(line, '#'))
		return strlen(line);
	for (char quote = 0; *at && (quote || *at != '#'); at++) {
		if (at[0] == '$' && at[1] == '(')
			return strlen(line);
		if (quote && at[0] == '\\' && at[1])
			at++;
		else if (quote ? *at == quote : *at == '"' || *at == '\'')
			quote = quote ? 0 : *at;
	}
	return at - line;
}

static void end_statement(reader *r)
{
	const char *statement = g_strstrip(r->pending->str);

	r->in_help = strcmp(statement, "help") == 0 || strcmp(statement, "---help---") == 0;
	r->help_indent = 0;
	if (*statement && !r->in_help)
		g_ptr_array_add(r->statements, g_strdup(statement));
	g_string_truncate(r->pending, 0);
}

static void read_line(reader *r, char *line)
{
	if (r->in_help && continues_help(r, line))
		return;
	r->in_help = false;

	size_t length = code_length(g_strstrip(line));
	bool continued = length && !line[length] && line[length - 1] == '\\';
	g_string_append_len(r->pending, line, length - continued);
	if (continued)
		g_string_append_c(r->pending, ' ');
	else
		end_statement(r);
}

GPtrArray *kf_kconfig_statements(const char *text, size_t size)
{
	g_autofree char *copy = g_strndup(text, size);
	g_autoptr(GString) pending = g_string_new(NULL);
	reader r = { .statements = g_ptr_array_new_with_free_func(g_free), .pending = pending };

	for (char *rest = copy; rest;)
		read_line(&r, strsep(&rest, "\n"));
	end_statement(&r);
	return r.statements;
}

GPtrArray *kf_kconfig_symbols(const char *text, size_t size)
{
	g_autoptr(GPtrArray) statements = kf_kconfig_statements(text, size);
	GPtrArray *symbols = g_ptr_array_new_with_free_func(g_free);

	for (unsigned i = 0; i < statements->len; i++) {
		char *rest = statements->pdata[i];
		const char *keyword = strsep(&rest, BLANKS);

		if (rest && (strcmp(keyword, "config") == 0 || strcmp(keyword, "menuconfig") == 0))
			g_ptr_array_add(symbols, g_strdup(g_strchug(rest)));
	}
	return symbols;
}
