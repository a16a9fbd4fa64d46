/*
 * Rebuilding one bug's life from the facts.
 *
 * All facts come through the ask_*() functions, in an order that their content decides, and every
 * question is recorded. So a life depends on nothing else, and is stale exactly when a question
 * gets a new answer.
 */
#pragma once

#include "ingest/facts.h"
#include "lib/each.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"

typedef struct posting posting;

typedef struct {
	kf_email *email; /* its body and diff are NULL until read_whole() */
	gint64 number;
	mail_rank rank;
	const char *role; /* in this life; NULL if it has none */
	posting *posting; /* that it is a part of */
} mail;

/* A patch or a series, sent once. */
struct posting {
	mail *main;       /* the part that is about the bug */
	GPtrArray *parts; /* mail, in order, with any cover letter */
	gint64 time;      /* for ordering: its date, if it has one */
	/* Itself if it is a version; else the version that it repeats, or NULL. */
	posting *version;
};

typedef struct {
	GPtrArray *postings; /* oldest first */
	posting *latest;     /* version */
	unsigned versions;
} series;

typedef enum {
	POSTED,
	APPLIED,
	MERGED,
} fix_status;

/* Who says what the fix is, best informed first. */
typedef enum {
	BY_RECORD,
	BY_COMMIT,
	BY_POSTING,
	BY_BACKPORT,
	BY_COMMAND, /* "#syz fix:" */
} witness;

/* Strings are "" where it is silent. They belong to the life. */
typedef struct {
	witness by;
	fix_status status;
	const char *hash, *title, *description, *diff;
	gint64 date;
} claim;

typedef struct {
	kf_memory *memory;
	const char *id;
	char *aliases; /* a list */

	GHashTable *answers; /* a key to a GPtrArray of facts, or to NULL */
	GHashTable *mails;   /* by id */
	GStringChunk *strings;
	guint64 digest; /* the sum of the facts' */

	GPtrArray *records;  /* json_t */
	GPtrArray *cast;     /* mail that has a role */
	GPtrArray *leads;    /* mail: patches and cover letters that are tied to the bug */
	GPtrArray *postings; /* posting */
	GPtrArray *series;   /* series */
	GPtrArray *claims;   /* claim */
	claim fix;           /* its title is NULL if there is none */
} life;

/* ask.c */
life *life_new(kf_memory *memory, const char *id);
void life_free(life *bug);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(life, life_free)

/* Oldest first. What these return belongs to the life. */
const GPtrArray *ask_mails(life *bug, gint64 key);
const GPtrArray *ask_commits(life *bug, gint64 key);
const GPtrArray *ask_records(life *bug, gint64 key);
mail *ask_mail(life *bug, kf_span id);
const kf_email *read_whole(life *bug, mail *letter);
int compare_mails(const void *a, const void *b);
/* Takes over TEXT, which may be NULL for "". */
const char *keep(life *bug, char *text);

/* threads.c */
bool is_posting(const mail *letter);
bool names_bug(const life *bug, const mail *letter);
bool names_only_others(const life *bug, const mail *letter);
bool is_own_report(const life *bug, const mail *letter);
void give_role(life *bug, mail *letter, const char *role);
/* The nearest ancestor that the memory has, or NULL. */
mail *parent_of(life *bug, const mail *letter);
/* The thread below a mail. It ends at each patch or cover letter, which it includes. */
GPtrArray *replies_to(life *bug, mail *letter);
/* All parts of the series that LETTER is in, in order. */
GPtrArray *parts_with(life *bug, mail *letter);
/* Fills in the records, the leads, and the cast of the reports' threads. */
void follow_reports(life *bug);

/* likeness.c */
bool close_in_time(gint64 a, gint64 b);
/* The share of words that two texts have in common, from 0 to 1. */
double similarity(const char *a, const char *b);
/* Whether their messages and diffs have most words in common. */
bool texts_alike(life *bug, mail *a, mail *b);
/* Whether they share a file, and that is so of their texts or their titles. */
bool read_alike(life *bug, mail *a, mail *b);

/* postings.c, series.c */
void find_postings(life *bug);
void link_series(life *bug);
/* Puts the one that led to the fix first. */
void order_series(life *bug);

/* fix.c */
void hear_claims(life *bug);
bool is_claimed(const life *bug, const char *title);
void choose_fix(life *bug);
const char *status_name(fix_status status);

/* These write rows. */
void write_reports(life *bug);
void write_versions(life *bug);
void write_backports(life *bug);
