/*
 * The questions that are asked of the facts to rebuild a bug's life. Each fact is filed under the
 * key of every question that it answers.
 */
#pragma once

#include "lib/mbox/span.h"

/* The numbers are stored. */
typedef enum {
	MAIL_WITH_ID = 1,
	MAILS_BELOW = 2,   /* a Message-ID, in its thread */
	MAILS_ABOUT = 3,   /* a bug's alias */
	MAILS_TITLED = 4,  /* patches and backports */
	MAILS_CITING = 5,  /* a Message-ID */
	MAILS_LIKE = 6,    /* see key_of_likeness() */
	MAILS_COPYING = 7, /* backports of a commit */
	COMMIT_WITH_HASH = 8,
	COMMITS_ABOUT = 9,
	COMMITS_TITLED = 10,
	COMMITS_COPYING = 11,
	RECORDS_ABOUT = 12,
} question;

/* As many digits as a Fixes tag has. Longer hashes are compared by these. */
#define SHORT_HASH 12
/* The digits of syzbot's other kind of id, which only links to its dashboard have. */
#define LONG_ID 40
#define DAYS(COUNT) ((gint64)(COUNT)*24 * 60 * 60)
#define LIKENESS_PERIOD DAYS(64)
#define LIKENESS_FILES 3 /* a patch is filed under so many of its files */

gint64 key_of(question asked, const char *about);
gint64 key_of_word(question asked, kf_span about);
/* Patches by one author, of one version, to one file, from one period. */
gint64 key_of_likeness(const char *author, unsigned version, kf_span file, gint64 date);

/* 64 bits that tell contents apart. The arguments are strings, then NULL. */
gint64 digest_of(const char *first, ...) G_GNUC_NULL_TERMINATED;
gint64 digest_of_bytes(kf_span bytes);
