#include "lib/kconfig/condition.h"

#include <string.h>

#define BLOCK_SIZE ((size_t)64 << 10)
#define MOST_TERMS 64
#define MOST_DEMANDS 32
#define TOO_LONG "further alternatives"

struct kf_pool {
	GPtrArray *blocks;
	char *unused;
	size_t room, size, work;
	GStringChunk *names; /* each option's once, so that demands compare by address */
};

/* A condition in the making. */
typedef struct {
	kf_pool *pool;
	const kf_term *terms[MOST_TERMS];
	unsigned count;
	bool too_long;
} draft;

static const kf_term no_demand;
const kf_condition kf_always = { 1, (const kf_term *const[]){ &no_demand } }, kf_never = { 0 };

kf_pool *kf_pool_new(void)
{
	kf_pool *pool = g_new0(kf_pool, 1);

	pool->blocks = g_ptr_array_new_with_free_func(g_free);
	pool->names = g_string_chunk_new(4096);
	return pool;
}

void kf_pool_free(kf_pool *pool)
{
	g_ptr_array_unref(pool->blocks);
	g_string_chunk_free(pool->names);
	g_free(pool);
}

void *kf_pool_alloc(kf_pool *pool, size_t size)
{
	size = (size / sizeof(void *) + 1) * sizeof(void *);
	if (size > pool->room) {
		pool->room = MAX(size, BLOCK_SIZE);
		pool->unused = g_malloc(pool->room);
		g_ptr_array_add(pool->blocks, pool->unused);
	}
	pool->room -= size;
	pool->size += size;
	pool->unused += size;
	return pool->unused - size;
}

char *kf_pool_text(kf_pool *pool, const char *text, size_t length)
{
	char *copy = memcpy(kf_pool_alloc(pool, length + 1), text, length);

	copy[length] = '\0';
	return copy;
}

size_t kf_pool_size(const kf_pool *pool)
{
	return pool->size;
}

size_t kf_pool_work(const kf_pool *pool)
{
	return pool->work;
}

static kf_term *copy_term(kf_pool *pool, const kf_term *term, unsigned extra)
{
	size_t size = sizeof(kf_term) + term->count * sizeof(kf_demand);

	return memcpy(kf_pool_alloc(pool, size + extra * sizeof(kf_demand)), term, size);
}

static const kf_condition *from_terms(kf_pool *pool, const kf_term *const *terms, unsigned count)
{
	size_t size = count * sizeof(*terms);
	kf_condition *condition = kf_pool_alloc(pool, sizeof(*condition) + size);

	*condition = (kf_condition){ count, memcpy(condition + 1, terms, size) };
	return condition;
}

const kf_condition *kf_condition_of(kf_pool *pool, kf_demand demand)
{
	kf_term *term = copy_term(pool, &no_demand, 1);

	term->demands[term->count++] = demand;
	return from_terms(pool, (const kf_term *[]){ term }, 1);
}

const kf_condition *kf_condition_option(kf_pool *pool, const char *name, unsigned values)
{
	name = g_string_chunk_insert_const(pool->names, name);
	return kf_condition_of(pool, (kf_demand){ name, values, false });
}

const kf_condition *kf_condition_unknown(kf_pool *pool, const char *text)
{
	return kf_condition_of(pool,
			       (kf_demand){ kf_pool_text(pool, text, strlen(text)), KF_ON, true });
}

/* The place of the demand on NAME, or the term's count. */
static unsigned find_demand(const kf_term *term, const char *name)
{
	unsigned i = 0;

	while (i < term->count && term->demands[i].name != name)
		i++;
	return i;
}

/* How many of WIDE's demands can be unmet while NARROW holds. *LAST is the place of one. */
static unsigned count_gaps(const kf_term *narrow, const kf_term *wide, unsigned *last)
{
	unsigned gaps = 0;

	for (unsigned i = 0; i < wide->count; i++) {
		unsigned at = find_demand(narrow, wide->demands[i].name);

		if (at == narrow->count || narrow->demands[at].values & ~wide->demands[i].values) {
			*last = i;
			gaps++;
		}
	}
	return gaps;
}

/*
 * Where TERM misses OTHER by one option alone, it may as well allow OTHER's values of that option:
 * beside "A=y", "A=m && B" becomes "A && B". Returns NULL if that gains nothing.
 */
static const kf_term *widen(kf_pool *pool, const kf_term *term, const kf_term *other)
{
	unsigned gap;

	if (count_gaps(term, other, &gap) != 1)
		return NULL;

	unsigned at = find_demand(term, other->demands[gap].name);
	if (at == term->count || !(other->demands[gap].values & ~term->demands[at].values))
		return NULL;

	kf_term *wider = copy_term(pool, term, 0);
	wider->demands[at].values |= other->demands[gap].values;
	if (wider->demands[at].values == KF_ANY_VALUE)
		memmove(wider->demands + at, wider->demands + at + 1,
			(--wider->count - at) * sizeof(kf_demand));
	return wider;
}

static void add_term(draft *d, const kf_term *term)
{
	unsigned kept = 0, gap;

	for (unsigned i = 0; i < d->count;) {
		d->pool->work += (size_t)term->count * d->terms[i]->count;
		if (!count_gaps(term, d->terms[i], &gap))
			return;

		const kf_term *wider = widen(d->pool, term, d->terms[i]);
		term = wider ? wider : term;
		i = wider ? 0 : i + 1;
	}
	for (unsigned i = 0; i < d->count; i++)
		if (count_gaps(d->terms[i], term, &gap))
			d->terms[kept++] = d->terms[i];
	d->too_long |= kept == MOST_TERMS || term->count > MOST_DEMANDS;
	if (!d->too_long)
		d->terms[kept++] = term;
	d->count = kept;
}

static const kf_condition *finish(draft *d)
{
	if (d->too_long) {
		d->count = MIN(d->count, MOST_TERMS / 2);
		d->terms[d->count++] = kf_condition_unknown(d->pool, TOO_LONG)->terms[0];
	}
	return from_terms(d->pool, d->terms, d->count);
}

/* NULL if they contradict each other. */
static const kf_term *join_terms(kf_pool *pool, const kf_term *a, const kf_term *b)
{
	kf_term *both = copy_term(pool, a, b->count);

	for (unsigned i = 0; i < b->count; i++) {
		unsigned at = find_demand(a, b->demands[i].name);

		if (at == a->count)
			both->demands[both->count++] = b->demands[i];
		else if (!(both->demands[at].values &= b->demands[i].values))
			return NULL;
	}
	return both;
}

const kf_condition *kf_and(kf_pool *pool, const kf_condition *a, const kf_condition *b)
{
	if (kf_condition_is_always(a) || !b->count || a == b)
		return b;
	if (kf_condition_is_always(b) || !a->count)
		return a;

	draft d = { .pool = pool };
	for (unsigned i = 0; i < a->count * b->count && !d.too_long; i++) {
		const kf_term *both =
			join_terms(pool, a->terms[i / b->count], b->terms[i % b->count]);

		if (both)
			add_term(&d, both);
	}
	return finish(&d);
}

const kf_condition *kf_or(kf_pool *pool, const kf_condition *a, const kf_condition *b)
{
	if (kf_condition_is_always(a) || !b->count || a == b)
		return a;
	if (kf_condition_is_always(b) || !a->count)
		return b;

	draft d = { .pool = pool, .count = a->count };
	memcpy(d.terms, a->terms, a->count * sizeof(*a->terms));
	for (unsigned i = 0; i < b->count && !d.too_long; i++)
		add_term(&d, b->terms[i]);
	return finish(&d);
}

const kf_condition *kf_not(kf_pool *pool, const kf_condition *a)
{
	const kf_condition *none = &kf_always;

	for (unsigned i = 0; i < a->count; i++) {
		const kf_condition *unmet = &kf_never;

		for (unsigned j = 0; j < a->terms[i]->count; j++) {
			kf_demand opposite = a->terms[i]->demands[j];

			opposite.values ^= KF_ANY_VALUE;
			unmet = kf_or(pool, unmet, kf_condition_of(pool, opposite));
		}
		none = kf_and(pool, none, unmet);
	}
	return none;
}

bool kf_condition_is_always(const kf_condition *condition)
{
	return condition->count && !condition->terms[0]->count;
}

bool kf_term_is_known(const kf_term *term)
{
	for (unsigned i = 0; i < term->count; i++)
		if (term->demands[i].is_unknown)
			return false;
	return true;
}
