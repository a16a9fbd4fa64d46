#include "lib/c/code.h"

#include <string.h>

#include "lib/c/words.h"

typedef struct {
	GArray *code;
	GArray *open;      /* where the brackets are that wait for a partner */
	GArray *branches;  /* how many those were at each open #if */
	unsigned skipping; /* the depth in #ifs, from the one whose later branches are left out */
} reader;

static void read_directive(reader *r, const kf_token *word)
{
	GArray *branches = r->branches;

	if (kf_token_starts_with(word, "if")) {
		g_array_append_val(branches, r->open->len);
		r->skipping += r->skipping > 0;
	} else if (branches->len && kf_token_is(word, "endif")) {
		g_array_set_size(branches, branches->len - 1);
		r->skipping -= r->skipping > 0;
	} else if (branches->len && !r->skipping && kf_token_starts_with(word, "el")) {
		r->skipping = g_array_index(branches, unsigned, branches->len - 1) != r->open->len;
	}
}

static void read_code(reader *r, const kf_token *token)
{
	char sign = *token->text;

	if (sign == '(' || sign == '{' || sign == '[') {
		g_array_append_val(r->open, r->code->len);
	} else if ((sign == ')' || sign == '}' || sign == ']') && r->open->len) {
		unsigned partner = g_array_index(r->open, unsigned, r->open->len - 1);

		g_array_index(r->code, kf_code, partner).span = r->code->len - partner;
		g_array_set_size(r->open, r->open->len - 1);
	}
	g_array_append_val(r->code, ((kf_code){ token, 0 }));
}

GArray *kf_code_new(const kf_token *first, const kf_token *end)
{
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(unsigned));
	g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(unsigned));
	reader r = { g_array_new(FALSE, FALSE, sizeof(kf_code)), open, branches, 0 };

	for (const kf_token *token = first; token < end; token++) {
		if (!token->in_directive && !r.skipping)
			read_code(&r, token);
		else if (token->in_directive && !token->starts_line && token[-1].starts_line)
			read_directive(&r, token);
	}
	return r.code;
}

const kf_code *kf_code_find(const kf_code *at, const kf_code *end, const char *signs)
{
	for (; at < end; at = kf_code_next(at))
		if (at->token->kind == KF_TOKEN_SIGN && *at->token->text &&
		    strchr(signs, *at->token->text))
			return at;
	return end;
}
