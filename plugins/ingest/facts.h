/*
 * Storing what the sources say. Adding a fact twice, or facts in another order, comes to the same.
 * They are committed in batches, so a run that is killed loses a second or two of work.
 */
#pragma once

#include "ingest/key.h"
#include "lib/fields.h"
#include "lib/history/commit.h"
#include "lib/mail/email.h"
#include "lib/memory/memory.h"

typedef struct {
	kflow_call *call;
	kf_memory *memory;
	const char *source; /* the one that is being read */
	gint64 batch_end;   /* monotonic time; 0 between transactions */
	struct {
		gint64 mails, records, commits, changed_bugs, broken, unanswered;
	} count;
	json_t *notes; /* strings for the user */
} intake;

/* Whether to read on: false once the call is cancelled or the database has failed. */
bool intake_goes_on(intake *in);
/* Starts a transaction unless one is open. */
bool intake_begin(intake *in);
/* Commits. Do so before any long wait, since other writers wait too. */
bool intake_commit(intake *in);

void intake_note(intake *in, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Counts something that could not be read, and notes which it was. */
void intake_broken(intake *in, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For work that need not be done twice. The mark commits together with the facts before it. */
bool intake_has_seen(intake *in, gint64 digest);
void intake_mark_seen(intake *in, gint64 digest);

/* Of two mails with one Message-ID, the one of higher rank stays. The numbers are stored. */
typedef enum {
	RANK_MADE_UP = 0, /* from a dataset that gives no Message-ID */
	RANK_DATASET = 1,
	RANK_RELAYED = 2,
	RANK_ORIGINAL = 3,
	RANK_REMOVED = 4,
} mail_rank;

mail_rank rank_of_mail(const kf_email *email);
void add_mail(intake *in, const kf_email *email, mail_rank rank);
/* Parses RAW and adds it. Returns false if it is no mail. */
bool add_raw_mail(intake *in, kf_span raw);
/* Forgets all of this mail but its id, now and whenever it comes again. */
void remove_raw_mail(intake *in, kf_span raw);

void add_commit(intake *in, const kf_commit *commit);

/*
 * Only Id is always there. Dates are numbers.
 *
 * {Id, Extid, Title, Subsystem, ReportedAt, Reports: [text], Mails: [Message-ID],
 *  Reproducers: [{Language, Url, Text}], Fixes: [{Status, Hash, Title, Date, Description, Diff}]}
 */
void add_record(intake *in, const json_t *record);

/* These leave out a member that is NULL, "" or 0. */
void set_text(json_t *object, const char *name, const char *text);
void set_date(json_t *object, const char *name, gint64 date);
/* The array of that name, which is made if need be. */
json_t *list_in(json_t *object, const char *name);
