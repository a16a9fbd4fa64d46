/*
 * Reading each kind of source into facts. What is broken inside a source is counted and skipped.
 * A source that cannot be read fails, and what it gave until then is kept.
 */
#pragma once

#include "ingest/facts.h"
#include "lib/web/services.h"

#define SOURCE_ERROR g_quark_from_static_string("source")

/* path.c: a file, a maildir, a repository, or a folder of those. */
bool read_path(intake *in, const char *path, GError **error);

/* content.c: an mbox, one mail, or JSON Lines. NAME is the file's or the URL. */
bool read_content(intake *in, kf_stream *stream, const char *name, GError **error);

/* repository.c */
bool read_repository(intake *in, const char *folder, GError **error);

/* dataset.c: one line of JSON. Returns false if it is no record of a bug. */
bool read_dataset_line(intake *in, kf_span line);
json_t *parse_dataset_json(kf_span text);
/* dataset-mail.c: adds the mails of such a line, and lists them in RECORD. */
void read_dataset_mails(intake *in, const json_t *line, json_t *record);

typedef struct {
	intake *in;
	kf_web *web;
	/* Where to look for what a bug on the dashboard lacks. "" for nowhere. */
	const char *lore, *patchwork, *cgit;
} remote;

/* url.c */
bool read_url(remote *net, const char *url, GError **error);
/* Adds the mails in PAGE, and takes it over. The patches (kf_email) also go to PATCHES, unless
 * NULL. */
bool read_mail_page(remote *net, kf_page *page, GPtrArray *patches);

/* patchwork.c: a list or one patch, with comments. Unless TITLE is NULL, only those that have it.
 */
bool read_patchwork(remote *net, const char *url, const char *title, GError **error);

/* dashboard.c: a bug of syzbot's, or a list of them. */
bool read_dashboard(remote *net, const char *url, GError **error);

/* recovery.c: the commits and threads of a bug's JSON. Returns false if a service failed. */
bool recover_fix(remote *net, const json_t *bug, json_t *record);
/* Notes ERROR, if there is one and it is not that something is missing. Returns whether it did. */
bool note_failure(remote *net, const GError *error);
