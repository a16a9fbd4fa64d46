/* A mail from a kernel list, decoded, and what it says about patches and bugs. Link kf_email. */
#pragma once

#include "lib/mbox/span.h"

typedef enum {
	KF_EMAIL_COMMENT,
	KF_EMAIL_REPORT, /* syzbot found a crash, or a reproducer for it */
	KF_EMAIL_BOT,    /* any other mail of a program's */
	KF_EMAIL_TRIAL,  /* "#syz test", and no patch that is meant to be merged */
	KF_EMAIL_PATCH,
	KF_EMAIL_COVER,    /* part 0 of a series */
	KF_EMAIL_BACKPORT, /* a patch or cover letter for a stable tree */
	KF_EMAIL_TAG,      /* Reviewed-by and the like, or thanks, and nothing else */
	KF_EMAIL_APPLIED,  /* a maintainer, or a tree's bot, took the patch */
	KF_EMAIL_REMOVED,  /* from an archive, which leaves only its id */
} kf_email_kind;

const char *kf_email_kind_name(kf_email_kind kind);
kf_email_kind kf_email_kind_named(const char *name);

/*
 * All text is UTF-8 with LF line ends, and "" where there is none. Message-IDs have no brackets.
 * A list is one string with spaces between its items; kf_each_word() visits them.
 */
typedef struct {
	/* What the mail has. */
	char *id;
	char *refs;          /* a list of its ancestors, nearest first */
	gint64 date;         /* 0 if it has none */
	char *sender, *name; /* the address in lower case, and whose it is */
	char *subject;
	char *body; /* without the diff */
	char *diff;
	bool is_relayed; /* a list or patchwork has rewritten it; another copy may be better */

	/* What kf_email_interpret() makes of that. */
	kf_email_kind kind;
	char *title; /* the subject without "Re:" and tags */
	unsigned version, part, parts;
	char *author;   /* of the patch: the sender, unless the body begins with "From:" */
	char *bugs;     /* a list of the syzbot ids that it is about */
	char *files;    /* a list of those that the diff changes */
	char *cites;    /* a list of the mails that a patch or cover letter links to */
	char *trees;    /* of a backport: a list such as "5.4 5.10" */
	char *upstream; /* of a backport: the commit that it copies */
} kf_email;

/* Decodes and interprets a mail. Returns NULL if it has no Message-ID or no sender. */
kf_email *kf_email_parse(kf_span raw);
void kf_email_free(kf_email *email);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_email, kf_email_free)

/* A mail that some service has decoded. Each field is a header's value, and may be NULL. */
typedef struct {
	const char *id, *in_reply_to, *references, *date, *from, *subject, *recipients;
	const char *text; /* the body, in UTF-8 */
} kf_email_fields;

/* Returns NULL if there is no id. */
kf_email *kf_email_compose(const kf_email_fields *fields);

/* Fills in the second half. RECIPIENTS, To and Cc in one, may be NULL. */
void kf_email_interpret(kf_email *email, const char *recipients);
