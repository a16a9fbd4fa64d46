/* Writes mails into an mbox that `git am` and `git send-email` take. Link kf_compose. */
#pragma once

#include <glib.h>

#define KF_DEFAULT_AUTHOR "kflow <kflow@localhost>"

/* As a header has it, or NULL if it is not one name and address. */
char *kf_compose_author(const char *author);

/* FROM is from kf_compose_author(). SUBJECT is one line of UTF-8, and TAGS is ASCII or "". */
void kf_compose_begin(GString *mbox, const char *from, const char *tags, const char *subject);
/* Adds a header, unless VALUE is NULL or empty. Whatever VALUE holds, it stays one header. */
void kf_compose_header(GString *mbox, const char *name, const char *value);
/* Ends the headers, and adds the body, which may hold any bytes. */
void kf_compose_end(GString *mbox, const GString *content);
