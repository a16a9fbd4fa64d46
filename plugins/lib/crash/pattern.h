/* Regular expressions for rule tables: each is compiled on first use, and known by its address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define KF_PATTERN_GROUPS 8

typedef struct {
	const char *start[KF_PATTERN_GROUPS]; /* NULL for a group that took no part */
	size_t length[KF_PATTERN_GROUPS];
} kf_groups;

/* PATTERN must be a string literal. GROUPS may be NULL. */
bool kf_pattern_search(const char *pattern, const char *text, size_t size, kf_groups *groups);
bool kf_pattern_match(const char *pattern, const char *text, kf_groups *groups);

/*
 * Whether NAME, less any leading underscores, is among NAMES, a literal. That is words with spaces
 * between them, with "*" and "{a,b}" as in a shell. "!word" excepts one from the words after it.
 */
bool kf_pattern_lists(const char *names, const char *name);

/* A copy of a group, or NULL if it took no part. */
char *kf_pattern_group(const kf_groups *groups, int number);
/* A copy of the first group of the first match, or NULL. */
char *kf_pattern_extract(const char *pattern, const char *text);
/* A copy of TEXT with every match replaced by the literal REPLACEMENT. */
char *kf_pattern_replace(const char *pattern, const char *text, const char *replacement);
