#include "lib/c/uses.h"

#include <string.h>

#include "lib/c/words.h"

/* How far to look back for a declaration or a bracket. It keeps the time linear. */
#define REACH 4000

static const kf_token *near(const kf_tokens *tokens, const kf_token *token, int distance)
{
	static const kf_token nothing = { .text = "", .kind = KF_TOKEN_SIGN };
	ptrdiff_t place = token - tokens->at + distance;

	return place >= 0 && (size_t)place < tokens->count ? token + distance : &nothing;
}

/* Whether the signs from that distance on spell the operator SIGNS. */
static bool spells(const kf_tokens *tokens, const kf_token *token, int distance, const char *signs)
{
	for (int i = 0; signs[i]; i++) {
		const kf_token *sign = near(tokens, token, distance + i);

		if (*sign->text != signs[i] || (i && sign->after_gap))
			return false;
	}
	return true;
}

static bool is_member(const kf_tokens *tokens, const kf_token *token)
{
	return spells(tokens, token, -2, "->") ||
	       (spells(tokens, token, -1, ".") && !spells(tokens, token, -2, ".."));
}

static bool is_statement_word(const kf_token *word)
{
	return IS_ANY(word, "return", "else", "case", "do", "sizeof", "goto", "typeof");
}

/* The last word of the type, if TOKEN is the name in a declaration such as "struct a *name;". */
static const kf_token *declared_type(const kf_tokens *tokens, const kf_token *token)
{
	bool is_pointer = false;
	int back = -1;

	if (!IS_ANY(near(tokens, token, 1), ",", ";", "=", ")", "[", ":") || token->in_directive)
		return NULL;
	for (; spells(tokens, token, back, "*") || kf_word_is_annotation(near(tokens, token, back));
	     back--)
		is_pointer |= spells(tokens, token, back, "*");

	const kf_token *type = near(tokens, token, back), *before = near(tokens, token, back - 1);
	if (!kf_token_is_name(type) || type->in_directive || is_statement_word(type) ||
	    kf_word_introduces_tag(type))
		return NULL;
	if (!is_pointer || kf_word_is_basic_type(type) || kf_word_introduces_tag(before))
		return type;
	/* "a * b" is a product, unless it is spaced like a pointer. */
	return token->after_gap || !type[1].after_gap ? NULL : type;
}

const kf_token *kf_c_declared_tag(const kf_tokens *tokens, const kf_token *name)
{
	const kf_token *type = declared_type(tokens, name);

	return type && kf_word_introduces_tag(near(tokens, type, -1)) ? type : NULL;
}

/* ".member = " directly within the braces of "struct tag name = {". */
static const kf_token *initialised_tag(const kf_tokens *tokens, const kf_token *member)
{
	int back = -2;

	for (int depth = 0; depth >= 0 && back > -REACH && back > tokens->at - member; back--)
		depth += spells(tokens, member, back, "}") - spells(tokens, member, back, "{");
	if (!spells(tokens, member, back, "="))
		return NULL;
	while (kf_word_is_annotation(near(tokens, member, back - 1)))
		back--;

	const kf_token *keyword = near(tokens, member, back - 3);
	return kf_word_introduces_tag(keyword) ? keyword + 1 : NULL;
}

static bool is_written(const kf_tokens *tokens, const kf_token *token, const kf_token *start)
{
	static const char *const operators[] = { "++", "--", "+=", "-=", "*=",  "/=",
						 "%=", "|=", "&=", "^=", "<<=", ">>=" };

	for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
		if (spells(tokens, token, 1, operators[i]))
			return true;
	if (spells(tokens, token, 1, "="))
		return !spells(tokens, token, 1, "==") && !spells(tokens, start, -1, "*");
	return spells(tokens, start, -2, "++") || spells(tokens, start, -2, "--") ||
	       (spells(tokens, token, 1, ",") && IS_ANY(near(tokens, start, -2), "WRITE_ONCE",
							"rcu_assign_pointer", "RCU_INIT_POINTER"));
}

/* Where "a->b.token" starts. */
static const kf_token *start_of_chain(const kf_tokens *tokens, const kf_token *token)
{
	for (int links = 0; links < 16 && is_member(tokens, token); links++) {
		const kf_token *base =
			near(tokens, token, spells(tokens, token, -1, ".") ? -2 : -3);

		if (!kf_token_is_name(base))
			break;
		token = base;
	}
	return token;
}

static kf_use_kind kind_of(const kf_tokens *tokens, const kf_token *token, const kf_token *start)
{
	const kf_token *operand = near(tokens, start, -2);
	bool follows_operand = (operand->kind != KF_TOKEN_SIGN && !is_statement_word(operand)) ||
			       (IS_ANY(operand, "&", ")", "]") && start->after_gap) ||
			       spells(tokens, start, -2, "&&");

	if (spells(tokens, token, 1, "("))
		return KF_USE_CALL;
	if (spells(tokens, token, 1, "->"))
		return KF_USE_MENTION;
	if (spells(tokens, start, -1, "&") && !follows_operand)
		return KF_USE_ADDRESS;
	return is_written(tokens, token, start) ? KF_USE_WRITE : KF_USE_MENTION;
}

static const kf_token *tag_of_root(const kf_tokens *tokens, const kf_use *use)
{
	const kf_token *root = use->root;

	if (is_member(tokens, root))
		return IS_ANY(near(tokens, root, -2), "{", ",") && root == use->token
			       ? initialised_tag(tokens, root)
			       : NULL;
	for (const kf_token *at = root;
	     use->within && at > use->within->first && root - at < REACH;)
		if (kf_token_equal(--at, root) && declared_type(tokens, at))
			return kf_c_declared_tag(tokens, at);
	return NULL;
}

kf_use kf_c_use_at(const kf_tokens *tokens, const kf_definition *within, const kf_token *token)
{
	kf_use use = { token, within, .root = start_of_chain(tokens, token) };

	if (kf_word_introduces_tag(near(tokens, token, -1))) {
		use.space = KF_USE_TAG;
		return use;
	}
	use.kind = kind_of(tokens, token, use.root);
	if (is_member(tokens, token)) {
		use.space = KF_USE_MEMBER;
		use.root_tag = tag_of_root(tokens, &use);
	}
	return use;
}

typedef struct {
	const GPtrArray *definitions;
	unsigned passed; /* those that start at or before the token */
	const kf_definition *outer;
	const kf_definition *shadowed; /* the latest in which the name is a local one */
} finder;

static const kf_definition *enclosing(finder *f, const kf_token *token)
{
	for (; f->passed < f->definitions->len; f->passed++) {
		const kf_definition *next = f->definitions->pdata[f->passed];

		if (next->first > token)
			break;
		if (!f->outer || f->outer->last < next->first)
			f->outer = next;
	}
	return f->outer && token <= f->outer->last ? f->outer : NULL;
}

static bool is_label(const kf_tokens *tokens, const kf_token *token)
{
	return kf_token_is(near(tokens, token, -1), "goto") ||
	       (token->starts_line && spells(tokens, token, 1, ":") &&
		IS_ANY(near(tokens, token, -1), ";", "{", "}"));
}

static bool counts(finder *f, const kf_tokens *tokens, const kf_use *use)
{
	if (use->space != KF_USE_NAME)
		return use->within || !spells(tokens, use->token, 1, ";");
	if (use->within && declared_type(tokens, use->token))
		f->shadowed = use->within;
	return !is_label(tokens, use->token) && (!use->within || use->within != f->shadowed);
}

GArray *kf_c_uses(const kf_tokens *tokens, const GPtrArray *definitions, const char *name)
{
	g_autoptr(GHashTable) defining = g_hash_table_new(NULL, NULL);
	GArray *uses = g_array_new(FALSE, FALSE, sizeof(kf_use));
	const kf_token wanted = { .text = name, .length = strlen(name) };
	finder f = { .definitions = definitions };

	for (unsigned i = 0; i < definitions->len; i++) {
		const kf_definition *definition = definitions->pdata[i];

		if (kf_token_equal(definition->word, &wanted))
			g_hash_table_add(defining, (void *)definition->word);
	}
	for (size_t i = 0; i < tokens->count; i++) {
		const kf_token *token = &tokens->at[i];

		if (!kf_token_equal(token, &wanted) || g_hash_table_contains(defining, token))
			continue;

		kf_use use = kf_c_use_at(tokens, enclosing(&f, token), token);
		if (counts(&f, tokens, &use))
			g_array_append_val(uses, use);
	}
	return uses;
}
