/* References to variables, and the words that they are part of. */
#include <string.h>

#include "lib/make/state.h"

#define DEEPEST_REFERENCE 100

/* Where the reference that starts at DOLLAR ends. */
static const char *reference_end(const char *dollar, const char *end)
{
	if (end - dollar < 2 || (dollar[1] != '(' && dollar[1] != '{'))
		return MIN(dollar + 2, end);

	char opening = dollar[1], closing = opening == '(' ? ')' : '}';
	unsigned open = 0;
	for (const char *at = dollar + 1; at < end; at++) {
		open += (*at == opening) - (*at == closing);
		if (!open)
			return at + 1;
	}
	return end;
}

const char *kf_make_find(const char *text, const char *end, const char *stops)
{
	while (text < end && !strchr(stops, *text))
		text = *text == '$' ? reference_end(text, end) : text + 1;
	return text;
}

static kf_value option_value(kf_make *m, const char *name)
{
	kf_value value = { 0 };

	if (kf_options_is_text(m->setting.options, name)) {
		kf_value_add(m, &value, kf_condition_option(m->pool, name, KF_ON), KF_MAKE_UNKNOWN);
		return value;
	}
	kf_value_add(m, &value, kf_condition_option(m->pool, name, KF_BUILT_IN), "y");
	kf_value_add(m, &value, kf_condition_option(m->pool, name, KF_MODULE), "m");
	return value;
}

/* A name in capitals may come from the top Makefile or from the user. Others are a folder's own. */
static kf_value outer_value(kf_make *m, const char *name)
{
	if (g_str_has_prefix(name, "CONFIG_") && !kf_make_is_unknown(name))
		return option_value(m, name + strlen("CONFIG_"));
	if (kf_make_is_unknown(name) || (g_ascii_isupper(*name) && !strchr(name, '-')))
		return kf_value_of(m, KF_MAKE_UNKNOWN);
	return (kf_value){ 0 };
}

variable *kf_make_variable(kf_make *m, const char *name)
{
	variable *found = g_hash_table_lookup(m->variables, name);

	if (found)
		return found;
	found = kf_pool_alloc(m->pool, sizeof(*found));
	*found = (variable){ 0 };
	/* A Makefile may set an option itself, and perhaps only in some configs. */
	if (g_str_has_prefix(name, "CONFIG_"))
		found->value = outer_value(m, name);
	g_hash_table_insert(m->variables, (char *)name, found);
	return found;
}

kf_value kf_make_lookup(kf_make *m, const char *name)
{
	variable *found = g_hash_table_lookup(m->variables, name);
	kf_value value = { 0 };

	if (!found)
		return outer_value(m, name);
	if (!found->is_lazy)
		return (kf_value){ found->value.parts, found->value.count, found->value.count };
	if (found->is_in_use)
		return kf_value_of(m, KF_MAKE_UNKNOWN);

	kf_value texts = found->value;
	found->is_in_use = true;
	for (const kf_part *part = texts.parts; texts.count--; part++)
		kf_value_extend(m, &value, part->when,
				kf_make_expand(m, part->text, strchr(part->text, '\0')));
	found->is_in_use = false;
	return value;
}

/* NAME, or NAME:FROM=TO */
static kf_value named_value(kf_make *m, const char *name)
{
	const char *colon = strchr(name, ':'), *equals = colon ? strchr(colon, '=') : NULL;

	if (!equals)
		return kf_make_lookup(m, name);
	return kf_make_replace_ends(m, kf_make_lookup(m, kf_pool_text(m->pool, name, colon - name)),
				    kf_pool_text(m->pool, colon + 1, equals - colon - 1),
				    equals + 1);
}

static kf_value expand_reference(kf_make *m, const char *dollar, const char *end)
{
	bool has_brackets = end - dollar > 2;
	const char *inside = dollar + 1 + has_brackets;
	kf_value value = { 0 };

	end -= has_brackets;
	if (!has_brackets && (inside == end || *inside == '$'))
		return kf_value_of(m, KF_MAKE_UNKNOWN);
	if (kf_make_call(m, inside, end, &value))
		return value;
	if (!memchr(inside, '$', end - inside))
		return named_value(m, kf_pool_text(m->pool, inside, end - inside));

	kf_value names = kf_value_cases(m, kf_make_expand(m, inside, end));
	for (unsigned i = 0; i < names.count; i++)
		kf_value_extend(m, &value, names.parts[i].when,
				named_value(m, names.parts[i].text));
	return value;
}

/* A word of several pieces has a text for each mix of theirs. */
static kf_value glue(kf_make *m, kf_value left, kf_value right)
{
	kf_value glued = { 0 };

	left = kf_value_cases(m, left);
	right = kf_value_cases(m, right);
	for (unsigned i = 0; i < left.count; i++)
		for (unsigned j = 0; j < right.count && !kf_make_is_spent(m); j++)
			kf_value_add(m, &glued,
				     kf_and(m->pool, left.parts[i].when, right.parts[j].when),
				     kf_make_join(m, left.parts[i].text, "", right.parts[j].text));
	return glued;
}

static kf_value expand_word(kf_make *m, const char *at, const char *end)
{
	kf_value word = { 0 };

	while (at < end && !kf_make_is_spent(m)) {
		const char *next = *at == '$' ? reference_end(at, end) : kf_make_find(at, end, "$");
		kf_value piece = *at == '$' ? expand_reference(m, at, next)
					    : kf_value_of(m, kf_pool_text(m->pool, at, next - at));

		word = word.count ? glue(m, word, piece) : piece;
		at = next;
	}
	return word;
}

kf_value kf_make_expand(kf_make *m, const char *text, const char *end)
{
	kf_value value = { 0 };

	if (m->depth == DEEPEST_REFERENCE) {
		m->is_partial = true;
		return value;
	}
	m->depth++;
	for (const char *stop; text < end && !kf_make_is_spent(m); text = stop + (stop < end)) {
		stop = kf_make_find(text, end, BLANKS);
		kf_value_extend(m, &value, &kf_always, expand_word(m, text, stop));
	}
	m->depth--;
	return value;
}
