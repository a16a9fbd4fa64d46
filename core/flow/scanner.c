#include "flow/scanner.h"

#include <string.h>

#include "base/text.h"

kf_scanner kf_scanner_for(const kf_node *node, const json_t *variables, kf_arena *arena,
			  kf_mistakes *mistakes)
{
	return (kf_scanner){
		.at = node->text,
		.variables = variables,
		.arena = arena,
		.mistakes = mistakes,
		.located = node->text,
		.spelling = node->spelling ? node->spelling : "",
		.place = node->place,
	};
}

static void skip_space(kf_scanner *scanner)
{
	while (g_ascii_isspace(*scanner->at))
		scanner->at++;
}

static void pass_spelling(kf_scanner *scanner)
{
	char c = *scanner->spelling++;
	bool continues_character = (c & 0xc0) == 0x80;

	scanner->place.line += c == '\n';
	scanner->place.column = c == '\n' ? 1 : scanner->place.column + !continues_character;
}

/*
 * YAML folds, indents and escapes a scalar, but keeps its punctuation and letters in order. So each
 * of those in the text is matched with its next occurrence in the file.
 */
static void seek_spelling(kf_scanner *scanner, char c)
{
	while (*scanner->spelling && *scanner->spelling != c)
		pass_spelling(scanner);
}

kf_place kf_scanner_place(kf_scanner *scanner)
{
	skip_space(scanner);
	for (; scanner->located < scanner->at; scanner->located++) {
		if (!g_ascii_isgraph(*scanner->located))
			continue;
		seek_spelling(scanner, *scanner->located);
		if (*scanner->spelling)
			pass_spelling(scanner);
	}
	if (g_ascii_isgraph(*scanner->at))
		seek_spelling(scanner, *scanner->at);
	return scanner->place;
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (text[length] == '_' || g_ascii_isalpha(text[length]) ||
	       (length > 0 && g_ascii_isdigit(text[length])))
		length++;
	return length;
}

bool kf_is_variable_name(const char *text)
{
	static const char *const reserved[] = { "and", "or", "not", "true", "false", "else", NULL };

	return *text && !text[name_length(text)] && !g_strv_contains(reserved, text);
}

bool kf_scanner_accept(kf_scanner *scanner, const char *token)
{
	size_t length = strlen(token);

	skip_space(scanner);
	if (scanner->lost || strncmp(scanner->at, token, length) != 0 ||
	    (name_length(token) && name_length(scanner->at) != length))
		return false;
	scanner->at += length;
	return true;
}

const char *kf_scanner_name(kf_scanner *scanner)
{
	skip_space(scanner);

	size_t length = name_length(scanner->at);
	if (scanner->lost || length == 0)
		return NULL;
	scanner->at += length;
	return kf_arena_text(scanner->arena, g_strndup(scanner->at - length, length));
}

void kf_scanner_expected(kf_scanner *scanner, const char *what)
{
	if (scanner->lost)
		return;

	kf_place place = kf_scanner_place(scanner);
	g_autofree char *found = kf_text_excerpt(scanner->at, 20);

	if (*found)
		kf_mistake(scanner->mistakes, place, "expected %s, not '%s'", what, found);
	else
		kf_mistake(scanner->mistakes, place, "expected %s, but the text ends", what);
	scanner->lost = true;
}

bool kf_scanner_descend(kf_scanner *scanner)
{
	if (++scanner->depth > KF_NESTING_LIMIT && !scanner->lost) {
		kf_mistake(scanner->mistakes, kf_scanner_place(scanner), "nested more than %d deep",
			   KF_NESTING_LIMIT);
		scanner->lost = true;
	}
	return !scanner->lost;
}
