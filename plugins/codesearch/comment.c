#include <string.h>

#include "definition.h"
#include "lib/c/comments.h"
#include "tools.h"

#define MOST_FILES_READ 4
#define LONGEST_COMMENT (32 << 10)

/* The lines "@member: ..." in the kernel-doc of its struct or enum. */
static char *entry_in_parent(const source *file, const kf_definition *member)
{
	g_autofree char *whole =
		member->parent ? kf_c_comment_before(file->tokens, member->parent->first) : NULL;
	g_autofree char *label = g_strconcat("@", member->name, ":", NULL);
	const char *entry = whole ? strstr(whole, label) : NULL;

	if (!entry)
		return NULL;

	g_auto(GStrv) parts =
		g_regex_split_simple("\\n[ \\t*]*(?:[@\\n]|/$)", entry, G_REGEX_RAW, 0);
	return g_strdup(parts[0]);
}

/* Kernel-doc need not stand at the definition: it may be above an #ifdef, or a helper. */
static char *kernel_doc_of(const source *file, const kf_definition *definition)
{
	g_autofree char *name = g_regex_escape_string(definition->name, -1);
	g_autofree char *pattern =
		g_strconcat("(?s)/\\*\\*\\s+\\*[ \\t]*(?:(?:struct|union|enum|typedef|define) )?",
			    name, "(?:\\(\\))?[ \\t]*[-:].*?\\*/", NULL);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!regex || !g_regex_match(regex, file->tokens->spliced, 0, &match))
		return NULL;
	return g_match_info_fetch(match, 0);
}

static char *own_comment(const source *file, const kf_definition *definition)
{
	const kf_token *last = definition->last;
	bool is_one_line = definition->first->line == last->line;
	char *comment = is_one_line ? kf_c_comment_after(file->tokens, last) : NULL;

	return comment ? comment : kf_c_comment_before(file->tokens, definition->first);
}

static char *comment_in(const answer *found)
{
	const kf_definition *first = found->matches->pdata[0];
	char *comment = first->parent ? entry_in_parent(found->file, first)
				      : kernel_doc_of(found->file, first);

	for (unsigned i = 0; !comment && i < found->matches->len; i++)
		comment = own_comment(found->file, found->matches->pdata[i]);
	for (unsigned i = 0; !comment && i < found->file->definitions->len; i++) {
		const kf_definition *other = found->file->definitions->pdata[i];

		if (other->is_declaration && g_str_equal(other->name, first->name))
			comment = own_comment(found->file, other);
	}
	return comment;
}

static json_t *describe(kf_c_kind kind, const char *comment, const char *path)
{
	return json_pack("{s:s, s:o, s:o}", "Kind", kf_c_kind_name(kind), "Comment",
			 kflow_text(comment, MIN(strlen(comment), LONGEST_COMMENT)), "SourceFile",
			 json_of(path));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(lookup) asked = { 0 };
	g_auto(answer) found = { 0 };
	unsigned position = 0;

	if (!lookup_init(&asked, call, args) || !answer_first(&found, &asked, &position))
		return NULL;

	const site *best = asked.sites->pdata[position - 1];
	kf_c_kind kind = ((const kf_definition *)found.matches->pdata[0])->kind;

	/* What all the kernel shares may be explained at its prototype, or at another variant. */
	for (int files = 0; found.file && files < MOST_FILES_READ; files++) {
		const site *here = asked.sites->pdata[position - 1];
		g_autofree char *comment =
			here == best || is_public(here) ? comment_in(&found) : NULL;

		if (comment)
			return describe(kind, comment, here->path);
		if (!is_public(best))
			break;
		if (!answer_next(&found, &asked, &position))
			return NULL;
	}
	return describe(kind, "", best->path);
}

const kflow_tool comment_tool = {
	KFLOW_TOOL_INIT,
	.name = "codesearch-definition-comment",
	.description = "Show the comment that explains a function, macro, type, variable or field.",
	.arguments = KFLOW_FIELDS(LOOKUP_ARGUMENTS),
	.results =
		KFLOW_FIELDS(KFLOW_FIELD("Kind", KFLOW_STRING, "What it is"),
			     KFLOW_FIELD("Comment", KFLOW_STRING, "Empty if there is none"),
			     KFLOW_FIELD("SourceFile", KFLOW_STRING, "The file that it is from")),
	.run = run,
};
