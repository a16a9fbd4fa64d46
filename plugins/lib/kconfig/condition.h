/*
 * Conditions on a kernel's options, such as those under which a Makefile names an object. Each is
 * a list of alternative terms, and each term a list of demands that must all be met.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Holds conditions and texts, which never change and are all freed with it. */
typedef struct kf_pool kf_pool;

kf_pool *kf_pool_new(void);
void kf_pool_free(kf_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_pool, kf_pool_free)
void *kf_pool_alloc(kf_pool *pool, size_t size);
char *kf_pool_text(kf_pool *pool, const char *text, size_t length);
size_t kf_pool_size(const kf_pool *pool);
/* About how many pairs of demands were compared so far. One kf_and() can take millions. */
size_t kf_pool_work(const kf_pool *pool);

/* Sets of an option's values. */
enum {
	KF_OFF = 1,
	KF_MODULE = 2,
	KF_BUILT_IN = 4,
	KF_ON = 6,
	KF_ANY_VALUE = 7
};

typedef struct {
	const char *name; /* of an option, without CONFIG_; or the text of what is unknown */
	unsigned values;
	bool is_unknown; /* no config decides it */
} kf_demand;

typedef struct {
	unsigned count;
	kf_demand demands[];
} kf_term;

typedef struct {
	unsigned count; /* 0 if it never holds */
	const kf_term *const *terms;
} kf_condition;

extern const kf_condition kf_always, kf_never;

/* DEMAND is from another condition of the same pool. */
const kf_condition *kf_condition_of(kf_pool *pool, kf_demand demand);
const kf_condition *kf_condition_option(kf_pool *pool, const char *name, unsigned values);
/* May or may not hold, whatever another of the same text does. */
const kf_condition *kf_condition_unknown(kf_pool *pool, const char *text);

/* In a result that grows too long, one unknown stands for the last terms. */
const kf_condition *kf_and(kf_pool *pool, const kf_condition *a, const kf_condition *b);
const kf_condition *kf_or(kf_pool *pool, const kf_condition *a, const kf_condition *b);
const kf_condition *kf_not(kf_pool *pool, const kf_condition *a);

bool kf_condition_is_always(const kf_condition *condition);
bool kf_term_is_known(const kf_term *term);
