#include "excerpt.h"
#include "index-tree.h"
#include "lib/search/search.h"
#include "pathspec.h"

#define SECONDS_ALLOWED 120

typedef struct {
	const kf_matcher *matcher;
	const pathspec *spec;
	const kf_index *index;
	attributes *attributes;
	int unreadable; /* some .gitattributes is */

	GString *output;
	size_t lines;
	bool shown_text; /* so the next file needs a separator */
	bool full;       /* and there was more */
	char *costly_in; /* the file in which the search gave up */
} search;

static bool is_selected(const char *path, void *data)
{
	return pathspec_selects(((const search *)data)->spec, path);
}

static char *read_attributes(const char *path, void *data)
{
	search *s = data;
	char *text;

	if (!kf_index_read(s->index, path, &text))
		g_atomic_int_set(&s->unreadable, true);
	return text;
}

static void *search_file(const kf_file *file, const kflow_bytes *content, void *data)
{
	const search *s = data;

	return excerpt_new(s->matcher, s->attributes, file->path, content);
}

static void add_lines(search *s, const char *text, size_t size)
{
	for (const char *end = text + size, *next; text < end && !s->full; text = next) {
		next = kf_line_end(text, end) + 1;
		s->full = s->lines++ == MOST_LINES;
		if (!s->full)
			g_string_append_len(s->output, text, next - text);
	}
}

static bool add_excerpt(const kf_file *file, void *finding, void *data)
{
	const excerpt *found = finding;
	search *s = data;

	if (s->shown_text && !found->binary)
		add_lines(s, "--\n", strlen("--\n"));
	s->shown_text |= !found->binary;
	add_lines(s, found->text->str, found->text->len);
	if (found->too_costly && !s->full)
		s->costly_in = g_strdup(file->path);
	return !s->full && !s->costly_in;
}

static const char *dialect_hint(const char *expression)
{
	if (strstr(expression, "\\d") || strstr(expression, "\\t") || strstr(expression, "\\n"))
		return " (in POSIX expressions \\d, \\t and \\n are plain letters: write [0-9] or "
		       "\\s; a match never spans lines)";
	if (strstr(expression, "\\|"))
		return " (in extended expressions \\| is a plain bar: write | for alternatives)";
	return "";
}

static json_t *report(kflow_call *call, search *s, const char *expression)
{
	g_autofree char *costly_in = g_steal_pointer(&s->costly_in);

	if (costly_in)
		return kflow_mistake(call,
				     "the expression is too costly (gave up in %s); simplify it, "
				     "avoid back references, or narrow PathPrefix",
				     costly_in);
	if (!s->lines)
		return kflow_mistake(call, "no matches%s", dialect_hint(expression));
	if (s->full)
		g_string_append_printf(s->output,
				       "\n[Output truncated at %d lines. Narrow Expression or "
				       "PathPrefix to see the rest.]\n",
				       MOST_LINES);
	return json_pack("{s:o}", "Output", kflow_text(s->output->str, s->output->len));
}

static json_t *grep(kflow_call *call, const json_t *args)
{
	static const kf_scanner scanner = { search_file, add_excerpt,
					    (GDestroyNotify)excerpt_free };
	const char *expression = kflow_string(args, "Expression", "");
	const char *prefix = kflow_string(args, "PathPrefix", "");
	g_autoptr(GError) error = NULL;
	g_autoptr(kf_matcher) matcher = kf_matcher_new(expression, &error);
	g_auto(pathspec) spec = { 0 };

	if (!matcher)
		return kflow_mistake(call, "bad expression: %s", error->message);
	if (!pathspec_parse(call, prefix, &spec))
		return NULL;

	g_autoptr(kf_index) index = kf_index_open(call, KFLOW_CURRENT);
	if (!index)
		return NULL;

	g_autoptr(GString) output = g_string_new(NULL);
	g_autofree char *start = pathspec_start(&spec);
	const kf_search wanted = { .expression = expression,
				   .path_start = start,
				   .wanted = *prefix ? is_selected : NULL };
	search s = { .matcher = matcher, .spec = &spec, .index = index, .output = output };
	if (*prefix && !kf_index_has_path(index, &wanted, &s))
		return kflow_mistake(call,
				     "no matches: PathPrefix '%s' selects no file; give a whole "
				     "folder or file name, or a pattern such as net/*.h",
				     prefix);

	g_autoptr(attributes) all = s.attributes = attributes_new(read_attributes, &s);
	kf_matcher_set_deadline(matcher, g_get_monotonic_time() + SECONDS_ALLOWED * G_USEC_PER_SEC);
	if (!kf_index_scan(index, &wanted, &scanner, &s) || s.unreadable)
		return NULL;
	return report(call, &s, expression);
}

static const kflow_tool grepper = {
	KFLOW_TOOL_INIT,
	.name = "grepper",
	.description = "Searches the tree line by line, like `git grep -E -n -p -C1`. A match is "
		       "printed as FILE:LINE:TEXT, its neighbours as FILE-LINE-TEXT and the start "
		       "of the function before it as FILE=LINE=TEXT. Output ends after 500 lines.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Expression", KFLOW_STRING,
			    "A POSIX extended regular expression. \\b, \\w and \\s work, \\d does "
			    "not. Escape ( and { to match them."),
		KFLOW_FIELD("PathPrefix", KFLOW_STRING | KFLOW_OPTIONAL,
			    "A folder, a file or a pattern such as net/*.h to search alone")),
	.results = KFLOW_FIELDS(KFLOW_FIELD("Output", KFLOW_STRING, "The matching lines")),
	.run = grep,
	.flags = KFLOW_TOOL_READ_ONLY,
};

KFLOW_PLUGIN(KF_SEARCH_NEEDS, &grepper, &index_tree);
