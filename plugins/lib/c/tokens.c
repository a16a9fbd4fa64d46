#include "lib/c/tokens.h"

#include <string.h>

typedef struct {
	const char *text, *at, *end;
	GArray *line_starts; /* offsets in the spliced text */
	GArray *tokens;
	unsigned line;
	bool doubtful;
} lexer;

/* Compilers let blanks stand between the backslash and the newline. NULL if there is none. */
static const char *find_continuation(const char *line, const char *end)
{
	while (end > line && (g_ascii_isspace(end[-1]) || end[-1] == '\v'))
		end--;
	return end > line && end[-1] == '\\' ? end - 1 : NULL;
}

/* Joins continued lines, and ends all others with a plain newline. A lone CR ends a line too. */
static GString *splice(const char *text, size_t size, GArray *line_starts)
{
	GString *out = g_string_sized_new(size);
	const char *end = text + size, *feed = NULL;

	for (const char *line = text; line < end;) {
		if (!feed || feed < line)
			feed = memchr(line, '\n', end - line) ?: end;

		const char *stop = memchr(line, '\r', feed - line) ?: feed;
		const char *backslash = stop < end ? find_continuation(line, stop) : NULL;

		g_string_append_len(out, line, (backslash ? backslash : stop) - line);
		if (stop == end)
			break;
		if (!backslash)
			g_string_append_c(out, '\n');
		g_array_append_val(line_starts, out->len);
		line = stop + 1 == feed && feed < end ? feed + 1 : stop + 1;
	}
	return out;
}

static bool skip_comment(lexer *l)
{
	if (l->at[0] != '/' || (l->at[1] != '*' && l->at[1] != '/'))
		return false;

	bool block = l->at[1] == '*';
	const char *closing = block ? "*/" : "\n";
	const char *stop = memmem(l->at + 2, l->end - l->at - 2, closing, strlen(closing));

	l->doubtful |= block && !stop;
	l->at = !stop ? l->end : block ? stop + 2 : stop;
	return true;
}

static void skip_gap(lexer *l, kf_token *next)
{
	while (l->at < l->end) {
		if (g_ascii_isspace(*l->at))
			next->starts_line |= *l->at++ == '\n';
		else if (skip_comment(l))
			next->after_comment = true;
		else
			return;
		next->after_gap = true;
	}
}

static const kf_token *previous(const lexer *l)
{
	return l->tokens->len ? &g_array_index(l->tokens, kf_token, l->tokens->len - 1) : NULL;
}

/* A quote that is never closed, as in an assembler's "# don't", takes the rest of the line. */
static void skip_quoted(lexer *l, char closing)
{
	for (l->at++; l->at < l->end && *l->at != '\n';) {
		char c = *l->at++;

		if (c == closing)
			return;
		if (c == '\\' && l->at < l->end && *l->at != '\n')
			l->at++;
	}
}

static bool is_word_character(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static bool is_raw_prefix(const kf_token *token)
{
	return kf_token_is(token, "R") || kf_token_is(token, "LR") || kf_token_is(token, "uR") ||
	       kf_token_is(token, "UR") || kf_token_is(token, "u8R");
}

static kf_token_kind skip_token(lexer *l, const kf_token *token)
{
	const kf_token *before = previous(l);
	char c = *l->at;

	if (is_word_character(c)) {
		while (is_word_character(*l->at))
			l->at++;
		return KF_TOKEN_WORD;
	}
	if (c == '<' && before && token->in_directive && kf_token_is(before, "include")) {
		skip_quoted(l, '>');
		return KF_TOKEN_QUOTED;
	}
	if (c == '"' || c == '\'') {
		l->doubtful |= c == '"' && before && !token->after_gap && is_raw_prefix(before);
		skip_quoted(l, c);
		return KF_TOKEN_QUOTED;
	}
	l->at++;
	return KF_TOKEN_SIGN;
}

static unsigned current_line(lexer *l)
{
	while (l->line < l->line_starts->len &&
	       l->text + g_array_index(l->line_starts, size_t, l->line) <= l->at)
		l->line++;
	return l->line + 1;
}

static bool read_token(lexer *l)
{
	kf_token token = { .starts_line = !previous(l) };

	skip_gap(l, &token);
	if (l->at == l->end)
		return false;
	token.text = l->at;
	token.line = current_line(l);
	token.in_directive = token.starts_line ? *l->at == '#' : previous(l)->in_directive;
	token.kind = skip_token(l, &token);
	token.length = l->at - token.text;
	g_array_append_val(l->tokens, token);
	return true;
}

kf_tokens *kf_tokens_new(const char *text, size_t size)
{
	g_autoptr(GArray) line_starts = g_array_new(FALSE, FALSE, sizeof(size_t));
	GString *spliced = splice(text, size, line_starts);
	lexer l = {
		.text = spliced->str,
		.at = spliced->str,
		.end = spliced->str + spliced->len,
		.line_starts = line_starts,
		.tokens = g_array_new(FALSE, FALSE, sizeof(kf_token)),
	};
	kf_tokens *tokens = g_new(kf_tokens, 1);

	if (g_str_has_prefix(l.at, "\xef\xbb\xbf"))
		l.at += 3;
	while (read_token(&l))
		continue;
	tokens->count = l.tokens->len;
	tokens->at = (kf_token *)g_array_free(l.tokens, FALSE);
	tokens->doubtful = l.doubtful;
	tokens->spliced = g_string_free(spliced, FALSE);
	return tokens;
}

void kf_tokens_free(kf_tokens *tokens)
{
	g_free(tokens->at);
	g_free(tokens->spliced);
	g_free(tokens);
}

bool kf_token_is(const kf_token *token, const char *text)
{
	return *token->text == *text && token->length == strlen(text) &&
	       memcmp(token->text, text, token->length) == 0;
}

bool kf_token_equal(const kf_token *a, const kf_token *b)
{
	return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static bool is_separator(const kf_token *token)
{
	return token->kind == KF_TOKEN_SIGN && *token->text && strchr(",;(){}[]", *token->text);
}

/*
 * A gap can split an operator, or a macro from its parameters, and a newline ends a directive or an
 * instruction. So a gap may come or go only as a comment that stands next to a separator.
 */
static bool same_gap(const kf_token *a, const kf_token *b)
{
	if (a->starts_line || b->starts_line)
		return a->starts_line == b->starts_line;
	if (a->after_gap == b->after_gap)
		return true;
	if ((!a->after_comment && !b->after_comment) || (a->in_directive && kf_token_is(a, "(")))
		return false;
	return is_separator(a) || is_separator(a - 1);
}

bool kf_tokens_same_code(const kf_tokens *a, const kf_tokens *b)
{
	if (a->doubtful || b->doubtful || a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!kf_token_equal(&a->at[i], &b->at[i]) || !same_gap(&a->at[i], &b->at[i]))
			return false;
	return true;
}
