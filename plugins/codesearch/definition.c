#include "definition.h"

#include "tools.h"

#define MOST_LINES 1000
#define MOST_OTHER_FILES 10
/* A struct of that name without the field may be in hundreds of files. */
#define MOST_FILES_TRIED 20

bool answer_next(answer *self, const lookup *asked, unsigned *position)
{
	answer_clear(self);
	while (*position < MIN(asked->sites->len, MOST_FILES_TRIED)) {
		const site *next = asked->sites->pdata[(*position)++];

		self->file = source_read(asked->call, next->path);
		if (!self->file)
			return false;
		self->matches = lookup_matches(asked, self->file);
		if (self->matches->len)
			return true;
		answer_clear(self);
	}
	return true;
}

bool answer_first(answer *self, lookup *asked, unsigned *position)
{
	if (!lookup_find(asked) || !answer_next(self, asked, position))
		return false;
	if (!self->file)
		lookup_fail(asked);
	return self->file;
}

void answer_clear(answer *self)
{
	g_clear_pointer(&self->file, source_free);
	g_clear_pointer(&self->matches, g_ptr_array_unref);
}

/* The word of the #if, #elif or #else in whose branch TOKEN stands, looking no further than STOP.
 */
static const kf_token *guard_of(const kf_token *token, const kf_token *stop)
{
	for (unsigned depth = 0; --token > stop;) {
		if (!token->in_directive || token->starts_line || !token[-1].starts_line)
			continue;

		bool opens = g_str_has_prefix(token->text, "if");
		if (!depth && (opens || g_str_has_prefix(token->text, "el")))
			return token;
		depth += kf_token_is(token, "endif") - opens;
	}
	return NULL;
}

/* Twins come with the lines that choose between them. */
static json_t *print_matches(const answer *found)
{
	g_autoptr(GString) out = g_string_new(NULL);
	const kf_token *done = found->file->tokens->at;
	unsigned room = MOST_LINES, printed = 0;

	for (unsigned i = 0; i < found->matches->len; i++) {
		const kf_definition *each = found->matches->pdata[i];
		const kf_token *guard = found->matches->len > 1 && each->first > done
						? guard_of(each->first, done)
						: NULL;
		unsigned first = MAX(each->first->line, printed + 1), last = each->last->line;

		if (first > last)
			continue;
		if (guard)
			source_print(found->file, out, guard->line, guard->line);
		if (last - first >= room) {
			source_print(found->file, out, first, first + room - 1);
			g_string_append_printf(out, "[Cut here. It ends at line %u.]\n", last);
			break;
		}
		source_print(found->file, out, first, last);
		room -= last - first + 1;
		printed = last;
		done = each->last;
	}
	return kflow_text(out->str, out->len);
}

static json_t *other_files(const lookup *asked, unsigned position)
{
	json_t *paths = json_array();

	for (; !asked->query.member && position < asked->sites->len; position++) {
		const site *other = asked->sites->pdata[position];

		if (!other->mark.is_declaration && json_array_size(paths) < MOST_OTHER_FILES)
			json_array_append_new(paths, json_of(other->path));
	}
	return paths;
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(lookup) asked = { 0 };
	g_auto(answer) found = { 0 };
	unsigned position = 0;

	if (!lookup_init(&asked, call, args) || !answer_first(&found, &asked, &position))
		return NULL;

	const kf_definition *first = found.matches->pdata[0];
	return json_pack("{s:o, s:o, s:s, s:o}", "SourceFile", json_of(found.file->path),
			 "SourceCode", print_matches(&found), "Kind", kf_c_kind_name(first->kind),
			 "OtherFiles", other_files(&asked, position));
}

const kflow_tool source_tool = {
	KFLOW_TOOL_INIT,
	.name = "codesearch-definition-source",
	.description =
		"Show the whole definition of a function, macro, struct, union, enum, "
		"enumerator, typedef, global variable or field, with your edits. It shows the "
		"variants in all branches of an #if, since it does not know the config.",
	.arguments = KFLOW_FIELDS(LOOKUP_ARGUMENTS),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("SourceFile", KFLOW_STRING, "The file that defines it"),
		KFLOW_FIELD("SourceCode", KFLOW_STRING,
			    "Its lines, each after its number and a tab"),
		KFLOW_FIELD("Kind", KFLOW_STRING, "What it is"),
		KFLOW_FIELD(
			"OtherFiles", KFLOW_STRING | KFLOW_LIST,
			"Up to 10 more that define this name; give one as ContextFile to see it")),
	.run = run,
};
