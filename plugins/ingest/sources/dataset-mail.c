/*
 * The discussions in a line of SyzFix. They become mails like any others, and are linked by the
 * same rules, since SyzFix takes backports and positions for versions.
 */
#include "ingest/sources/sources.h"
#include "lib/each.h"
#include "lib/mbox/mbox.h"
#include "lib/mbox/subject.h"

typedef struct {
	intake *in;
	json_t *record;
	GHashTable *done; /* the ids of the mails that were added */
} reader;

static const char *sender_of(const json_t *message)
{
	return *text_of(message, "from_addr") ? text_of(message, "from_addr")
					      : text_of(message, "from");
}

/* The flat shape has no Message-IDs. Bugs that share a mail get the same one for it. */
static char *id_of(const json_t *message)
{
	if (*text_of(message, "message_id"))
		return g_strdup(text_of(message, "message_id"));
	return g_strdup_printf("%016" G_GINT64_MODIFIER "x@dataset.invalid",
			       digest_of(sender_of(message), text_of(message, "date"),
					 text_of(message, "subject"), text_of(message, "body"),
					 NULL));
}

/* ROOT is the Message-ID at the top of its thread, or NULL. */
static kf_email *compose(const json_t *message, const char *root)
{
	g_autofree char *id = id_of(message);
	g_autofree char *references = root ? g_strdup_printf("<%s>", root) : NULL;

	return kf_email_compose(&(kf_email_fields){
		.id = id,
		.in_reply_to = text_of(message, "in_reply_to"),
		.references = references,
		.date = text_of(message, "date"),
		.from = sender_of(message),
		.subject = text_of(message, "subject"),
		.text = text_of(message, "body"),
	});
}

static void add(reader *from, const kf_email *email, bool is_about_bug)
{
	if (!email || !g_hash_table_add(from->done, g_strdup(email->id)))
		return;
	add_mail(from->in, email,
		 g_str_has_suffix(email->id, "@dataset.invalid") ? RANK_MADE_UP : RANK_DATASET);
	if (is_about_bug)
		json_array_append_new(list_in(from->record, "Mails"), json_string(email->id));
}

static const json_t *find_subject(const json_t *messages, const char *subject)
{
	kf_json_each(message, messages)
		if (*subject && g_str_equal(text_of(message, "subject"), subject))
			return message;
	return NULL;
}

/* The mail that the version was posted in, if the line has it. */
static const json_t *find_original(const json_t *line, const json_t *version)
{
	const char *subject = text_of(version, "subject");
	const json_t *found = find_subject(json_object_get(version, "discussion"), subject);

	kf_json_each(thread, json_object_get(line, "discussions"))
		if (!found)
			found = find_subject(json_object_get(thread, "messages"), subject);
	return found;
}

/* It was posted no later than it was first answered. */
static const char *first_date(const json_t *messages)
{
	const char *first = "";

	kf_json_each(message, messages) {
		gint64 date = kf_date_parse(text_of(message, "date"));

		if (date && (!*first || date < kf_date_parse(first)))
			first = text_of(message, "date");
	}
	return first;
}

static char *subject_of(const json_t *version)
{
	const char *text = text_of(version, "subject");
	kf_subject subject = kf_subject_parse(text);
	json_int_t number = json_integer_value(json_object_get(version, "version"));

	if (subject.is_patch || subject.is_backport)
		return g_strdup(text);
	return g_strdup_printf("[PATCH v%d] %s", (int)CLAMP(number, 1, 999), subject.title.at);
}

static kf_email *compose_version(const json_t *version, const json_t *original)
{
	g_autoptr(kf_email) whole = original ? compose(original, NULL) : NULL;

	if (whole && (*whole->diff || whole->kind == KF_EMAIL_COVER))
		return g_steal_pointer(&whole);

	g_autoptr(json_t) message = original ? json_copy((json_t *)original) : json_object();
	g_autofree char *subject = subject_of(version);
	g_autofree char *body = g_strconcat(whole ? whole->body : text_of(version, "cover_letter"),
					    "\n", text_of(version, "diff"), NULL);

	set_text(message, "subject", subject);
	set_text(message, "body", body);
	if (!original)
		set_text(message, "date", first_date(json_object_get(version, "discussion")));
	return compose(message, NULL);
}

static void read_version(reader *from, const json_t *line, const json_t *version)
{
	const json_t *original = find_original(line, version);
	g_autoptr(kf_email) patch = compose_version(version, original);

	if (!patch)
		return;
	add(from, patch, true);
	kf_json_each(message, json_object_get(version, "discussion")) {
		g_autoptr(kf_email) reply =
			message != original ? compose(message, patch->id) : NULL;

		add(from, reply, false);
	}
}

/* A thread may be a batch of unrelated patches. Of a series, only its tags and titles tell. */
static void read_thread(reader *from, const json_t *thread)
{
	kf_json_each(message, json_object_get(thread, "messages")) {
		g_autoptr(kf_email) email = compose(message, NULL);

		add(from, email, email && email->parts <= 1);
	}
}

void read_dataset_mails(intake *in, const json_t *line, json_t *record)
{
	g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const char *packed = text_of(line, "patch_evolution");
	g_autoptr(json_t) inner = parse_dataset_json((kf_span){ packed, strlen(packed) });
	reader from = { in, record, done };

	kf_json_each(version, inner ? inner : json_object_get(line, "patch_evolution"))
		read_version(&from, line, version);
	kf_json_each(version, json_object_get(line, "patch_versions"))
		read_version(&from, line, version);
	kf_json_each(thread, json_object_get(line, "discussions"))
		read_thread(&from, thread);
}
