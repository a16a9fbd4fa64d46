/* Finding one's way in threads, from which any mail may be missing. */
#include "ingest/life/life.h"

/* Between the parts of a series. */
#define SENDING_TIME DAYS(1)

bool is_posting(const mail *letter)
{
	kf_email_kind kind = letter->email->kind;

	return kind == KF_EMAIL_PATCH || kind == KF_EMAIL_COVER || kind == KF_EMAIL_BACKPORT;
}

bool names_bug(const life *bug, const mail *letter)
{
	return kf_words_overlap(letter->email->bugs, bug->aliases);
}

/* A long id may well be this bug's, without any source having said so. */
bool names_only_others(const life *bug, const mail *letter)
{
	kf_each_word(alias, letter->email->bugs)
		if (alias.size != LONG_ID)
			return !names_bug(bug, letter);
	return false;
}

bool is_own_report(const life *bug, const mail *letter)
{
	return letter->email->kind == KF_EMAIL_REPORT && !names_only_others(bug, letter);
}

void give_role(life *bug, mail *letter, const char *role)
{
	if (!letter->role)
		g_ptr_array_add(bug->cast, letter);
	letter->role = role;
}

mail *parent_of(life *bug, const mail *letter)
{
	kf_each_word(id, letter->email->refs) {
		mail *ancestor = ask_mail(bug, id);

		if (ancestor)
			return ancestor;
	}
	return NULL;
}

static void add_children(life *bug, const mail *parent, const mail *root, GPtrArray *replies)
{
	kf_each(mail, below, ask_mails(bug, key_of(MAILS_BELOW, parent->email->id)))
		if (below != root && parent_of(bug, below) == parent)
			g_ptr_array_add(replies, below);
}

GPtrArray *replies_to(life *bug, mail *letter)
{
	GPtrArray *replies = g_ptr_array_new();

	add_children(bug, letter, letter, replies);
	kf_each(const mail, reply, replies)
		if (!is_posting(reply))
			add_children(bug, reply, letter, replies);
	g_ptr_array_sort(replies, compare_mails);
	return replies;
}

static gint64 time_between(const mail *a, const mail *b)
{
	return ABS(a->email->date - b->email->date);
}

/* BY_PART has a place for each part. Of two postings in one thread, the nearer in time is meant. */
static void consider_part(GPtrArray *by_part, const mail *known, mail *other)
{
	const kf_email *one = known->email, *two = other ? other->email : NULL;

	if (!two || (two->kind != KF_EMAIL_PATCH && two->kind != KF_EMAIL_COVER) ||
	    two->parts != one->parts || two->part > one->parts || two->version != one->version ||
	    !g_str_equal(two->sender, one->sender) || time_between(known, other) > SENDING_TIME)
		return;

	const mail *rival = by_part->pdata[two->part];
	if (!rival || time_between(known, other) < time_between(known, rival))
		by_part->pdata[two->part] = other;
}

static void consider_thread(life *bug, GPtrArray *by_part, const mail *known, kf_span top)
{
	consider_part(by_part, known, ask_mail(bug, top));
	kf_each(mail, below, ask_mails(bug, key_of_word(MAILS_BELOW, top)))
		consider_part(by_part, known, below);
}

GPtrArray *parts_with(life *bug, mail *letter)
{
	const kf_email *email = letter->email;
	g_autoptr(GPtrArray) by_part = g_ptr_array_new();
	GPtrArray *parts = g_ptr_array_new();

	if (!email->parts || email->part > email->parts) {
		g_ptr_array_add(parts, letter);
		return parts;
	}
	g_ptr_array_set_size(by_part, email->parts + 1);
	by_part->pdata[email->part] = letter;
	consider_thread(bug, by_part, letter, (kf_span){ email->id, strlen(email->id) });
	kf_each_word(ancestor, email->refs)
		consider_thread(bug, by_part, letter, ancestor);
	kf_each(mail, part, by_part)
		if (part)
			g_ptr_array_add(parts, part);
	return parts;
}

/* A posting's role is settled later, with the versions and backports. */
static void take_in(life *bug, mail *letter)
{
	if (!is_posting(letter))
		give_role(bug, letter, kf_email_kind_name(letter->email->kind));
	else if (!names_only_others(bug, letter))
		g_ptr_array_add(bug->leads, letter);
}

static void follow(life *bug, mail *letter)
{
	if (letter->role)
		return;
	take_in(bug, letter);
	if (is_posting(letter))
		return;

	g_autoptr(GPtrArray) replies = replies_to(bug, letter);
	kf_each(mail, reply, replies)
		take_in(bug, reply);
}

static void follow_record(life *bug, json_t *record)
{
	g_ptr_array_add(bug->records, record);
	kf_json_each(id, json_object_get(record, "Mails")) {
		mail *letter =
			ask_mail(bug, (kf_span){ json_string_value(id), json_string_length(id) });

		if (letter)
			follow(bug, letter);
	}
}

void follow_reports(life *bug)
{
	kf_each_word(alias, bug->aliases) {
		kf_each(mail, letter, ask_mails(bug, key_of_word(MAILS_ABOUT, alias)))
			follow(bug, letter);
		kf_each(json_t, record, ask_records(bug, key_of_word(RECORDS_ABOUT, alias)))
			follow_record(bug, record);
	}
	g_ptr_array_sort(bug->cast, compare_mails);
	g_ptr_array_sort(bug->leads, compare_mails);
}
