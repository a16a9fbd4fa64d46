/* The mails of a thread, sent or not. */
#pragma once

#include "lib/mail/email.h"
#include "lib/mail/stream.h"

typedef struct {
	char *headers;   /* undecoded, but valid UTF-8 */
	kf_email *email; /* if it was never sent, its id is "" */
} kf_thread_mail;

GPtrArray *kf_thread_new(void);
/* Adds the mails of an mbox, or the one mail that STREAM is. What is no mail is passed over. */
void kf_thread_read(GPtrArray *thread, kf_stream *stream);
void kf_thread_read_text(GPtrArray *thread, kf_span text);

/* The header NAME as one line of UTF-8, or "". */
char *kf_header_text(const char *headers, const char *name);
