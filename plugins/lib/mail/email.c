/* Decoding a mail's headers and text. */
#include "lib/mail/email.h"

#include "lib/crash/pattern.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"
#include "lib/mbox/decode.h"
#include "lib/mbox/mbox.h"

#define LONGEST_HEADER 4096
/* A longer attachment without a diff is a log or a config. */
#define LONGEST_ASIDE (16 << 10)

static const char bracketed[] = "<\\s*+([^<>\\s]++)\\s*>";

void kf_email_free(kf_email *email)
{
	if (!email)
		return;

	char *const strings[] = { email->id,      email->refs,    email->sender, email->name,
				  email->subject, email->body,    email->diff,   email->title,
				  email->author,  email->bugs,    email->files,  email->cites,
				  email->trees,   email->upstream };

	for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
		g_free(strings[i]);
	g_free(email);
}

/* A header's value as one line of UTF-8, with single spaces. */
static char *decode_header(const char *value)
{
	g_autofree char *raw = g_strndup(value ? value : "", LONGEST_HEADER);
	bool is_plain = !strstr(raw, "=?") && g_utf8_validate(raw, -1, NULL);
	g_autofree char *decoded = is_plain ? g_strdup(raw) : kf_decode_header(raw);
	g_autofree char *text = g_utf8_make_valid(decoded, -1);

	return g_strstrip(kf_text_one_line(text));
}

static char *read_id(const char *value)
{
	g_autofree char *text = decode_header(value);
	char *id = kf_pattern_extract(bracketed, text);

	return id ? id : kf_pattern_extract("^([^<>\\s]+)$", text);
}

static char *read_refs(const char *id, const kf_email_fields *fields)
{
	g_autofree char *parent = read_id(fields->in_reply_to);
	g_autofree char *all = g_utf8_make_valid(fields->references ? fields->references : "", -1);
	GString *refs = g_string_new(g_strcmp0(parent, id) ? parent : NULL);

	for (char *open; (open = strrchr(all, '<')); *open = '\0') {
		kf_span ancestor = { open + 1, strcspn(open + 1, ">") };

		if (!kf_span_is(ancestor, id))
			kf_words_add(refs, ancestor);
	}
	return g_string_free(refs, FALSE);
}

static void read_sender(kf_email *email, const char *value)
{
	g_autofree char *from = decode_header(value);
	g_autofree char *address =
		kf_pattern_extract("(?|<([^<>\\s]++)>[^<]*+$|^([^<>\\s]++)(?: \\(.*)?$)", from);

	email->sender = g_ascii_strdown(address ? address : from, -1);
	email->name = g_strstrip(kf_pattern_replace("<[^<>]*+>|^\\S+@\\S+|[\"\\\\]", from, ""));
}

static kf_email *read_fields(const kf_email_fields *fields)
{
	char *id = read_id(fields->id);

	if (!id)
		return NULL;

	kf_email *email = g_new0(kf_email, 1);
	email->id = id;
	email->refs = read_refs(id, fields);
	email->date = MAX(kf_date_parse(fields->date), 0);
	email->subject = decode_header(fields->subject);
	read_sender(email, fields->from);
	return email;
}

/* If the same patch is both inline and attached, the attachment is the undamaged one. */
static void add_text(const char *text, GString *body, GString *diff)
{
	g_autoptr(GString) own_diff = g_string_new(NULL);
	size_t before = body->len;

	kf_text_split(text, body, own_diff);
	if (own_diff->len)
		g_string_assign(diff, own_diff->str);
	else if (before && body->len - before > LONGEST_ASIDE)
		g_string_truncate(body, before);
}

static void set_text(kf_email *email, GString *body, GString *diff)
{
	email->body = g_strchomp(g_string_free(body, FALSE));
	email->diff = g_string_free(diff, FALSE);
}

kf_email *kf_email_compose(const kf_email_fields *fields)
{
	kf_email *email = read_fields(fields);

	if (!email)
		return NULL;

	GString *body = g_string_new(NULL), *diff = g_string_new(NULL);
	add_text(fields->text ? fields->text : "", body, diff);
	set_text(email, body, diff);
	kf_email_interpret(email, fields->recipients);
	return email;
}

static void read_parts(kf_email *email, kf_span raw, kf_span headers, kf_span rest)
{
	bool is_plain = kf_mime_is_plain(headers);
	g_autoptr(GPtrArray) parts = is_plain ? kf_mime_parts_new() : kf_decode_parts(raw);
	GString *body = g_string_new(NULL), *diff = g_string_new(NULL);

	if (is_plain)
		kf_mime_parts_add(parts, g_bytes_new_static(rest.at, rest.size), NULL);
	for (unsigned i = 0; i < parts->len; i++) {
		const kf_mime_part *part = parts->pdata[i];
		g_autofree char *text = kf_decode_text(kf_span_of(part->content), part->charset);

		add_text(text, body, diff);
	}
	set_text(email, body, diff);
}

/* To pass DMARC, a list may send a mail as "Name via List", and move the sender elsewhere. */
static char *find_sender(kf_span headers, bool *is_relayed)
{
	g_autofree char *from = kf_headers_get(headers, "From");
	g_autofree char *text = decode_header(from);
	char *real = NULL;

	*is_relayed = strstr(text, " via ");
	if (*is_relayed && !(real = kf_headers_get(headers, "X-Original-From")))
		real = kf_headers_get(headers, "Reply-To");
	return real ? real : g_steal_pointer(&from);
}

kf_email *kf_email_parse(kf_span raw)
{
	kf_span rest = raw, headers = kf_headers_take(&rest);
	bool is_relayed;
	g_autofree char *from = find_sender(headers, &is_relayed);
	g_autofree char *id = kf_headers_get(headers, "Message-ID");
	g_autofree char *in_reply_to = kf_headers_get(headers, "In-Reply-To");
	g_autofree char *references = kf_headers_get(headers, "References");
	g_autofree char *date = kf_headers_get(headers, "Date");
	g_autofree char *subject = kf_headers_get(headers, "Subject");
	g_autofree char *to = kf_headers_get(headers, "To");
	g_autofree char *cc = kf_headers_get(headers, "Cc");
	g_autofree char *patchwork = kf_headers_get(headers, "X-Patchwork-Id");
	g_autofree char *recipients = g_strconcat(to ? to : "", ", ", cc, NULL);
	kf_email_fields fields = { id, in_reply_to, references, date, from, subject, NULL, NULL };
	kf_email *email = from ? read_fields(&fields) : NULL;

	if (!email)
		return NULL;
	if (!kf_span_peek(rest).size)
		kf_span_take(&rest);
	read_parts(email, raw, headers, rest);
	email->is_relayed = is_relayed || patchwork;
	kf_email_interpret(email, recipients);
	return email;
}
