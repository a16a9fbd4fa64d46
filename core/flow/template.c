#include "flow/template.h"

#include <string.h>

#include "base/schema.h"
#include "base/util.h"

enum part_kind {
	TEXT,
	VALUE,
	IF,
	EACH
};

struct part {
	enum part_kind kind;
	const char *text; /* or the name of an #each's item */
	size_t length;
	kf_expression *expression;
	kf_template *body, *otherwise;
};

struct kf_template {
	GPtrArray *parts;
};

struct reader {
	kf_scanner *scanner;
	const char *start;
};

static kf_template *read_parts(struct reader *reader);

static struct part *add_part(kf_scanner *scanner, kf_template *template, enum part_kind kind)
{
	struct part *part = kf_arena_new0(scanner->arena, struct part);

	part->kind = kind;
	g_ptr_array_add(template->parts, part);
	return part;
}

static bool tag_starts_with(const char *tag, const char *word)
{
	const char *content = tag + strlen("{{") + strspn(tag + strlen("{{"), " ");
	const char *after = content + strlen(word);

	return g_str_has_prefix(content, word) &&
	       (!g_ascii_isalpha(*word) || !(g_ascii_isalnum(*after) || *after == '_'));
}

static bool tag_ends_block(const char *tag)
{
	return tag_starts_with(tag, "/") || tag_starts_with(tag, "else");
}

/* A block's tag on a line of its own takes the line with it. Returns where that line starts. */
static const char *own_line(const struct reader *reader, const char *tag)
{
	const char *line = tag;

	if (!tag_starts_with(tag, "#") && !tag_ends_block(tag))
		return NULL;
	while (line > reader->start && (line[-1] == ' ' || line[-1] == '\t'))
		line--;

	const char *close = strstr(tag, "}}");
	if (!close || (line > reader->start && line[-1] != '\n'))
		return NULL;
	close += strlen("}}");
	close += strspn(close, " \t");
	return *close == '\n' || *close == '\0' ? line : NULL;
}

static void close_tag(struct reader *reader, const char *tag)
{
	kf_scanner *scanner = reader->scanner;

	if (!kf_scanner_accept(scanner, "}}")) {
		kf_scanner_expected(scanner, "'}}' (for a literal {{, write {{'{{'}})");
	} else if (own_line(reader, tag)) {
		scanner->at += strspn(scanner->at, " \t");
		scanner->at += *scanner->at == '\n';
	}
}

/* Takes {{else}}, or the tag that ends a block, if it comes next. */
static bool accept_tag(struct reader *reader, const char *prefix, const char *word)
{
	kf_scanner *scanner = reader->scanner;
	const char *tag = scanner->at;

	if (kf_scanner_accept(scanner, "{{") && kf_scanner_accept(scanner, prefix) &&
	    kf_scanner_accept(scanner, word)) {
		close_tag(reader, tag);
		return true;
	}
	scanner->at = tag;
	return false;
}

static void read_if(struct reader *reader, const char *tag, struct part *part)
{
	part->expression = kf_expression_read(reader->scanner);
	close_tag(reader, tag);
	part->body = read_parts(reader);
	if (accept_tag(reader, "", "else"))
		part->otherwise = read_parts(reader);
	if (!accept_tag(reader, "/", "if"))
		kf_scanner_expected(reader->scanner, "{{/if}}");
}

static void read_each(struct reader *reader, const char *tag, struct part *part)
{
	kf_scanner *scanner = reader->scanner;
	kf_place place = kf_scanner_place(scanner);
	const json_t *outer = scanner->variables;

	part->expression = kf_expression_read(scanner);
	if (!kf_scanner_accept(scanner, "as") || !(part->text = kf_scanner_name(scanner))) {
		kf_scanner_expected(scanner, "'as Item'");
		return;
	}
	close_tag(reader, tag);

	const json_t *list = kf_expression_type(part->expression);
	if (kf_json_string(list, "type") && !kf_schema_is(list, "array"))
		kf_mistake(scanner->mistakes, place, "wrong type: #each needs a list");

	json_t *inner = kf_arena_json(scanner->arena, json_copy((json_t *)outer));
	json_object_set_new(inner, part->text,
			    json_incref(json_object_get(list, "items")) ?: json_object());
	scanner->variables = inner;
	part->body = read_parts(reader);
	scanner->variables = outer;
	if (!accept_tag(reader, "/", "each"))
		kf_scanner_expected(scanner, "{{/each}}");
}

static void read_tag(struct reader *reader, kf_template *template)
{
	kf_scanner *scanner = reader->scanner;
	const char *tag = scanner->at;

	scanner->at += strlen("{{");
	if (!kf_scanner_accept(scanner, "#")) {
		add_part(scanner, template, VALUE)->expression = kf_expression_read(scanner);
		close_tag(reader, tag);
	} else if (kf_scanner_accept(scanner, "if")) {
		read_if(reader, tag, add_part(scanner, template, IF));
	} else if (kf_scanner_accept(scanner, "each")) {
		read_each(reader, tag, add_part(scanner, template, EACH));
	} else {
		kf_scanner_expected(scanner, "'if' or 'each'");
	}
}

/* Reads up to the end of the text or of the enclosing block. */
static kf_template *read_parts(struct reader *reader)
{
	kf_scanner *scanner = reader->scanner;
	kf_template *template = kf_arena_new0(scanner->arena, kf_template);

	template->parts = kf_arena_list(scanner->arena);
	kf_scanner_descend(scanner);
	while (!scanner->lost && *scanner->at) {
		const char *tag = strstr(scanner->at, "{{") ?: strchr(scanner->at, '\0');
		const char *text_end = *tag ? own_line(reader, tag) ?: tag : tag;

		if (text_end > scanner->at) {
			struct part *part = add_part(scanner, template, TEXT);

			part->text = scanner->at;
			part->length = text_end - scanner->at;
		}
		scanner->at = tag;
		if (!*tag || tag_ends_block(tag))
			break;
		read_tag(reader, template);
	}
	scanner->depth--;
	return template;
}

kf_template *kf_template_read(kf_scanner *scanner)
{
	struct reader reader = { scanner, scanner->at };
	kf_template *template = read_parts(&reader);

	if (*scanner->at)
		kf_scanner_expected(scanner, "an {{#if}} or {{#each}} before this");
	return template;
}

const kf_expression *kf_template_sole_expression(const kf_template *template)
{
	const struct part *first = template->parts->len == 1 ? template->parts->pdata[0] : NULL;

	return first && first->kind == VALUE ? first->expression : NULL;
}

static void render(const kf_template *template, const json_t *variables, GString *out);

static void render_value(const kf_expression *expression, const json_t *variables, GString *out)
{
	g_autoptr(json_t) value = kf_expression_value(expression, variables);

	if (json_is_string(value)) {
		g_string_append(out, json_string_value(value));
	} else if (!json_is_null(value)) {
		g_autofree char *text = kf_json_dump(value);

		g_string_append(out, text);
	}
}

static void render_each(const struct part *part, const json_t *variables, GString *out)
{
	g_autoptr(json_t) list = kf_expression_value(part->expression, variables);
	g_autoptr(json_t) inner = json_copy((json_t *)variables);

	kf_json_each(item, list) {
		json_object_set(inner, part->text, item);
		render(part->body, inner, out);
	}
}

static void render(const kf_template *template, const json_t *variables, GString *out)
{
	kf_each(const struct part, part, template->parts) {
		if (part->kind == TEXT)
			g_string_append_len(out, part->text, part->length);
		else if (part->kind == VALUE)
			render_value(part->expression, variables, out);
		else if (part->kind == EACH)
			render_each(part, variables, out);
		else if (kf_expression_holds(part->expression, variables))
			render(part->body, variables, out);
		else if (part->otherwise)
			render(part->otherwise, variables, out);
	}
}

char *kf_template_render(const kf_template *template, const json_t *variables)
{
	GString *out = g_string_new(NULL);

	if (template)
		render(template, variables, out);
	return g_string_free(out, FALSE);
}
