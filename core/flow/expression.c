#include "flow/expression.h"

#include <string.h>

#include "base/schema.h"

enum kind {
	LITERAL,
	VARIABLE,
	FIELD,
	NOT,
	AND,
	OR,
	COMPARISON
};

struct comparison {
	const char *token;
	bool if_less, if_equal, if_greater;
};

struct kf_expression {
	enum kind kind;
	const json_t *type;
	json_t *literal;
	const char *name;
	const struct comparison *comparison;
	kf_expression *left, *right;
};

static const struct comparison comparisons[] = {
	{ "==", false, true, false }, { "!=", true, false, true }, { "<=", true, true, false },
	{ ">=", false, true, true },  { "<", true, false, false }, { ">", false, false, true },
};

static kf_expression *make(kf_scanner *scanner, enum kind kind, const char *type)
{
	kf_expression *expression = kf_arena_new0(scanner->arena, kf_expression);

	expression->kind = kind;
	expression->type = kf_arena_json(scanner->arena, json_pack("{s:s*}", "type", type));
	return expression;
}

static kf_expression *literal(kf_scanner *scanner, const char *type, json_t *value)
{
	kf_expression *expression = make(scanner, LITERAL, type);

	expression->literal = kf_arena_json(scanner->arena, value);
	return expression;
}

static kf_expression *expected(kf_scanner *scanner, const char *what)
{
	kf_scanner_expected(scanner, what);
	return literal(scanner, NULL, json_null());
}

static kf_expression *read_text(kf_scanner *scanner)
{
	const char *start = scanner->at + 1;
	const char *end = strchr(start, *scanner->at);

	if (!end)
		return expected(scanner, "text with a closing quote");
	scanner->at = end + 1;
	return literal(scanner, "string", kf_json_text(start, end - start));
}

static kf_expression *read_number(kf_scanner *scanner)
{
	size_t length = strspn(scanner->at, "-.0123456789");
	json_t *number = kf_json_parse(scanner->at, length, NULL);

	if (!number)
		return expected(scanner, "a number");
	scanner->at += length;
	return literal(scanner, json_is_integer(number) ? "integer" : "number", number);
}

kf_expression *kf_expression_of_variable(const char *name, const json_t *type, kf_arena *arena)
{
	kf_expression *variable = kf_arena_new0(arena, kf_expression);

	*variable = (kf_expression){ .kind = VARIABLE, .name = name, .type = type };
	return variable;
}

static kf_expression *read_field(kf_scanner *scanner, kf_expression *object)
{
	kf_place place = kf_scanner_place(scanner);
	const json_t *fields = json_object_get(object->type, "properties");
	kf_expression *field = make(scanner, FIELD, NULL);

	field->left = object;
	field->name = kf_scanner_name(scanner);
	if (!field->name)
		return expected(scanner, "a field's name");

	if (json_object_get(fields, field->name)) {
		field->type = json_object_get(fields, field->name);
	} else if (fields || (kf_json_string(object->type, "type") &&
			      !kf_schema_is(object->type, "object"))) {
		g_autofree char *hint = kf_suggest_key(field->name, fields);

		kf_mistake(scanner->mistakes, place, "'%s' has no field '%s'%s", object->name,
			   field->name, hint);
	}
	return field;
}

static kf_expression *read_variable(kf_scanner *scanner)
{
	kf_place place = kf_scanner_place(scanner);
	const char *name = kf_scanner_name(scanner);
	unsigned depth = scanner->depth;

	if (!name)
		return expected(scanner, "a variable or a value");

	const json_t *type = json_object_get(scanner->variables, name);
	if (!type) {
		g_autofree char *hint = kf_suggest_key(name, scanner->variables);

		kf_mistake(scanner->mistakes, place, "variable '%s' is used before it is set%s",
			   name, hint);
	}

	kf_expression *path = kf_expression_of_variable(name, type, scanner->arena);
	while (kf_scanner_accept(scanner, ".") && kf_scanner_descend(scanner))
		path = read_field(scanner, path);
	scanner->depth = depth;
	return path;
}

static kf_expression *read_operand(kf_scanner *scanner)
{
	if (kf_scanner_accept(scanner, "(")) {
		kf_expression *inner = kf_expression_read(scanner);

		return kf_scanner_accept(scanner, ")") ? inner : expected(scanner, "')'");
	}
	if (kf_scanner_accept(scanner, "true"))
		return literal(scanner, "boolean", json_true());
	if (kf_scanner_accept(scanner, "false"))
		return literal(scanner, "boolean", json_false());
	if (*scanner->at == '"' || *scanner->at == '\'')
		return read_text(scanner);
	if (*scanner->at == '-' || g_ascii_isdigit(*scanner->at))
		return read_number(scanner);
	return read_variable(scanner);
}

static bool are_alike(const kf_expression *a, const kf_expression *b)
{
	return kf_schema_accepts(a->type, b->type) || kf_schema_accepts(b->type, a->type);
}

static void check_comparison(kf_scanner *scanner, kf_place place, const kf_expression *test)
{
	const kf_expression *left = test->left, *right = test->right;
	bool orders = test->comparison->if_less != test->comparison->if_greater;
	g_autoptr(json_t) number = json_pack("{s:s}", "type", "number");
	g_autofree char *left_type = kf_schema_describe(left->type);
	g_autofree char *right_type = kf_schema_describe(right->type);
	g_autoptr(GError) error = NULL;

	if (!are_alike(left, right) || (orders && !kf_schema_accepts(number, left->type))) {
		kf_mistake(scanner->mistakes, place, "wrong type: cannot compare %s %s %s",
			   left_type, test->comparison->token, right_type);
	} else if (json_string_length(right->literal)) {
		/* A misspelt choice would make the condition false for ever. */
		g_autoptr(json_t) choice = kf_schema_conform(left->type, right->literal, &error);

		if (!choice)
			kf_mistake(scanner->mistakes, place, "%s", error->message);
	}
}

static kf_expression *read_comparison(kf_scanner *scanner)
{
	kf_expression *left = read_operand(scanner);

	for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++) {
		if (!kf_scanner_accept(scanner, comparisons[i].token))
			continue;

		kf_place place = kf_scanner_place(scanner);
		kf_expression *test = make(scanner, COMPARISON, "boolean");

		test->comparison = &comparisons[i];
		test->left = left;
		test->right = read_operand(scanner);
		check_comparison(scanner, place, test);
		return test;
	}
	return left;
}

static kf_expression *read_negation(kf_scanner *scanner)
{
	if (!kf_scanner_accept(scanner, "not") || !kf_scanner_descend(scanner))
		return read_comparison(scanner);

	kf_expression *negation = make(scanner, NOT, "boolean");
	negation->left = read_negation(scanner);
	scanner->depth--;
	return negation;
}

static kf_expression *read_chain(kf_scanner *scanner, enum kind kind)
{
	kf_expression *left = kind == OR ? read_chain(scanner, AND) : read_negation(scanner);

	if (!kf_scanner_accept(scanner, kind == OR ? "or" : "and") || !kf_scanner_descend(scanner))
		return left;

	kf_expression *chain = make(scanner, kind, "boolean");
	chain->left = left;
	chain->right = read_chain(scanner, kind);
	scanner->depth--;

	/* `Given or "fallback"` is one of its operands. */
	if (kind == OR && kf_schema_accepts(left->type, chain->right->type)) {
		json_t *type = kf_arena_json(scanner->arena, json_copy((json_t *)left->type));

		json_object_del(type, "enum");
		chain->type = type;
	}
	return chain;
}

kf_expression *kf_expression_read(kf_scanner *scanner)
{
	kf_expression *expression = kf_scanner_descend(scanner)
					    ? read_chain(scanner, OR)
					    : literal(scanner, NULL, json_null());

	scanner->depth--;
	return expression;
}

const json_t *kf_expression_type(const kf_expression *expression)
{
	return expression->type;
}

static json_t *look_up(const kf_expression *path, const json_t *variables)
{
	const json_t *holder = path->kind == FIELD ? look_up(path->left, variables) : variables;
	json_t *value = path->name ? json_object_get(holder, path->name) : NULL;

	return json_is_null(value) ? NULL : value;
}

bool kf_expression_is_absent(const kf_expression *expression, const json_t *variables)
{
	if (expression->kind == OR && !kf_schema_is(expression->type, "boolean"))
		return !kf_expression_holds(expression->left, variables) &&
		       kf_expression_is_absent(expression->right, variables);
	return expression->name && !look_up(expression, variables);
}

static bool compare(const kf_expression *test, const json_t *variables)
{
	g_autoptr(json_t) left = kf_expression_value(test->left, variables);
	g_autoptr(json_t) right = kf_expression_value(test->right, variables);
	double difference = json_is_number(left) && json_is_number(right)
				    ? json_number_value(left) - json_number_value(right)
				    : !json_equal(left, right);

	if (difference == 0)
		return test->comparison->if_equal;
	return difference < 0 ? test->comparison->if_less : test->comparison->if_greater;
}

json_t *kf_expression_value(const kf_expression *expression, const json_t *variables)
{
	const kf_expression *left = expression->left, *right = expression->right;

	switch (expression->kind) {
	case LITERAL:
		return json_incref(expression->literal);
	case NOT:
		return json_boolean(!kf_expression_holds(left, variables));
	case AND:
		return json_boolean(kf_expression_holds(left, variables) &&
				    kf_expression_holds(right, variables));
	case OR:
		if (kf_schema_is(expression->type, "boolean"))
			return json_boolean(kf_expression_holds(expression, variables));
		return kf_expression_value(kf_expression_holds(left, variables) ? left : right,
					   variables);
	case COMPARISON:
		return json_boolean(compare(expression, variables));
	default:
		return json_incref(look_up(expression, variables))
			       ?: kf_schema_zero(expression->type);
	}
}

bool kf_expression_holds(const kf_expression *expression, const json_t *variables)
{
	/* By way of its value, each level of brackets would evaluate the left side three times. */
	if (expression->kind == OR)
		return kf_expression_holds(expression->left, variables) ||
		       kf_expression_holds(expression->right, variables);
	if (kf_expression_is_absent(expression, variables))
		return false;

	g_autoptr(json_t) value = kf_expression_value(expression, variables);
	return json_is_true(value) || json_number_value(value) != 0 || json_string_length(value) ||
	       json_array_size(value) || json_object_size(value);
}
