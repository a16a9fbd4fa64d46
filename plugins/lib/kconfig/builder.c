#include "lib/kconfig/builder.h"

#include <string.h>

#define DEEPEST_BRACKETS 100
/* A probe is guessed to succeed, and a version to be recent. */
#define PROBE_GUESS "999999"

static uint32_t add_text(builder *b, const char *text)
{
	uint32_t offset = b->texts->len;

	g_string_append_len(b->texts, text, strlen(text) + 1);
	return offset;
}

static uint32_t add_node(builder *b, node_kind kind, uint32_t left, uint32_t right)
{
	g_array_append_vals(b->nodes, &(node){ kind, left, right }, 1);
	return b->nodes->len - 1;
}

void kf_builder_start(builder *b, const kf_arch *target)
{
	*b = (builder){
		.target = target,
		.header = g_new0(model_header, 1),
		.nodes = g_array_new(FALSE, TRUE, sizeof(node)),
		.rules = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(rule)), 1),
		.symbols = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(symbol)), 1),
		.texts = g_string_new_len("", 1),
		.word = g_string_new(NULL),
		.path = "",
		.statement = "",
	};
	add_node(b, NODE_TEXT, add_text(b, "n"), LEVEL_N);
	add_node(b, NODE_TEXT, add_text(b, "m"), LEVEL_M);
	add_node(b, NODE_TEXT, add_text(b, "y"), LEVEL_Y);
}

GBytes *kf_builder_finish(builder *b)
{
	GArray *tables[] = { b->nodes, b->rules, b->symbols };
	GByteArray *image = g_byte_array_new();

	b->header->node_count = b->nodes->len;
	b->header->rule_count = b->rules->len;
	b->header->symbol_count = b->symbols->len;
	g_byte_array_append(image, (const void *)b->header, sizeof(*b->header));
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		g_byte_array_append(image, (const void *)tables[i]->data,
				    tables[i]->len * g_array_get_element_size(tables[i]));
		g_array_unref(tables[i]);
	}
	g_byte_array_append(image, (const void *)b->texts->str, b->texts->len);
	g_string_free(b->texts, TRUE);
	g_string_free(b->word, TRUE);
	g_free(b->header);
	return g_byte_array_free_to_bytes(image);
}

void kf_builder_doubt(builder *b, const char *problem)
{
	if (b->header->doubt)
		return;

	g_autofree char *text = g_strdup_printf("%s %s%s%.80s", b->path, problem,
						*b->statement ? ": " : "", b->statement);
	b->header->doubt = add_text(b, text);
}

uint32_t kf_builder_symbol(builder *b, const char *name)
{
	uint32_t *bucket = &b->header->buckets[g_str_hash(name) % BUCKETS];

	for (uint32_t id = *name ? *bucket : 0; id; id = SYMBOL(b, id)->next_in_bucket)
		if (strcmp(b->texts->str + SYMBOL(b, id)->name, name) == 0)
			return id;

	uint32_t id = b->symbols->len;
	symbol added = {
		.name = add_text(b, name),
		.node = add_node(b, NODE_SYMBOL, id, 0),
		.next_in_bucket = *bucket,
	};
	g_array_append_val(b->symbols, added);
	if (*name)
		*bucket = id;
	return id;
}

static bool is_level(const char *text)
{
	return text[0] && !text[1] && strchr("nmy", text[0]);
}

uint32_t kf_builder_constant(builder *b, const char *text)
{
	if (is_level(text))
		return *text == 'y' ? NODE_Y : *text == 'm' ? NODE_M : NODE_N;
	return add_node(b, NODE_TEXT, add_text(b, text), LEVEL_N);
}

uint32_t kf_builder_node(builder *b, node_kind kind, uint32_t left, uint32_t right)
{
	uint32_t neutral = kind == NODE_AND ? NODE_Y : NODE_N;

	if ((kind == NODE_AND || kind == NODE_OR) && (left == neutral || right == neutral))
		return left == neutral ? right : left;
	return add_node(b, kind, left, right);
}

void kf_builder_rule(builder *b, uint32_t id, rule_kind kind, uint32_t value, uint32_t condition)
{
	symbol *owner = SYMBOL(b, id);

	*(owner->last_rule ? &RULE(b, owner->last_rule)->next : &owner->first_rule) = b->rules->len;
	owner->last_rule = b->rules->len;
	g_array_append_vals(b->rules, &(rule){ kind, value, condition, 0 }, 1);
}

static bool is_word_character(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '/' || c == '.' || c == '$';
}

static void skip_blanks(builder *b)
{
	while (g_ascii_isspace(*b->at))
		b->at++;
}

bool kf_builder_take(builder *b, const char *text)
{
	skip_blanks(b);
	if (*b->at != *text)
		return false;

	size_t length = strlen(text);
	if (strncmp(b->at, text, length) != 0 ||
	    (is_word_character(*text) && is_word_character(b->at[length])))
		return false;
	b->at += length;
	return true;
}

/* Passes over "$(...)". Returns whether its value is known. */
static bool read_macro(builder *b)
{
	/* The second is how Linux wrote it before 4.18. */
	static const char *const folder_names[] = { "$(SRCARCH)", "$SRCARCH" };

	for (size_t i = 0; i < G_N_ELEMENTS(folder_names); i++) {
		if (g_str_has_prefix(b->at, folder_names[i])) {
			b->at += strlen(folder_names[i]);
			g_string_append(b->word, b->target->folder);
			return true;
		}
	}
	if (*++b->at != '(')
		return false;
	for (unsigned open = 0; *b->at;) {
		open += (*b->at == '(') - (*b->at == ')');
		b->at++;
		if (!open)
			break;
	}
	return false;
}

bool kf_builder_word(builder *b)
{
	skip_blanks(b);

	const char *start = b->at;
	char quote = *b->at == '"' || *b->at == '\'' ? *b->at++ : 0;
	bool known = true;

	g_string_truncate(b->word, 0);
	while (quote ? *b->at && *b->at != quote : is_word_character(*b->at)) {
		if (*b->at == '$') {
			known &= read_macro(b);
			continue;
		}
		b->at += b->at[0] == '\\' && b->at[1];

		size_t length = 1 + (quote ? strcspn(b->at + 1, "\"'$\\")
					   : strspn(b->at + 1, G_CSET_A_2_Z "_"));
		g_string_append_len(b->word, b->at, length);
		b->at += length;
	}
	b->at += quote && *b->at;
	return known && b->at != start;
}

static uint32_t read_probe(builder *b, const char *text)
{
	if (g_str_has_prefix(text + (*text == '"'), "$(ARCH)"))
		return add_node(b, NODE_PROBE, add_text(b, b->target->make_name), LEVEL_N);
	if (g_str_has_prefix(text, "$(failure"))
		return add_node(b, NODE_PROBE, NODE(b, NODE_N)->a, LEVEL_N);
	return add_node(b, NODE_PROBE, add_text(b, PROBE_GUESS), LEVEL_Y);
}

static uint32_t read_operand(builder *b)
{
	skip_blanks(b);

	const char *start = b->at;
	if (!kf_builder_word(b)) {
		if (b->at == start)
			kf_builder_doubt(b, "lacks an operand");
		return read_probe(b, start);
	}
	if (!is_word_character(*start) || is_level(b->word->str))
		return kf_builder_constant(b, b->word->str);

	uint32_t id = kf_builder_symbol(b, b->word->str);
	return SYMBOL(b, id)->node;
}

static uint32_t read_comparison(builder *b)
{
	static const struct {
		const char *sign;
		node_kind kind;
		bool swapped, negated;
	} signs[] = {
		{ "=", NODE_EQUAL, false, false }, { "!=", NODE_EQUAL, false, true },
		{ "<=", NODE_LESS, true, true },   { ">=", NODE_LESS, false, true },
		{ "<", NODE_LESS, false, false },  { ">", NODE_LESS, true, false },
	};
	uint32_t left = read_operand(b);

	for (size_t i = 0; *b->at && i < G_N_ELEMENTS(signs); i++) {
		if (!kf_builder_take(b, signs[i].sign))
			continue;

		uint32_t right = read_operand(b);
		uint32_t test = signs[i].swapped ? add_node(b, signs[i].kind, right, left)
						 : add_node(b, signs[i].kind, left, right);
		return signs[i].negated ? add_node(b, NODE_NOT, test, 0) : test;
	}
	return left;
}

static uint32_t read_factor(builder *b)
{
	uint32_t result = NODE_N;

	if (++b->depth > DEEPEST_BRACKETS) {
		kf_builder_doubt(b, "nests too deeply");
	} else if (kf_builder_take(b, "!")) {
		result = add_node(b, NODE_NOT, read_factor(b), 0);
	} else if (kf_builder_take(b, "(")) {
		result = kf_builder_expression(b);
		if (!kf_builder_take(b, ")"))
			kf_builder_doubt(b, "lacks a closing bracket");
	} else {
		result = read_comparison(b);
	}
	b->depth--;
	return result;
}

static uint32_t read_conjunction(builder *b)
{
	uint32_t result = read_factor(b);

	while (kf_builder_take(b, "&&"))
		result = kf_builder_node(b, NODE_AND, result, read_factor(b));
	return result;
}

uint32_t kf_builder_expression(builder *b)
{
	uint32_t result = read_conjunction(b);

	while (kf_builder_take(b, "||"))
		result = kf_builder_node(b, NODE_OR, result, read_conjunction(b));
	return result;
}
