#include <string.h>

#include "lib/make/state.h"

#define MOST_CASES 64
#define MOST_STEPS 2000000

bool kf_make_is_spent(kf_make *m)
{
	bool is_spent = m->steps++ > MOST_STEPS || kf_pool_size(m->pool) > m->pool_limit ||
			kf_pool_work(m->pool) > m->work_limit;

	m->is_partial |= is_spent;
	return is_spent;
}

bool kf_make_is_unknown(const char *text)
{
	return strchr(text, *KF_MAKE_UNKNOWN);
}

const char *kf_make_join(kf_make *m, const char *a, const char *between, const char *b)
{
	if (!*a || !*b || kf_make_is_spent(m))
		return *a ? a : b;

	char *joined = kf_pool_alloc(m->pool, strlen(a) + strlen(between) + strlen(b) + 1);
	stpcpy(stpcpy(stpcpy(joined, a), between), b);
	return joined;
}

static void append(kf_make *m, kf_value *value, const kf_condition *when, const char *text)
{
	if (!when->count || kf_make_is_spent(m))
		return;
	if (value->count == value->room) {
		kf_part *parts = kf_pool_alloc(m->pool, (value->room * 2 + 2) * sizeof(kf_part));

		value->parts = value->count
				       ? memcpy(parts, value->parts, value->count * sizeof(kf_part))
				       : parts;
		value->room = value->room * 2 + 2;
	}
	value->parts[value->count++] = (kf_part){ when, text };
}

void kf_value_add(kf_make *m, kf_value *value, const kf_condition *when, const char *text)
{
	if (*text)
		append(m, value, when, text);
}

void kf_value_extend(kf_make *m, kf_value *value, const kf_condition *when, kf_value more)
{
	for (unsigned i = 0; i < more.count && !kf_make_is_spent(m); i++)
		kf_value_add(m, value, kf_and(m->pool, when, more.parts[i].when),
			     more.parts[i].text);
}

kf_value kf_value_of(kf_make *m, const char *text)
{
	kf_value value = { 0 };

	kf_value_add(m, &value, &kf_always, text);
	return value;
}

kf_value kf_value_words(kf_make *m, kf_value value)
{
	kf_value words = { 0 };

	for (unsigned i = 0; i < value.count; i++) {
		const char *at = value.parts[i].text;

		for (size_t length; *(at += strspn(at, BLANKS)) && !kf_make_is_spent(m);
		     at += length) {
			length = strcspn(at, BLANKS);
			append(m, &words, value.parts[i].when,
			       at[length] ? kf_pool_text(m->pool, at, length) : at);
		}
	}
	return words;
}

static void add_case(kf_make *m, kf_value *cases, const kf_condition *when, const char *text)
{
	for (unsigned i = 0; when->count && i < cases->count; i++) {
		if (strcmp(cases->parts[i].text, text) == 0) {
			cases->parts[i].when = kf_or(m->pool, cases->parts[i].when, when);
			return;
		}
	}
	append(m, cases, when, text);
}

kf_value kf_value_cases(kf_make *m, kf_value value)
{
	kf_value cases = { 0 };

	append(m, &cases, &kf_always, "");
	for (const kf_part *part = value.parts; value.count-- && !kf_make_is_spent(m); part++) {
		const kf_condition *absent = kf_not(m->pool, part->when);
		kf_value next = { 0 };

		for (unsigned i = 0; i < cases.count && !kf_make_is_spent(m); i++) {
			const kf_part *before = &cases.parts[i];

			add_case(m, &next, kf_and(m->pool, before->when, part->when),
				 kf_make_join(m, before->text, " ", part->text));
			add_case(m, &next, kf_and(m->pool, before->when, absent), before->text);
		}
		if (next.count > MOST_CASES)
			return kf_value_of(m, KF_MAKE_UNKNOWN);
		cases = next;
	}
	return cases;
}

const kf_condition *kf_value_is_set(kf_make *m, kf_value value)
{
	const kf_condition *any = &kf_never;

	for (unsigned i = 0; i < value.count && !kf_make_is_spent(m); i++) {
		const kf_condition *when = value.parts[i].when;

		if (kf_make_is_unknown(value.parts[i].text))
			when = kf_and(m->pool, when,
				      kf_condition_unknown(m->pool, "a test by make"));
		any = kf_or(m->pool, any, when);
	}
	return any;
}
