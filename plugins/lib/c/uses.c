#include "lib/c/uses.h"

#include <string.h>

#include "lib/c/words.h"

/* How far to look back for a declaration or a bracket. It keeps the time linear. */
#define REACH 4000

typedef struct {
	const kf_token *start, *end;
	const GPtrArray *definitions;
	unsigned passed; /* the definitions that start at or before the token */
	const kf_definition *outer, *shadowed;
} finder;

static const kf_token *near(const finder *f, const kf_token *token, int distance)
{
	static const kf_token nothing = { .text = "", .kind = KF_TOKEN_SIGN };

	return distance >= f->start - token && distance < f->end - token ? token + distance
									 : &nothing;
}

/* Whether the signs from that distance on spell the operator SIGNS. */
static bool spells(const finder *f, const kf_token *token, int distance, const char *signs)
{
	for (int i = 0; signs[i]; i++) {
		const kf_token *sign = near(f, token, distance + i);

		if (*sign->text != signs[i] || (i && sign->after_gap))
			return false;
	}
	return true;
}

static bool is_member(const finder *f, const kf_token *token)
{
	return spells(f, token, -2, "->") ||
	       (spells(f, token, -1, ".") && !spells(f, token, -2, ".."));
}

static bool is_statement_word(const kf_token *word)
{
	return IS_ANY(word, "return", "else", "case", "do", "sizeof", "goto", "typeof");
}

/* The last word of the type, if TOKEN is the name in a declaration such as "struct a *name;". */
static const kf_token *declared_type(const finder *f, const kf_token *token)
{
	bool is_pointer = false;
	int back = -1;

	if (!IS_ANY(near(f, token, 1), ",", ";", "=", ")", "[", ":") || token->in_directive)
		return NULL;
	for (; spells(f, token, back, "*") || kf_word_is_annotation(near(f, token, back)); back--)
		is_pointer |= spells(f, token, back, "*");

	const kf_token *type = near(f, token, back), *before = near(f, token, back - 1);
	if (!kf_token_is_name(type) || type->in_directive || is_statement_word(type) ||
	    kf_word_introduces_tag(type))
		return NULL;
	if (!is_pointer || kf_word_is_basic_type(type) || kf_word_introduces_tag(before))
		return type;
	/* "a * b" is a product, unless it is spaced like a pointer. */
	return token->after_gap || !type[1].after_gap ? NULL : type;
}

static const kf_token *tag_of(const finder *f, const kf_token *variable)
{
	const kf_token *type = declared_type(f, variable);

	return type && kf_word_introduces_tag(near(f, type, -1)) ? type : NULL;
}

/* ".member = " directly within the braces of "struct tag name = {". */
static const kf_token *initialised_tag(const finder *f, const kf_token *member)
{
	int back = -2;

	for (int depth = 0; depth >= 0 && back > -REACH && member + back > f->start; back--)
		depth += spells(f, member, back, "}") - spells(f, member, back, "{");
	if (!spells(f, member, back, "="))
		return NULL;
	while (kf_word_is_annotation(near(f, member, back - 1)))
		back--;

	const kf_token *keyword = near(f, member, back - 3);
	return kf_word_introduces_tag(keyword) ? keyword + 1 : NULL;
}

static const kf_token *owner_of(const finder *f, const kf_token *member,
				const kf_definition *within)
{
	const kf_token *base = near(f, member, spells(f, member, -1, ".") ? -2 : -3);

	if (IS_ANY(base, "{", ","))
		return initialised_tag(f, member);
	if (!within || !kf_token_is_name(base) || is_member(f, base))
		return NULL;
	for (const kf_token *at = base; at > within->first && base - at < REACH;)
		if (kf_token_equal(--at, base) && declared_type(f, at))
			return tag_of(f, at);
	return NULL;
}

static bool is_written(const finder *f, const kf_token *token, const kf_token *start)
{
	static const char *const operators[] = { "++", "--", "+=", "-=", "*=",  "/=",
						 "%=", "|=", "&=", "^=", "<<=", ">>=" };

	for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
		if (spells(f, token, 1, operators[i]))
			return true;
	if (spells(f, token, 1, "="))
		return !spells(f, token, 1, "==") && !spells(f, start, -1, "*");
	return spells(f, start, -2, "++") || spells(f, start, -2, "--") ||
	       (spells(f, token, 1, ",") &&
		IS_ANY(near(f, start, -2), "WRITE_ONCE", "rcu_assign_pointer", "RCU_INIT_POINTER"));
}

/* Where "a->b.token" starts. */
static const kf_token *start_of_chain(const finder *f, const kf_token *token)
{
	for (int links = 0; links < 16 && is_member(f, token); links++) {
		const kf_token *base = near(f, token, spells(f, token, -1, ".") ? -2 : -3);

		if (!kf_token_is_name(base))
			break;
		token = base;
	}
	return token;
}

static kf_use_kind kind_of(const finder *f, const kf_token *token)
{
	const kf_token *start = start_of_chain(f, token), *operand = near(f, start, -2);
	bool follows_operand = (operand->kind != KF_TOKEN_SIGN && !is_statement_word(operand)) ||
			       (IS_ANY(operand, "&", ")", "]") && start->after_gap) ||
			       spells(f, start, -2, "&&");

	if (spells(f, token, 1, "("))
		return KF_USE_CALL;
	if (spells(f, token, 1, "->"))
		return KF_USE_MENTION;
	if (spells(f, start, -1, "&") && !follows_operand)
		return KF_USE_ADDRESS;
	return is_written(f, token, start) ? KF_USE_WRITE : KF_USE_MENTION;
}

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

static bool is_label(const finder *f, const kf_token *token)
{
	return kf_token_is(near(f, token, -1), "goto") ||
	       (token->starts_line && spells(f, token, 1, ":") &&
		IS_ANY(near(f, token, -1), ";", "{", "}"));
}

/* Fills in USE, and returns whether it is one. */
static bool examine(finder *f, kf_use *use)
{
	const kf_token *token = use->token;

	use->within = enclosing(f, token);
	if (kf_word_introduces_tag(near(f, token, -1))) {
		use->space = KF_USE_TAG;
		return use->within || !spells(f, token, 1, ";");
	}
	use->kind = kind_of(f, token);
	if (is_member(f, token)) {
		use->space = KF_USE_MEMBER;
		use->owner = owner_of(f, token, use->within);
		return true;
	}
	if (use->within && declared_type(f, token))
		f->shadowed = use->within;
	return !is_label(f, token) && (!use->within || use->within != f->shadowed);
}

GArray *kf_c_uses(const kf_tokens *tokens, const GPtrArray *definitions, const char *name)
{
	g_autoptr(GHashTable) defining = g_hash_table_new(NULL, NULL);
	GArray *uses = g_array_new(FALSE, FALSE, sizeof(kf_use));
	const kf_token wanted = { .text = name, .length = strlen(name) };
	finder f = { .start = tokens->at,
		     .end = tokens->count ? tokens->at + tokens->count : NULL,
		     .definitions = definitions };

	for (unsigned i = 0; i < definitions->len; i++) {
		const kf_definition *definition = definitions->pdata[i];

		if (kf_token_equal(definition->word, &wanted))
			g_hash_table_add(defining, (void *)definition->word);
	}
	for (size_t i = 0; i < tokens->count; i++) {
		kf_use use = { .token = &tokens->at[i] };

		if (kf_token_equal(use.token, &wanted) &&
		    !g_hash_table_contains(defining, use.token) && examine(&f, &use))
			g_array_append_val(uses, use);
	}
	return uses;
}
