/* The services that the kernel's bugs and patches live on. All fail with KF_WEB_ERROR. */
#pragma once

#include "lib/history/commit.h"
#include "lib/web/web.h"

#define KF_PATCHWORK "https://patchwork.kernel.org"
#define KF_CGIT "https://git.kernel.org/pub/scm/linux/kernel/git"

/* The JSON behind a page of syzbot's dashboard: a bug, or a list of bugs. */
json_t *kf_syzbot_get(kf_web *web, const char *url, GError **error);
/* That page itself, which also has the crashes' times and images. NULL if it cannot be had. */
char *kf_syzbot_page(kf_web *web, const char *url);
/* The text that a member of one of a bug's "crashes" links to, such as "c-reproducer". */
char *kf_syzbot_text(kf_web *web, const char *bug_url, const json_t *crash, const char *member,
		     GError **error);

/* Both give a gzipped mbox. URL is a mail's, or that of a search ("...?q=QUERY"). */
kf_page *kf_lore_thread(kf_web *web, const char *url, GError **error);
kf_page *kf_lore_search(kf_web *web, const char *url, GError **error);
/* The URL of a search of the archive at BASE for mails with this subject. */
char *kf_lore_search_url(const char *base, const char *title);

/*
 * One page of a list from patchwork's API. *url becomes that of the next page, or NULL. A single
 * object comes as a list of one.
 */
json_t *kf_patchwork_page(kf_web *web, char **url, GError **error);
char *kf_patchwork_search_url(const char *base, const char *title);

/* The URL of the patch for a link to a commit in cgit, or NULL if URL is no such link. */
char *kf_cgit_patch_url(const char *url);
/* The commit at such a URL. */
kf_commit *kf_cgit_get(kf_web *web, const char *patch_url, GError **error);
/* Asks mainline under BASE, then the trees in which fixes wait for it. TRIED, or NULL, is left out.
 */
kf_commit *kf_cgit_find(kf_web *web, const char *base, const char *hash, const char *tried,
			GError **error);
