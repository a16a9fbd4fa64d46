/* The files in web/ as one page, which the server and the export share. */
#pragma once

#include "base/error.h"

typedef struct {
	/* The page in two halves. Data that its scripts need as they start goes between them. */
	char *head, *body;
	/* A Content-Security-Policy that admits the page's own scripts and styles, by hash. */
	char *policy;
} kf_viewer_page;

kf_viewer_page *kf_viewer_page_load(GError **error);
void kf_viewer_page_free(kf_viewer_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_viewer_page, kf_viewer_page_free)
