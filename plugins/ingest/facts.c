#include "ingest/facts.h"

#include "lib/each.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"

static gint64 last_number(intake *in)
{
	return sqlite3_last_insert_rowid(kf_memory_database(in->memory));
}

static void file_under(intake *in, gint64 number, gint64 key)
{
	kf_memory_run(in->memory, "INSERT INTO arrivals VALUES (?, ?)", "ll", key, number);
}

static void file_under_each(intake *in, gint64 number, question asked, const char *list)
{
	kf_each_word(word, list)
		file_under(in, number, key_of_word(asked, word));
}

static void add_name(intake *in, const char *alias, const char *title, const char *extid)
{
	kf_memory_run(in->memory, "INSERT OR IGNORE INTO names VALUES (?, ?, ?)", "sss", alias,
		      title, extid);
}

/* A tag makes a bug known. A link with the long id does not: it stands beside such a tag. */
static void add_names(intake *in, const char *list, const char *title)
{
	kf_each_word(word, list) {
		g_autofree char *alias = kf_span_dup(word);

		if (word.size != LONG_ID)
			add_name(in, alias, title, "");
	}
}

static void file_mail(intake *in, gint64 number, const kf_email *email)
{
	unsigned files = 0;

	file_under(in, number, key_of(MAIL_WITH_ID, email->id));
	file_under_each(in, number, MAILS_BELOW, email->refs);
	file_under_each(in, number, MAILS_ABOUT, email->bugs);
	file_under_each(in, number, MAILS_CITING, email->cites);
	if (email->kind != KF_EMAIL_PATCH && email->kind != KF_EMAIL_BACKPORT)
		return;
	file_under(in, number, key_of(MAILS_TITLED, email->title));
	file_under_each(in, number, MAILS_COPYING, email->upstream);
	kf_each_word(file, email->files)
		if (email->kind == KF_EMAIL_PATCH && files++ < LIKENESS_FILES)
			file_under(
				in, number,
				key_of_likeness(email->author, email->version, file, email->date));
}

static gint64 digest_of_mail(const kf_email *email)
{
	g_autofree char *numbers = g_strdup_printf("%" G_GINT64_FORMAT " %d %u", email->date,
						   email->kind, email->version);

	return digest_of(email->id, email->refs, numbers, email->sender, email->name,
			 email->subject, email->bugs, email->body, email->diff, NULL);
}

void add_mail(intake *in, const kf_email *email, mail_rank rank)
{
	gint64 digest = digest_of_mail(email);

	intake_begin(in);
	if (email->kind == KF_EMAIL_REPORT)
		add_names(in, email->bugs, email->title);
	else if (email->kind == KF_EMAIL_BOT || email->kind == KF_EMAIL_PATCH ||
		 email->kind == KF_EMAIL_BACKPORT)
		add_names(in, email->bugs, "");

	if (kf_memory_int(in->memory,
			  "SELECT 1 FROM messages WHERE id = ? AND (rank, digest) >= (?, ?)", "sil",
			  email->id, rank, digest))
		return;
	kf_memory_run(in->memory,
		      "REPLACE INTO messages VALUES "
		      "(NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		      "silsdsssssiiissssssss", email->id, rank, digest, email->refs, email->date,
		      email->sender, email->name, email->subject, kf_email_kind_name(email->kind),
		      email->title, email->version, email->part, email->parts, email->author,
		      email->bugs, email->files, email->cites, email->trees, email->upstream,
		      email->body, email->diff);
	file_mail(in, last_number(in), email);
	in->count.mails++;
}

mail_rank rank_of_mail(const kf_email *email)
{
	return email->is_relayed ? RANK_RELAYED : RANK_ORIGINAL;
}

bool add_raw_mail(intake *in, kf_span raw)
{
	g_autoptr(kf_email) email = kf_email_parse(raw);

	if (email)
		add_mail(in, email, rank_of_mail(email));
	return email;
}

void remove_raw_mail(intake *in, kf_span raw)
{
	g_autoptr(kf_email) email = kf_email_parse(raw);
	g_autoptr(kf_email) stub =
		kf_email_compose(&(kf_email_fields){ .id = email ? email->id : NULL });

	if (!stub)
		return;
	stub->kind = KF_EMAIL_REMOVED;
	add_mail(in, stub, RANK_REMOVED);
}

/* A whole commit outranks its title alone, and a repository knows more than a web page does. */
static int rank_of_commit(const kf_commit *commit)
{
	return (*commit->diff ? 2 : 0) + (commit->commit_date ? 1 : 0);
}

void add_commit(intake *in, const kf_commit *commit)
{
	g_autoptr(GString) bugs = g_string_new(NULL);
	int rank = rank_of_commit(commit);
	gint64 digest = rank ^ digest_of(commit->hash, commit->title, commit->description,
					 commit->diff, NULL);

	intake_begin(in);
	kf_text_add_bugs(bugs, commit->description);
	add_names(in, bugs->str, "");
	if (kf_memory_int(in->memory,
			  "SELECT 1 FROM commits WHERE id = ? AND (rank, digest) >= (?, ?)", "sil",
			  commit->hash, rank, digest))
		return;
	kf_memory_run(in->memory,
		      "REPLACE INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		      "silsddssss", commit->hash, rank, digest, commit->title, commit->date,
		      commit->commit_date, commit->upstream, commit->tree, commit->description,
		      commit->diff);

	gint64 number = last_number(in);
	file_under(in, number, key_of(COMMIT_WITH_HASH, commit->hash));
	file_under(in, number, key_of(COMMITS_TITLED, commit->title));
	file_under_each(in, number, COMMITS_ABOUT, bugs->str);
	file_under_each(in, number, COMMITS_COPYING, commit->upstream);
	in->count.commits++;
}

void add_record(intake *in, const json_t *record)
{
	g_autofree char *content = json_dumps(record, JSON_COMPACT | JSON_SORT_KEYS);
	const char *id = text_of(record, "Id"), *extid = text_of(record, "Extid");

	intake_begin(in);
	if (!kf_memory_run(in->memory, "INSERT OR IGNORE INTO records VALUES (NULL, ?, ?)", "ls",
			   digest_of(content, NULL), content))
		return;
	file_under(in, last_number(in), key_of(RECORDS_ABOUT, id));
	add_name(in, id, text_of(record, "Title"), extid);
	add_names(in, extid, text_of(record, "Title"));
	in->count.records++;
}

void set_text(json_t *object, const char *name, const char *text)
{
	if (text && *text)
		json_object_set_new(object, name, kflow_text(text, strlen(text)));
}

void set_date(json_t *object, const char *name, gint64 date)
{
	if (date > 0)
		json_object_set_new(object, name, json_integer(date));
}

json_t *list_in(json_t *object, const char *name)
{
	if (!json_object_get(object, name))
		json_object_set_new(object, name, json_array());
	return json_object_get(object, name);
}
