/* A kernel's options: what each depends on, and which an architecture can never have. */
#pragma once

#include "lib/arch/arch.h"
#include "lib/kconfig/condition.h"

typedef struct kf_options kf_options;

typedef struct {
	/* Returns kf_kconfig_statements() of a file, which the parser frees; NULL if it is missing.
	 */
	GPtrArray *(*read)(const char *path, void *data);
	void *data;
	const char *defconfig; /* its text, or NULL */
	/* Paths, then NULL; or NULL. They are read in its place if "Kconfig" is missing. */
	const char *const *pieces;
} kf_kconfig_tree;

/* Changes whenever the same files give another image. */
#define KF_OPTIONS_FORMAT "1"

/* Reads "Kconfig" and all that it sources, into an image. What is not understood leaves a doubt. */
GBytes *kf_options_parse(const kf_kconfig_tree *tree, const kf_arch *target);
kf_options *kf_options_new(GBytes *image, const kf_arch *target);
void kf_options_free(kf_options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_options, kf_options_free)

/* Why the model may be incomplete, in which case it rules nothing out; or NULL. */
const char *kf_options_doubt(const kf_options *options);
bool kf_options_has(const kf_options *options, const char *name);
/* Whether it holds a number or a string. */
bool kf_options_is_text(const kf_options *options, const char *name);

/* The values that it may have in some config. There may be too many, but never too few. */
unsigned kf_options_values(kf_options *options, const char *name);
/* Whether no config of the target meets it. */
bool kf_options_rule_out(kf_options *options, const kf_condition *condition);

/* Without what the target decides: terms that it cannot meet, and demands that it always does. */
const kf_condition *kf_options_simplify(kf_options *options, kf_pool *pool,
					const kf_condition *condition);
/* Whether it has a term that is not ruled out and that options alone decide. */
bool kf_options_can_meet(kf_options *options, const kf_condition *condition);

/* Such as "NET && (L2TP=y || !SMP)". Unknowns stand in square brackets. */
char *kf_options_format(const kf_options *options, const kf_condition *condition);
/* For a condition that is ruled out, such as "ADB_CUDA needs PPC, which amd64 never has". */
char *kf_options_explain(kf_options *options, const kf_condition *condition);
