/* POSIX extended regular expressions, read as glibc reads them for `git grep -E`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define KF_ERE_ERROR g_quark_from_static_string("kf-ere")
#define KF_ERE_UNBOUNDED (-1)

typedef enum {
	KF_ERE_CHARACTER,
	KF_ERE_SET,
	KF_ERE_ANCHOR,
	KF_ERE_BACK_REFERENCE,
	KF_ERE_SEQUENCE,
	KF_ERE_CHOICE,
	KF_ERE_GROUP,  /* of one child */
	KF_ERE_REPEAT, /* of one child */
} kf_ere_kind;

typedef struct {
	bool negated;
	bool ascii[128];
	GString *others; /* the members beyond ASCII, as items of a PCRE2 class */
} kf_ere_set;

typedef struct {
	kf_ere_kind kind;
	gunichar value; /* the character, the group's number, or the anchor: one of ^$bB<> */
	int min, max;
	kf_ere_set *set;
	GPtrArray *children;
} kf_ere;

/* Parses one line of UTF-8. The error says what is wrong and how to write it. */
kf_ere *kf_ere_parse(const char *expression, GError **error);
/* As in git, each line is an alternative (kf_ere). */
GPtrArray *kf_ere_parse_lines(const char *expression, GError **error);
void kf_ere_free(kf_ere *ere);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_ere, kf_ere_free)

/* Adds a class such as "alpha". Returns false if there is no such class. */
bool kf_ere_set_add_class(kf_ere_set *set, const char *name);
/* Parses what follows a '[' and moves *AT past the ']'. */
bool kf_ere_set_parse(kf_ere_set *set, const char **at, GError **error);

typedef enum {
	KF_PCRE_ASCII,   /* for ASCII text alone */
	KF_PCRE_UNICODE, /* for PCRE2_UTF and PCRE2_UCP */
	KF_PCRE_DFA,     /* the same, with as few states as can be for pcre2_dfa_match() */
} kf_pcre_dialect;

/* An obscure numeral: part of a word to PCRE2's \b, but not in what \w, '.' or [^a] become. */
#define KF_PCRE_MASKED_LETTER 0x1ecab

/* Appends the same expression in PCRE2's syntax. It never matches a newline. */
void kf_ere_write(const kf_ere *ere, kf_pcre_dialect dialect, GString *out);
