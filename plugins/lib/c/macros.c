#include "lib/c/declarations.h"
#include "lib/c/words.h"

/* An #undef that is further from its #define is seldom meant to keep it private. */
#define UNDEF_REACH 32

typedef struct {
	GPtrArray *found;
	unsigned depth;      /* in #ifs */
	unsigned kernel_if;  /* the depth of the one that tests __KERNEL__, or 0 */
	bool is_user_branch; /* of that one */
} reader;

static void note_undef(const reader *r, const kf_token *name)
{
	for (unsigned back = 1; back <= MIN(r->found->len, UNDEF_REACH); back++) {
		kf_definition *macro = r->found->pdata[r->found->len - back];

		if (macro->kind == KF_C_MACRO && kf_token_equal(macro->word, name))
			macro->is_static = true;
	}
}

static void read_directive(reader *r, const kf_token *hash, const kf_token *last)
{
	const kf_token *word = hash + 1, *name = word < last ? word + 1 : word;

	if (kf_token_is(word, "define") && name != word && kf_token_is_name(name)) {
		kf_definition macro = { KF_C_MACRO, r->is_user_branch, .first = hash, .last = last,
					.word = name };

		kf_definition_add(r->found, &macro, "", "");
	} else if (kf_token_is(word, "undef")) {
		note_undef(r, name);
	} else if (kf_token_starts_with(word, "if")) {
		r->depth++;
		if (!r->kernel_if && kf_token_is(name, "__KERNEL__")) {
			r->kernel_if = r->depth;
			r->is_user_branch = kf_token_is(word, "ifndef");
		}
	} else if (kf_token_is(word, "else") && r->depth && r->depth == r->kernel_if) {
		r->is_user_branch = !r->is_user_branch;
	} else if (kf_token_is(word, "endif") && r->depth && r->depth-- == r->kernel_if) {
		r->kernel_if = 0;
		r->is_user_branch = false;
	}
}

void kf_macros_read(GPtrArray *found, const kf_tokens *tokens)
{
	reader r = { .found = found };

	for (size_t i = 0; i < tokens->count; i++) {
		const kf_token *hash = &tokens->at[i];

		if (!hash->in_directive)
			continue;
		while (i + 1 < tokens->count && !tokens->at[i + 1].starts_line)
			i++;
		if (hash < &tokens->at[i])
			read_directive(&r, hash, &tokens->at[i]);
	}
}
