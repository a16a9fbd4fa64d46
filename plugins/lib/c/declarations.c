#include "lib/c/declarations.h"

#include "lib/c/words.h"

#define DEEPEST_NESTING 32

typedef struct {
	GPtrArray *found;
	unsigned depth;             /* 0 outside any struct */
	const kf_definition *owner; /* the nearest struct around that has a name */
} scope;

static void read_statements(const scope *s, const kf_code *at, const kf_code *end);

static void read_enumerators(const scope *s, const kf_code *at, const kf_code *end)
{
	for (const kf_code *comma; at < end; at = comma + 1) {
		comma = kf_code_find(at, end, ",");
		if (at == comma || !kf_token_is_name(at->token) || kf_code_is(at + 1, end, '('))
			continue;

		kf_definition facts = { .kind = KF_C_ENUMERATOR,
					.first = at->token,
					.last = comma[-1].token,
					.word = at->token,
					.parent = s->owner };
		kf_definition_add(s->found, &facts, "", "");
	}
}

/* The "struct", "union" or "enum" whose body opens at BRACE. *tag is its name, if it has one. */
static const kf_code *find_keyword(const kf_code *at, const kf_code *brace, const kf_token **tag)
{
	const kf_code *keyword = NULL;

	for (*tag = NULL; at < brace; at = kf_code_next(at)) {
		if (kf_word_introduces_tag(at->token)) {
			keyword = at;
			*tag = NULL;
		} else if (kf_token_is_name(at->token) && !kf_word_is_annotation(at->token) &&
			   !kf_code_is(at + 1, brace, '(')) {
			*tag = at->token;
		}
	}
	return keyword;
}

static kf_c_kind kind_of_keyword(const kf_token *keyword)
{
	if (kf_token_is(keyword, "enum"))
		return KF_C_ENUM;
	return kf_token_is(keyword, "union") ? KF_C_UNION : KF_C_STRUCT;
}

/* Adds the names from AT on. Returns the first. */
static const kf_definition *read_declarators(const scope *s, const kf_code *at, const kf_code *end,
					     bool typed, const kf_definition *statement)
{
	const kf_definition *first = NULL;

	for (const kf_code *comma; at < end; at = comma + 1, typed = true) {
		kf_definition facts = *statement;
		bool is_function;

		comma = kf_code_find(at, end, ",");

		const kf_code *name = kf_declarator_name(at, comma, typed, &is_function);
		if (!name)
			continue;
		facts.word = name->token;
		if (is_function && facts.kind == KF_C_VARIABLE) {
			facts.kind = KF_C_FUNCTION;
			facts.is_declaration = true;
		}

		const kf_definition *added = kf_definition_add(s->found, &facts, "", "");
		first = first ?: added;
	}
	return first;
}

/* A statement that has the body of a struct, union or enum at BRACE. */
static void read_type(const scope *s, const kf_code *at, const kf_code *brace, const kf_code *end,
		      const kf_definition *statement)
{
	kf_definition type = { .first = statement->first, .last = statement->last };
	const kf_code *keyword = find_keyword(at, brace, &type.word);
	scope inner = { s->found, s->depth + 1, NULL };

	if (!keyword || !brace->span)
		return;
	type.kind = kind_of_keyword(keyword->token);
	if (type.word)
		inner.owner = kf_definition_add(s->found, &type, "", "");

	const kf_definition *named = read_declarators(s, kf_code_next(brace), end, true, statement);
	if (!inner.owner && named && named->kind != KF_C_FIELD)
		inner.owner = named;
	if (type.kind == KF_C_ENUM) {
		read_enumerators(&inner, brace + 1, brace + brace->span);
		return;
	}
	inner.owner = inner.owner ?: s->owner;
	read_statements(&inner, brace + 1, brace + brace->span);
}

/* struct_group(name, members) and its like leave the members where they are. */
static void read_group(const scope *s, const kf_code *parenthesis)
{
	const kf_code *end = parenthesis + parenthesis->span, *members = parenthesis + 1;
	scope inner = { s->found, s->depth + 1, s->owner };

	/* Before them stand names and attributes, but never two words together. */
	for (const kf_code *at = members; at < end; at = kf_code_next(at)) {
		if (kf_code_is(at, end, ','))
			members = at + 1;
		else if (at > members && !kf_code_is(at, end, '('))
			break;
	}
	read_statements(&inner, members, end);
}

/* Takes in the words that say what sort of names are declared. Returns what follows them. */
static const kf_code *read_storage(const kf_code *at, const kf_code *end, kf_definition *facts)
{
	for (; at < end && kf_word_is_annotation(at->token); at = kf_code_next(at)) {
		facts->is_static |= kf_token_is(at->token, "static");
		facts->is_declaration |= kf_token_is(at->token, "extern");
		if (kf_token_is(at->token, "typedef"))
			facts->kind = KF_C_TYPEDEF;
		at += kf_code_is(at + 1, end, '(');
	}
	return at;
}

static void read_statement(const scope *s, const kf_code *at, const kf_code *end,
			   const kf_token *last)
{
	kf_definition facts = { .kind = s->depth ? KF_C_FIELD : KF_C_VARIABLE,
				.first = at->token,
				.last = last,
				.parent = s->owner };

	at = read_storage(at, end, &facts);

	const kf_code *brace = kf_code_find(at, end, "{=");
	bool is_call = kf_code_is(at + 1, end, '(') && at[1].span;

	if (is_call && kf_definer_read(s->found, at, &facts))
		return;
	if (is_call && s->depth && g_strstr_len(at->token->text, at->token->length, "struct_group"))
		read_group(s, at + 1);
	else if (kf_code_is(brace, end, '{'))
		read_type(s, at, brace, end, &facts);
	else
		read_declarators(s, at, end, false, &facts);
}

/* Where a statement ends that needs no semicolon: a macro's call on lines of its own. */
static const kf_code *end_of_call(const kf_code *at, const kf_code *end)
{
	if (!kf_code_is(at + 1, end, '(') || kf_word_is_annotation(at->token))
		return NULL;

	const kf_code *after = kf_code_next(at + 1);
	if (after < end && !(after->token->starts_line && kf_token_is_name(after->token)))
		return NULL;
	return after;
}

/* The semicolon, or the end of a function that kf_c_functions() could not name. */
static const kf_code *end_of_statement(const kf_code *start, const kf_code *end)
{
	for (const kf_code *at = start; (at = kf_code_find(at, end, ";{")) < end;) {
		const kf_code *after = kf_code_next(at);

		if (*at->token->text == ';')
			return at;
		if (at > start && *at[-1].token->text == ')' && after < end &&
		    after->token->starts_line)
			return after - 1;
		at = after;
	}
	return end;
}

static void read_statements(const scope *s, const kf_code *at, const kf_code *end)
{
	while (at < end && s->depth < DEEPEST_NESTING) {
		const kf_code *stop;

		if (end - at > 2 && at[1].token->kind == KF_TOKEN_QUOTED &&
		    kf_token_is(at->token, "extern") && kf_code_is(at + 2, end, '{')) {
			at += 3;
		} else if (!kf_token_is_name(at->token)) {
			at = kf_code_next(at);
		} else if ((stop = end_of_call(at, end))) {
			read_statement(s, at, stop, stop[-1].token);
			at = stop;
		} else {
			stop = end_of_statement(at, end);
			if (kf_code_is(stop, end, ';'))
				read_statement(s, at, stop, stop->token);
			at = stop + 1;
		}
	}
}

void kf_declarations_read(GPtrArray *found, const kf_token *first, const kf_token *end)
{
	g_autoptr(GArray) code = first < end ? kf_code_new(first, end) : NULL;

	if (code && code->len)
		read_statements(&(scope){ .found = found }, (kf_code *)code->data,
				(kf_code *)code->data + code->len);
}
