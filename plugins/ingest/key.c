#include "ingest/key.h"

#include "lib/mail/text.h"

/* MD5 is the fastest that GLib has. Nothing here rests on it resisting forgery. */
static GChecksum *begin_digest(void)
{
	return g_checksum_new(G_CHECKSUM_MD5);
}

static gint64 end_digest(GChecksum *sum)
{
	guint64 halves[2];
	gsize size = sizeof(halves);

	g_checksum_get_digest(sum, (guint8 *)halves, &size);
	g_checksum_free(sum);
	return GUINT64_FROM_LE(halves[0]);
}

gint64 digest_of(const char *first, ...)
{
	GChecksum *sum = begin_digest();
	va_list rest;

	va_start(rest, first);
	for (const char *text = first; text; text = va_arg(rest, const char *))
		g_checksum_update(sum, (const guchar *)text, strlen(text) + 1);
	va_end(rest);
	return end_digest(sum);
}

gint64 digest_of_bytes(kf_span bytes)
{
	GChecksum *sum = begin_digest();

	g_checksum_update(sum, (const guchar *)bytes.at, bytes.size);
	return end_digest(sum);
}

static char *normalised(question asked, const char *about)
{
	switch (asked) {
	case MAILS_TITLED:
	case COMMITS_TITLED:
		return kf_title_key(about);
	case MAILS_COPYING:
	case COMMITS_COPYING:
	case COMMIT_WITH_HASH:
		return g_strndup(about, SHORT_HASH);
	default:
		return g_strdup(about);
	}
}

gint64 key_of(question asked, const char *about)
{
	g_autofree char *text = normalised(asked, about);

	return digest_of((const char[]){ asked, '\0' }, text, NULL);
}

gint64 key_of_word(question asked, kf_span about)
{
	g_autofree char *text = kf_span_dup(about);

	return key_of(asked, text);
}

gint64 key_of_likeness(const char *author, unsigned version, kf_span file, gint64 date)
{
	g_autofree char *text = g_strdup_printf("%s %u %.*s %" G_GINT64_FORMAT, author, version,
						(int)file.size, file.at, date / LIKENESS_PERIOD);

	return key_of(MAILS_LIKE, text);
}
