#include "workspace/patch/letter.h"

#include "base/text.h"
#include "workspace/patch/binary.h"
#include "workspace/patch/text.h"

#define GZIP_MAGIC "\x1f\x8b"

static void letter_free(void *data)
{
	kf_letter *letter = data;

	g_bytes_unref(letter->content);
	g_free(letter->file_name);
	g_free(letter->subject_line);
	g_free(letter->sender);
	g_free(letter->id);
	g_free(letter->parent);
	g_free(letter->root);
	g_clear_pointer(&letter->patches, g_ptr_array_unref);
	g_clear_error(&letter->problem);
	g_free(letter->base_commit);
	g_free(letter);
}

GPtrArray *kf_letter_array_new(void)
{
	return g_ptr_array_new_with_free_func(letter_free);
}

/* What stands in a header's first angle brackets: an address, or a message's id. */
static char *get_bracketed(const kf_mail *mail, const char *name)
{
	g_autofree char *value = kf_headers_get(mail->headers, name);
	const char *start = value ? strchr(value, '<') : NULL;

	if (!start)
		return g_strdup(value ? value : "");
	return g_strndup(start + 1, strcspn(start + 1, ">"));
}

/* A file that is no mail has no headers, and reads as a mail that says nothing of itself. */
static bool add_letter(GPtrArray *letters, const char *file_name, GBytes *content,
		       const kf_mail *mail, kf_mime *mime, GError **error)
{
	if (letters->len == KF_PATCH_COUNT_LIMIT)
		return kf_fail(error, KF_ERROR_INPUT, "there are more than the limit of %d mails",
			       KF_PATCH_COUNT_LIMIT);

	char *subject = kf_mime_header(mime, mail->headers, "Subject", error);
	if (!subject)
		return false;

	g_autofree char *date = kf_headers_get(mail->headers, "Date");
	kf_letter *letter = g_new(kf_letter, 1);
	*letter = (kf_letter){
		.content = g_bytes_ref(content),
		.file_name = g_utf8_make_valid(file_name, -1),
		.order = letters->len,
		.is_mail = mail->headers.size,
		.mail = *mail,
		.subject_line = subject,
		.sender = get_bracketed(mail, "From"),
		.id = get_bracketed(mail, "Message-ID"),
		.parent = get_bracketed(mail, "In-Reply-To"),
		.root = get_bracketed(mail, "References"),
		.subject = kf_subject_parse(subject),
		.time = kf_date_parse(date),
	};
	letter->was_sent = *letter->id && !mail->from_git;
	g_ptr_array_add(letters, letter);
	return true;
}

static bool begins_with_mail_headers(kf_span text)
{
	kf_span headers = kf_headers_take(&text);
	g_autofree char *subject = kf_headers_get(headers, "Subject");
	g_autofree char *from = kf_headers_get(headers, "From");

	return subject || from;
}

/* Passes over what someone has put above a mail. Returns false if there is no mail. */
static bool find_mail(kf_span *text)
{
	kf_span rest = kf_skip_empty_lines(*text);

	while (rest.size && !kf_diff_begins(rest)) {
		if (kf_mbox_begins(rest) || begins_with_mail_headers(rest)) {
			*text = rest;
			return true;
		}
		if (!kf_headers_take(&rest).size)
			kf_span_take_raw(&rest);
	}
	return false;
}

static bool is_web_page(kf_span text)
{
	static const char *const starts[] = { "<!doctype html", "<html", "<?xml", "<head", "<pre" };

	text = kf_span_trim(text);
	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (text.size >= strlen(starts[i]) &&
		    g_ascii_strncasecmp(text.at, starts[i], strlen(starts[i])) == 0)
			return true;
	return false;
}

bool kf_letters_add(GPtrArray *letters, const char *file_name, GBytes *saved, kf_mime *mime,
		    GError **error)
{
	kf_span raw = kf_span_of(saved);
	g_autoptr(GBytes) unpacked = kf_span_starts(raw, GZIP_MAGIC)
					     ? kf_inflate(raw, KF_PATCH_SIZE_LIMIT, error)
					     : g_bytes_ref(saved);
	g_autoptr(GBytes) content = unpacked ? kf_patch_text_clean(unpacked, error) : NULL;

	if (!content)
		return false;

	kf_span text = kf_span_of(content);
	if (is_web_page(text))
		return kf_fail(
			error, KF_ERROR_INPUT,
			"it is an HTML page, not a patch; save the page's \"raw\", \"patch\" or \"mbox\" link instead");
	if (!kf_span_has(text, "\n") && kf_span_has(text, "\r@@ -"))
		return kf_fail(error, KF_ERROR_INPUT,
			       "its lines end in CR alone; save it with LF or CRLF");
	if (!find_mail(&text)) {
		kf_mail none = { .whole = text, .headers = { text.at, 0 }, .body = text };

		return add_letter(letters, file_name, content, &none, mime, error);
	}
	while (text.size) {
		kf_mail mail = kf_mbox_take(&text);

		if (!add_letter(letters, file_name, content, &mail, mime, error))
			return false;
	}
	return true;
}

static void note_doubts(const kf_patch *patch, kf_series *series)
{
	const kf_diff *diff = patch->diff;
	const kf_file_diff *last = diff->files->pdata[diff->files->len - 1];
	unsigned counted = kf_patch_text_stat_count(diff->preamble);

	if (counted > diff->changed_lines)
		kf_series_note(
			series,
			"a diffstat counts %u changed lines, but its diff ends after %u, in %s: is the patch cut off?",
			counted, diff->changed_lines, kf_file_diff_name(last));
	if (last->open_ended && !g_array_index(last->hunks, kf_hunk, last->hunks->len - 1).trailing)
		kf_series_note(series,
			       "the diff of %s ends without a newline: is the patch cut off?",
			       kf_file_diff_name(last));
	if (diff->only_in)
		kf_series_note(
			series,
			"skipped %u \"Only in\" line%s; `diff -urN` includes new and deleted files",
			diff->only_in, diff->only_in == 1 ? "" : "s");
}

bool kf_letter_take(kf_letter *letter, kf_mime *mime, kf_series *series, GError **error)
{
	kf_letter_open(letter, mime);
	if (letter->problem) {
		g_autofree char *subject = kf_text_excerpt(letter->subject_line, 72);

		g_propagate_error(error, g_error_copy(letter->problem));
		if (*letter->file_name)
			return kf_fail_in(error, "%s", letter->file_name);
		return *subject && kf_fail_in(error, "\"%s\"", subject);
	}

	for (unsigned i = 0; i < letter->patches->len; i++) {
		kf_patch *patch = g_steal_pointer(&letter->patches->pdata[i]);

		kf_patch_set_string(&patch->file_name, letter->file_name);
		kf_patch_set(&patch->info.headers, letter->mail.headers);
		note_doubts(patch, series);
		g_ptr_array_add(series->patches, patch);
	}
	g_ptr_array_set_size(letter->patches, 0);
	letter->is_taken = true;
	if (!series->base_commit)
		series->base_commit = g_strdup(letter->base_commit);
	return true;
}

void kf_letter_keep(const kf_letter *letter, kf_series *series)
{
	GString *mbox = series->other_mails;

	if (!letter->is_mail || letter->is_taken)
		return;
	g_string_append(mbox, "From mboxrd@z Thu Jan  1 00:00:00 1970\n");
	for (kf_span rest = letter->mail.whole; rest.size;) {
		kf_span line = kf_span_take(&rest), unquoted = line;

		while (kf_span_skip(&unquoted, ">"))
			;
		if (!letter->mail.is_escaped && kf_span_starts(unquoted, "From "))
			g_string_append_c(mbox, '>');
		kf_span_append(mbox, line);
		g_string_append_c(mbox, '\n');
	}
	g_string_append_c(mbox, '\n');
}
