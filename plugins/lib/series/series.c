#include "lib/series/series.h"

#include "lib/crash/pattern.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/mail/text.h"
#include "lib/mbox/subject.h"

static kf_part *part_of(const json_t *patch, unsigned number)
{
	const char *headers = text_of(patch, "Headers");
	g_autofree char *subject = kf_header_text(headers, "Subject");
	g_autofree char *id = kf_header_text(headers, "Message-ID");
	kf_part *part = g_new(kf_part, 1);

	*part = (kf_part){
		.number = number,
		.author = text_of(patch, "Author"),
		.subject = text_of(patch, "Subject"),
		.message = text_of(patch, "Message"),
		.headers = headers,
		.notes = text_of(patch, "Notes"),
		.diff = text_of(patch, "Diff"),
		.id = kf_pattern_extract("([^<>\\s]+)", id) ?: g_strdup(""),
		.prefix = g_strstrip(
			g_strndup(subject, kf_subject_parse(subject).title.at - subject)),
		.files = kf_hunks_parse(text_of(patch, "Diff")),
	};
	return part;
}

char *kf_part_notes(const kf_part *part)
{
	static const char generated[] =
		"(?m)^(?:(?:-- $|Best regards,$|(?:Interdiff|Range-diff)\\b)(?s:.*)|"
		"\\S.{0,60} \\(\\d+\\):$(?:\\n  .*)*\\n?|"
		"(?:---| ?\\S.* \\| +(?:\\d|Bin)| ?\\d+ files? changed|" KF_BASE_FIELD "|"
		" (?:create mode|delete mode|mode change|rename|copy|rewrite) .*\\d).*\\n?)";

	return g_strstrip(kf_pattern_replace(generated, part->notes, ""));
}

static void part_free(void *data)
{
	kf_part *part = data;

	g_free(part->id);
	g_free(part->prefix);
	g_ptr_array_unref(part->files);
	g_free(part);
}

kf_submission *kf_submission_of(json_t *json)
{
	const json_t *patches = json_object_get(json, "Patches");
	const json_t *cover = json_object_get(json, "Cover");

	if (!json_array_size(patches)) {
		json_decref(json);
		return NULL;
	}

	kf_submission *series = g_new0(kf_submission, 1);
	series->json = json;
	series->parts = g_ptr_array_new_with_free_func(part_free);
	kf_json_each(patch, patches)
		g_ptr_array_add(series->parts, part_of(patch, series->parts->len + 1));
	series->cover = cover ? part_of(cover, 0) : NULL;
	series->version = kf_subject_parse(((kf_part *)series->parts->pdata[0])->prefix).version;
	series->is_applied = json_is_true(json_object_get(json, "Applied"));
	return series;
}

void kf_submission_free(kf_submission *series)
{
	if (!series)
		return;
	g_ptr_array_unref(series->parts);
	g_clear_pointer(&series->cover, part_free);
	json_decref(series->json);
	g_free(series);
}

static json_t *describe(const kf_thread_mail *mail)
{
	const kf_email *email = mail->email;
	g_autofree char *message = kf_text_description(email->body);
	g_autofree char *author = kf_pattern_extract("\\A\\s*From: (.*>)", email->body)
					  ?: g_strdup_printf("%s <%s>", email->name, email->sender);
	g_autofree char *date = kf_header_text(mail->headers, "Date");
	const char *notes = strstr(email->body, "\n---\n");

	return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s}", "Author", author, "Date", date,
			 "Subject", email->title, "Message", message, "Headers", mail->headers,
			 "Notes", notes ? notes + strlen("\n---\n") : "", "Diff", email->diff);
}

void kf_submission_find_cover(kf_submission *series, const GPtrArray *thread)
{
	const kf_part *first = series->parts->pdata[0];
	const kf_thread_mail *found = NULL;

	if (series->cover ||
	    (series->parts->len == 1 && !kf_subject_parse(first->prefix).parts && *first->prefix))
		return;
	kf_each(const kf_thread_mail, mail, thread)
		if (mail->email->kind == KF_EMAIL_COVER &&
		    (mail->email->version == series->version || !*first->prefix) &&
		    (!found || mail->email->date >= found->email->date))
			found = mail;
	if (found) {
		json_object_set_new(series->json, "Cover", describe(found));
		series->cover = part_of(json_object_get(series->json, "Cover"), 0);
	}
}

static bool is_patch(const kf_email *email)
{
	return *email->diff && email->kind != KF_EMAIL_COVER &&
	       (email->kind == KF_EMAIL_PATCH || !kf_subject_parse(email->subject).is_reply);
}

static int by_number(const void *first, const void *second)
{
	unsigned a = MAX((*(kf_thread_mail *const *)first)->email->part, 1);
	unsigned b = MAX((*(kf_thread_mail *const *)second)->email->part, 1);

	return (a > b) - (a < b);
}

/* A patch sent twice counts once. The number alone does not tell: format-patch -N writes none. */
static void add_or_replace(GPtrArray *parts, GHashTable *places, kf_thread_mail *mail)
{
	g_autofree char *title = kf_title_key(mail->email->title);
	g_autofree char *key = g_strdup_printf("%u %s", MAX(mail->email->part, 1), title);
	void *place;

	if (!*title || !g_hash_table_lookup_extended(places, key, NULL, &place)) {
		g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(parts->len));
		g_ptr_array_add(parts, mail);
		return;
	}

	const kf_thread_mail *rival = parts->pdata[GPOINTER_TO_UINT(place)];
	if (mail->email->date >= rival->email->date)
		parts->pdata[GPOINTER_TO_UINT(place)] = mail;
}

json_t *kf_submission_in(const GPtrArray *thread)
{
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	json_t *patches = json_array();
	unsigned newest = 0;

	kf_each(const kf_thread_mail, mail, thread)
		if (is_patch(mail->email))
			newest = MAX(newest, mail->email->version);
	kf_each(kf_thread_mail, mail, thread)
		if (is_patch(mail->email) && mail->email->version == newest)
			add_or_replace(parts, places, mail);
	g_ptr_array_sort(parts, by_number);
	kf_each(const kf_thread_mail, mail, parts)
		json_array_append_new(patches, describe(mail));
	return json_pack("{s:o, s:b}", "Patches", patches, "Applied", false);
}

static kf_submission *read_mail(kflow_call *call, const char *text, GPtrArray *thread)
{
	kf_thread_read_text(thread, (kf_span){ text, strlen(text) });

	kf_submission *series = kf_submission_of(kf_submission_in(thread));
	if (!series)
		kflow_bad_input(call, "Mail holds no mail with a patch; it must begin with the "
				      "headers. Give a bare diff with --patch");
	return series;
}

static kf_submission *read_change(kflow_call *call, GPtrArray *thread)
{
	g_autoptr(json_t) patches = kflow_patches(call);
	const kflow_bytes *others = patches ? kflow_other_mails(call) : NULL;

	if (!others)
		return NULL;
	kf_thread_read_text(thread, (kf_span){ others->data, others->size });
	kf_json_each(patch, patches)
		if (*text_of(patch, "Diff"))
			return kf_submission_of(
				json_pack("{s:O, s:b}", "Patches", patches, "Applied", true));
	kflow_bad_input(call, "the change is empty; name one with --patch, --rev or --worktree");
	return NULL;
}

kf_submission *kf_submission_read(kflow_call *call, const json_t *args)
{
	json_t *given = json_object_get(args, "Series");
	const char *mail = kflow_string(args, "Mail", "");
	g_autoptr(GPtrArray) thread = kf_thread_new();
	kf_submission *series = given   ? kf_submission_of(json_copy(given))
				: *mail ? read_mail(call, mail, thread)
					: read_change(call, thread);

	if (series)
		kf_submission_find_cover(series, thread);
	else if (given)
		kflow_mistake(call, "Series has no patch; take it from review-read");
	return series;
}
