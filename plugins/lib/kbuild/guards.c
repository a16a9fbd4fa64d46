#include "lib/kbuild/guards.h"

#include <string.h>

#define DEEPEST_BRACKETS 50
#define LONGEST_TEST 1000 /* tokens */
#define LONGEST_UNKNOWN 80

typedef struct {
	const kf_condition *left; /* that no branch so far was taken */
	unsigned outer, first_region;
	size_t start, start_end; /* the tokens of its first line */
} group;

typedef struct {
	kf_guards *guards;
	const kf_options *options;
	kf_pool *pool;
	GHashTable *redefined; /* macros that the file sets itself */
	GArray *groups;
	unsigned region, depth;
	bool is_broken;
} reader;

static const kf_token *line_end(const kf_tokens *tokens, const kf_token *token)
{
	while (++token < tokens->at + tokens->count && !token->starts_line)
		continue;
	return token;
}

static const kf_condition *unknown(reader *r, const kf_token *at, const kf_token *end)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (; at < end && text->len < LONGEST_UNKNOWN; at++) {
		g_string_append(text, text->len && at->after_gap ? " " : "");
		g_string_append_len(text, at->text, MIN(at->length, LONGEST_UNKNOWN));
	}
	return kf_condition_unknown(r->pool, text->str);
}

/* The option behind a macro, or NULL. */
static const char *option_of(reader *r, const kf_token *macro)
{
	const char *name = kf_pool_text(r->pool, macro->text, macro->length);

	if (!g_str_has_prefix(name, "CONFIG_") || g_hash_table_contains(r->redefined, name))
		return NULL;
	return name + strlen("CONFIG_");
}

static const kf_condition *read_defined(reader *r, const kf_token *macro)
{
	const char *name = option_of(r, macro);

	if (!name)
		return unknown(r, macro, macro + 1);
	if (!g_str_has_suffix(name, "_MODULE") || kf_options_has(r->options, name))
		return kf_condition_option(r->pool, name, KF_BUILT_IN);
	name = kf_pool_text(r->pool, name, strlen(name) - strlen("_MODULE"));
	return kf_condition_option(r->pool, name, KF_MODULE);
}

/* TEST(MACRO), or NULL. */
static const kf_condition *read_call(reader *r, const kf_token *test, const kf_token *macro)
{
	const char *name = option_of(r, macro);

	if (kf_token_is(test, "defined"))
		return read_defined(r, macro);
	if (!name || kf_options_is_text(r->options, name))
		return NULL;
	if (kf_token_is(test, "IS_ENABLED"))
		return kf_condition_option(r->pool, name, KF_ON);
	if (kf_token_is(test, "IS_BUILTIN"))
		return kf_condition_option(r->pool, name, KF_BUILT_IN);
	if (kf_token_is(test, "IS_MODULE"))
		return kf_condition_option(r->pool, name, KF_MODULE);
	if (!kf_token_is(test, "IS_REACHABLE"))
		return NULL;
	return kf_or(r->pool, kf_condition_option(r->pool, name, KF_BUILT_IN),
		     kf_and(r->pool, kf_condition_option(r->pool, name, KF_MODULE),
			    kf_condition_unknown(r->pool, "MODULE")));
}

/* The first SIGN outside brackets, or END. A '&' or '|' must be double. */
static const kf_token *find_sign(const kf_token *at, const kf_token *end, char sign)
{
	for (int open = 0; at < end; at++) {
		open += (*at->text == '(') - (*at->text == ')');
		if (!open && *at->text == sign &&
		    (!strchr("&|", sign) || (at + 1 < end && *at[1].text == sign)))
			break;
	}
	return at;
}

static const kf_condition *read_test(reader *r, const kf_token *at, const kf_token *end);

/* NULL for all that has an operator other than '!'. */
static const kf_condition *read_operand(reader *r, const kf_token *at, const kf_token *end)
{
	bool is_negated = false;
	const kf_condition *result = NULL;

	for (; at < end && *at->text == '!'; at++)
		is_negated = !is_negated;
	if (end - at == 1 && (kf_token_is(at, "0") || kf_token_is(at, "1")))
		result = *at->text == '1' ? &kf_always : &kf_never;
	else if (end - at == 1)
		result = option_of(r, at) && !kf_options_is_text(r->options, option_of(r, at))
				 ? read_defined(r, at)
				 : NULL;
	else if (end - at == 2 && kf_token_is(at, "defined"))
		result = read_defined(r, at + 1);
	else if (end - at > 2 && *at->text == '(' && find_sign(at, end, ')') == end - 1)
		result = read_test(r, at + 1, end - 1);
	else if (end - at == 4 && *at[1].text == '(' && *at[3].text == ')')
		result = read_call(r, at, at + 2);
	return result && is_negated ? kf_not(r->pool, result) : result;
}

static const kf_condition *read_chain(reader *r, const kf_token *at, const kf_token *end, char sign)
{
	const kf_condition *all = sign == '|' ? &kf_never : &kf_always;

	for (const kf_token *stop;; at = stop + 2) {
		stop = find_sign(at, end, sign);

		const kf_condition *one =
			sign == '|' ? read_chain(r, at, stop, '&') : read_operand(r, at, stop);
		all = (sign == '|' ? kf_or : kf_and)(r->pool, all,
						     one ? one : unknown(r, at, stop));
		if (stop == end)
			return all;
	}
}

static const kf_condition *read_test(reader *r, const kf_token *at, const kf_token *end)
{
	if (r->depth == DEEPEST_BRACKETS || end - at > LONGEST_TEST ||
	    find_sign(at, end, '?') < end)
		return unknown(r, at, end);
	r->depth++;
	const kf_condition *result = read_chain(r, at, end, '|');
	r->depth--;
	return result;
}

/* WORD follows the '#' of an #if, an #else or their like. */
static const kf_condition *read_branch(reader *r, const kf_token *word, const kf_token *end)
{
	if (kf_token_is(word, "else"))
		return &kf_always;
	if (kf_token_is(word, "if") || kf_token_is(word, "elif"))
		return read_test(r, word + 1, end);
	if (word + 1 == end)
		return unknown(r, word, end);
	if (kf_token_is(word, "ifdef") || kf_token_is(word, "elifdef"))
		return read_defined(r, word + 1);
	return kf_not(r->pool, read_defined(r, word + 1));
}

/* An include guard and __KERNEL__ let the kernel's compiler in. What their #else does stays open.
 */
static bool is_formality(const kf_tokens *tokens, const kf_token *hash, const kf_token *end)
{
	if (end != hash + 3 || g_str_has_prefix(hash[2].text, "CONFIG_"))
		return false;
	if (kf_token_is(hash + 1, "ifdef"))
		return kf_token_is(hash + 2, "__KERNEL__");
	return kf_token_is(hash + 1, "ifndef") && tokens->at + tokens->count - end > 3 &&
	       kf_token_is(end + 1, "define") && kf_token_equal(hash + 2, end + 2) &&
	       end[3].starts_line;
}

static void start_branch(reader *r, group *open, const kf_token *hash, const kf_token *end)
{
	const kf_condition *test = read_branch(r, hash + 1, end);
	kf_region region = { kf_and(r->pool, open->left, test), open->outer, hash };

	if (is_formality(r->guards->tokens, hash, end))
		region.when = open->left;
	open->left = kf_and(r->pool, open->left, kf_not(r->pool, test));
	r->region = r->guards->regions->len;
	g_array_append_val(r->guards->regions, region);
}

static void assign(reader *r, size_t start, size_t end, unsigned region)
{
	while (start < end)
		r->guards->region_of[start++] = region;
}

static bool is_any(const kf_token *word, const char *prefix)
{
	static const char *const endings[] = { "", "def", "ndef" };

	for (size_t i = 0; *word->text == *prefix && i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *keyword = g_strconcat(prefix, endings[i], NULL);

		if (kf_token_is(word, keyword))
			return true;
	}
	return false;
}

/* Returns the region of the line itself. */
static unsigned read_directive(reader *r, const kf_token *hash, const kf_token *end)
{
	const kf_token *word = hash + 1, *first = r->guards->tokens->at;
	bool opens = is_any(word, "if"), closes = kf_token_is(word, "endif");

	if (!opens && !closes && !is_any(word, "elif") && !kf_token_is(word, "else"))
		return r->region;
	if (opens) {
		group added = { g_array_index(r->guards->regions, kf_region, r->region).when,
				r->region, r->guards->regions->len, hash - first, end - first };

		g_array_append_val(r->groups, added);
	}
	r->is_broken |= !r->groups->len;
	if (!r->groups->len)
		return r->region;

	group *open = &g_array_index(r->groups, group, r->groups->len - 1);
	if (!closes) {
		start_branch(r, open, hash, end);
		return open->outer;
	}

	unsigned owner = r->region == open->first_region ? r->region : open->outer;
	assign(r, open->start, open->start_end, owner);
	r->region = open->outer;
	g_array_set_size(r->groups, r->groups->len - 1);
	return owner;
}

static void find_redefined(reader *r, const kf_tokens *tokens)
{
	for (size_t i = 2; i < tokens->count; i++) {
		const kf_token *macro = &tokens->at[i];

		if (macro->in_directive && *macro->text == 'C' &&
		    (kf_token_is(macro - 1, "define") || kf_token_is(macro - 1, "undef")))
			g_hash_table_add(r->redefined,
					 kf_pool_text(r->pool, macro->text, macro->length));
	}
}

kf_guards *kf_guards_new(const kf_tokens *tokens, const kf_options *options, kf_pool *pool)
{
	g_autoptr(GHashTable) redefined = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(group));
	kf_guards *guards = g_new(kf_guards, 1);
	reader r = { guards, options, pool, redefined, groups, .is_broken = tokens->doubtful };

	*guards = (kf_guards){ tokens, g_array_new(FALSE, FALSE, sizeof(kf_region)),
			       g_new(unsigned, tokens->count) };
	g_array_append_vals(guards->regions, &(kf_region){ .when = &kf_always }, 1);
	find_redefined(&r, tokens);
	for (size_t i = 0, next; i < tokens->count; i = next) {
		const kf_token *start = &tokens->at[i], *end = line_end(tokens, start);

		next = end - tokens->at;
		assign(&r, i, next,
		       start->in_directive && next > i + 1 ? read_directive(&r, start, end)
							   : r.region);
	}
	for (unsigned i = 1; (r.is_broken || groups->len) && i < guards->regions->len; i++)
		g_array_index(guards->regions, kf_region, i).when =
			kf_condition_unknown(pool, "the #if lines do not pair up");
	return guards;
}

void kf_guards_free(kf_guards *guards)
{
	g_array_unref(guards->regions);
	g_free(guards->region_of);
	g_free(guards);
}

static const kf_region *region_at(const kf_guards *guards, size_t token)
{
	return &g_array_index(guards->regions, kf_region, guards->region_of[token]);
}

const kf_condition *kf_guard_of_token(const kf_guards *guards, const kf_token *token)
{
	return region_at(guards, token - guards->tokens->at)->when;
}

/* A line with no token goes with the next that has one, unless that starts a region. */
const kf_condition *kf_guard_of_line(const kf_guards *guards, unsigned line)
{
	const kf_tokens *tokens = guards->tokens;
	size_t i = 0;

	while (i < tokens->count && tokens->at[i].line < line)
		i++;
	if (i == tokens->count)
		return &kf_always;

	const kf_region *region = region_at(guards, i);
	if (tokens->at[i].line > line && region->directive == &tokens->at[i])
		region = &g_array_index(guards->regions, kf_region, region->parent);
	return region->when;
}
