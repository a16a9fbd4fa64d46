/* A mail, or a file that is none, as something that may hold patches. */
#pragma once

#include "lib/mbox/subject.h"
#include "workspace/patch/mail/mime.h"
#include "workspace/patch/patch.h"

typedef struct {
	GBytes *content; /* of its file */
	char *file_name; /* in a folder; else "" */
	unsigned order;  /* in the input */

	bool is_mail;
	bool was_sent; /* its date then tells when it was posted */
	kf_mail mail;
	char *subject_line, *sender, *id, *parent, *root; /* "" where the mail has none */
	kf_subject subject;
	gint64 time;

	/* Set by kf_letter_open(). */
	GPtrArray *patches;
	GError *problem;   /* why there are none */
	bool is_damaged;   /* it has a diff, but that cannot be read */
	bool is_submitted; /* its body has a patch's own Subject line */
	char *base_commit;

	bool is_taken;
} kf_letter;

GPtrArray *kf_letter_array_new(void);
/* Adds the mails of a file to LETTERS, or the file itself. Reads only their headers. */
bool kf_letters_add(GPtrArray *letters, const char *file_name, GBytes *saved, kf_mime *mime,
		    GError **error);

/* Reads its body, once. Returns whether it has a diff, sound or not. */
bool kf_letter_open(kf_letter *letter, kf_mime *mime);
/* Moves its patches to the end of SERIES, or fails with its problem. */
bool kf_letter_take(kf_letter *letter, kf_mime *mime, kf_series *series, GError **error);
/* Keeps a mail that was not taken among the series' other mails. */
void kf_letter_keep(const kf_letter *letter, kf_series *series);

static inline bool kf_letter_is_cover(const kf_letter *letter)
{
	return letter->subject.parts && !letter->subject.part;
}
