#include "lib/c/comments.h"

#include <string.h>

/* Between two tokens there are only blanks and comments. */
static const char *end_of_comment(const char *at)
{
	const char *closing = at[1] == '*' ? strstr(at + 2, "*/") : NULL;

	if (closing)
		return closing + 2;
	return at + (at[1] == '*' ? strlen(at) : strcspn(at, "\n"));
}

char *kf_c_comment_before(const kf_tokens *tokens, const kf_token *token)
{
	bool is_first = token == tokens->at, has_own_line = is_first;
	const char *at = is_first ? tokens->spliced : token[-1].text + token[-1].length;
	const char *start = NULL, *end = NULL;
	unsigned newlines = 0;

	while (at < token->text) {
		if (*at != '/') {
			newlines += *at == '\n';
			has_own_line |= *at++ == '\n';
			continue;
		}
		if (has_own_line && (!start || newlines > 1))
			start = at;
		at = end = end_of_comment(at);
		newlines = 0;
	}
	return start && newlines <= (is_first ? 1 : 2) ? g_strndup(start, end - start) : NULL;
}

char *kf_c_comment_after(const kf_tokens *tokens, const kf_token *token)
{
	if (token + 1 < tokens->at + tokens->count && kf_token_is(token + 1, ","))
		token++;

	const char *at = token->text + token->length;
	at += strspn(at, " \t");
	if (at[0] != '/' || (at[1] != '*' && at[1] != '/'))
		return NULL;
	return g_strndup(at, end_of_comment(at) - at);
}
