/* syzbot's bugs. */
#include "ingest/life/link.h"
#include "ingest/sources/sources.h"
#include "lib/each.h"
#include "lib/mbox/mbox.h"

#define FAILURES_IN_A_ROW 5
/* The whole list takes hours, and what has come should be of use meanwhile. */
#define BUGS_BETWEEN_LINKS 25

/* The first crash that has the member. */
static const json_t *crash_with(const json_t *bug, const char *member)
{
	kf_json_each(crash, json_object_get(bug, "crashes"))
		if (*text_of(crash, member))
			return crash;
	return NULL;
}

static bool add_report(remote *net, const char *url, const json_t *bug, json_t *record)
{
	static const char member[] = "crash-report-link";
	g_autoptr(GError) error = NULL;
	g_autofree char *text =
		kf_syzbot_text(net->web, url, crash_with(bug, member), member, &error);

	if (text)
		json_array_append_new(list_in(record, "Reports"), json_string(text));
	return !note_failure(net, error);
}

static bool add_reproducer(remote *net, const char *url, const json_t *bug, const char *language,
			   json_t *record)
{
	g_autofree char *member = g_strconcat(language, "-reproducer", NULL);
	const json_t *crash = crash_with(bug, member);
	g_autoptr(GError) error = NULL;

	if (!crash)
		return true;

	g_autofree char *link = kf_url_resolve(url, text_of(crash, member));
	g_autofree char *text = kf_syzbot_text(net->web, url, crash, member, &error);
	json_t *program = json_pack("{s:s}", "Language", language);

	set_text(program, "Url", link);
	set_text(program, "Text", text);
	json_array_append_new(list_in(record, "Reproducers"), program);
	return !note_failure(net, error);
}

static json_t *new_record(const char *url, const json_t *bug)
{
	g_autofree char *id = kf_url_parameter(url, "id");
	g_autofree char *extid = kf_url_parameter(url, "extid");
	json_t *record = json_object();

	set_text(record, "Id", id ? id : extid);
	set_text(record, "Id", text_of(bug, "id"));
	set_text(record, "Extid", extid);
	set_text(record, "Title", text_of(bug, "title"));
	set_date(record, "ReportedAt", kf_date_parse(text_of(bug, "first-crash")));
	return record;
}

/* Returns false if something is left for another time. */
static bool read_bug(remote *net, const char *url, const json_t *bug)
{
	g_autoptr(json_t) record = new_record(url, bug);
	bool is_whole = add_report(net, url, bug, record);

	is_whole &= add_reproducer(net, url, bug, "c", record);
	is_whole &= add_reproducer(net, url, bug, "syz", record);
	is_whole &= recover_fix(net, bug, record);
	add_record(net->in, record);
	return is_whole;
}

static bool is_bug(const char *url, const json_t *page)
{
	g_autoptr(json_t) record = new_record(url, page);

	return *text_of(record, "Id") && *text_of(record, "Title");
}

/* A fixed bug is fetched again only if its entry changes, or the services to ask do. */
static gint64 digest_of_entry(const remote *net, const json_t *entry)
{
	g_autofree char *text = json_dumps(entry, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);

	return digest_of("bug", text, net->lore, net->patchwork, net->cgit, NULL);
}

static bool read_entry(remote *net, const char *list_url, const json_t *entry, GError **error)
{
	g_autofree char *url = kf_url_resolve(list_url, text_of(entry, "link"));
	g_autoptr(json_t) bug = url ? kf_syzbot_get(net->web, url, error) : NULL;

	if (url && !bug)
		return false;
	if (!bug || !is_bug(url, bug))
		intake_broken(net->in, "%s: an entry leads to no bug", list_url);
	else if (read_bug(net, url, bug) && json_array_size(json_object_get(entry, "fix-commits")))
		intake_mark_seen(net->in, digest_of_entry(net, entry));
	intake_commit(net->in);
	return true;
}

static bool read_list(remote *net, const char *url, const json_t *bugs, GError **error)
{
	unsigned failures = 0, fetched = 0;

	for (size_t i = 0; i < json_array_size(bugs) && intake_goes_on(net->in); i++) {
		const json_t *entry = json_array_get(bugs, i);
		g_autoptr(GError) fault = NULL;

		if (intake_has_seen(net->in, digest_of_entry(net, entry)))
			continue;
		kflow_progress(net->in->call, "bug %zu of %zu: %s", i + 1, json_array_size(bugs),
			       text_of(entry, "title"));
		failures = read_entry(net, url, entry, &fault)
				   ? 0
				   : failures + (fault->code != KF_WEB_MISSING);
		if (failures == FAILURES_IN_A_ROW) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
		if (fault)
			intake_broken(net->in, "%s", fault->message);
		if (++fetched % BUGS_BETWEEN_LINKS == 0)
			link_bugs(net->in);
	}
	return true;
}

bool read_dashboard(remote *net, const char *url, GError **error)
{
	g_autoptr(json_t) page = kf_syzbot_get(net->web, url, error);

	if (!page)
		return false;
	if (json_object_get(page, "Bugs"))
		return read_list(net, url, json_object_get(page, "Bugs"), error);
	if (!is_bug(url, page)) {
		g_set_error(error, SOURCE_ERROR, 0, "%s is neither a bug nor a list of bugs", url);
		return false;
	}
	read_bug(net, url, page);
	return true;
}
