/* Addresses in a public-inbox archive, such as lore.kernel.org. */
#pragma once

#include <stdbool.h>

#define KF_LORE "https://lore.kernel.org"

/* The Message-ID in the URL of a mail or a thread, or NULL. */
char *kf_archive_message_id(const char *url);
/* Where the gzipped mbox of that mail's thread is, or NULL if URL names no mail. */
char *kf_archive_thread_url(const char *url);
/* The URL of a mail in the archive at BASE. ID has no angle brackets. */
char *kf_archive_url(const char *base, const char *id);

/* Whether TEXT begins as a web page does. In place of mail, that is a check for bots, or a login.
 */
bool kf_is_web_page(const char *text);
