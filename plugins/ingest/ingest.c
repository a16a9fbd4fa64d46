/* The tool: reads every source, then links. */
#include <errno.h>
#include <unistd.h>

#include "ingest/life/link.h"
#include "ingest/sources/sources.h"
#include "lib/each.h"
#include "lib/fields.h"
#include "lib/mbox/archive.h"

/* All of syzbot's bugs take most of a day, at a request a second. */
#define TIMEOUT_SECONDS (7 * 24 * 60 * 60)

static const char totals[] =
	"SELECT (SELECT count(*) FROM bugs) AS Bugs, (SELECT count(*) FROM messages) AS Mails,"
	"  (SELECT count(*) FROM versions) AS Versions, (SELECT count(*) FROM reviews) AS Reviews,"
	"  (SELECT count(*) FROM fixes) AS Fixes, (SELECT count(*) FROM backports) AS Backports";

static bool is_url(const char *source)
{
	return *source != '/';
}

/* A typing mistake in the last source should not cost an hour. */
static bool check_sources(kflow_call *call, const json_t *sources)
{
	kf_json_each(item, sources) {
		const char *source = json_string_value(item);

		if (!is_url(source) && access(source, R_OK) != 0)
			return kflow_bad_input(call, "cannot read %s: %s", source,
					       g_strerror(errno));
		if (is_url(source) && !g_str_has_prefix(source, "http://") &&
		    !g_str_has_prefix(source, "https://"))
			return kflow_bad_input(
				call, "'%s' is neither a path nor an http or https URL", source);
	}
	return true;
}

/* One that fails does not keep the others from being read. The first failure is returned. */
static GError *read_sources(remote *net, const json_t *sources)
{
	intake *in = net->in;
	GError *first = NULL;

	kf_json_each(item, sources) {
		g_autoptr(GError) error = NULL;

		in->source = json_string_value(item);
		if (!intake_goes_on(in))
			break;
		if (is_url(in->source))
			read_url(net, in->source, &error);
		else
			read_path(in, in->source, &error);
		if (error && first)
			kflow_progress(in->call, "%s", error->message);
		else if (error)
			first = g_steal_pointer(&error);
	}
	return first;
}

static json_t *report(intake *in)
{
	g_autoptr(kf_row) row = kf_memory_query(in->memory, totals, "");
	json_t *results = kf_row_next(row) ? kf_row_json(row) : NULL;

	json_object_update_new(results,
			       json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:O}", "NewMails",
					 (json_int_t)in->count.mails, "NewRecords",
					 (json_int_t)in->count.records, "NewCommits",
					 (json_int_t)in->count.commits, "ChangedBugs",
					 (json_int_t)in->count.changed_bugs, "Broken",
					 (json_int_t)in->count.broken, "Unanswered",
					 (json_int_t)in->count.unanswered, "Notes", in->notes));
	return results;
}

static char *base_url(const json_t *args, const char *name, const char *public)
{
	const char *url = kflow_string(args, name, public);

	return g_strndup(url, strlen(url) - g_str_has_suffix(url, "/"));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const json_t *sources = json_object_get(args, "Sources"),
		     *pause = json_object_get(args, "Pause");
	g_autoptr(kf_memory) memory = check_sources(call, sources) ? kf_memory_open(call) : NULL;

	if (!memory)
		return NULL;

	g_autoptr(json_t) notes = json_array();
	g_autoptr(kf_web) web = kf_web_new(call, kflow_string(args, "Contact", NULL),
					   pause ? json_number_value(pause) : 1);
	g_autofree char *lore = base_url(args, "Lore", KF_LORE);
	g_autofree char *patchwork = base_url(args, "Patchwork", KF_PATCHWORK);
	g_autofree char *cgit = base_url(args, "Cgit", KF_CGIT);
	intake in = { .call = call, .memory = memory, .notes = notes };

	kf_memory_script(memory, "PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384");

	g_autoptr(GError) failure =
		read_sources(&(remote){ &in, web, lore, patchwork, cgit }, sources);
	in.source = "linking";
	if (!intake_commit(&in) || !link_bugs(&in))
		return NULL;
	if (!failure)
		return report(&in);
	if (g_error_matches(failure, KF_WEB_ERROR, KF_WEB_FAILED))
		return kflow_fail(call, "%s. All that was read is kept", failure->message);
	return kflow_bad_input(call, "%s", failure->message);
}

static const kflow_tool ingest = {
	KFLOW_TOOL_INIT,
	.name = "ingest-sources",
	.description =
		"Reads mail, datasets, repositories and services into the memory, and rebuilds the life of each bug.",
	.run = run,
	.timeout = TIMEOUT_SECONDS,
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Sources", KFLOW_PATH | KFLOW_LIST, "Files, folders and URLs"),
		KFLOW_FIELD("Lore", OPTIONAL_STRING, "The mail archive to search; empty for none"),
		KFLOW_FIELD("Patchwork", OPTIONAL_STRING,
			    "The patchwork to search; empty for none"),
		KFLOW_FIELD("Cgit", OPTIONAL_STRING,
			    "Where the kernel's trees are; empty for none"),
		KFLOW_FIELD("Pause", KFLOW_NUMBER | KFLOW_OPTIONAL,
			    "Seconds between requests to one host"),
		KFLOW_FIELD("Contact", OPTIONAL_STRING, "Your URL or address, for the User-Agent")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Bugs", KFLOW_INT, "In the memory"),
		KFLOW_FIELD("Mails", KFLOW_INT, "In the memory"),
		KFLOW_FIELD("Versions", KFLOW_INT, "Of patches, in the memory"),
		KFLOW_FIELD("Reviews", KFLOW_INT, "In the memory"),
		KFLOW_FIELD("Fixes", KFLOW_INT, "Bugs in the memory that have one"),
		KFLOW_FIELD("Backports", KFLOW_INT, "In the memory"),
		KFLOW_FIELD("NewMails", KFLOW_INT, "Added, or replaced by a better copy"),
		KFLOW_FIELD("NewRecords", KFLOW_INT, "Added"),
		KFLOW_FIELD("NewCommits", KFLOW_INT, "Added"),
		KFLOW_FIELD("ChangedBugs", KFLOW_INT, "Rebuilt"),
		KFLOW_FIELD("Broken", KFLOW_INT, "Mails, lines and files that were skipped"),
		KFLOW_FIELD("Unanswered", KFLOW_INT,
			    "Requests that failed; another run makes them again"),
		KFLOW_FIELD("Notes", KFLOW_STRING | KFLOW_LIST, "The first of those, and why")),
};

KFLOW_PLUGIN(KFLOW_NEEDS_DATA | KFLOW_NEEDS_SHARED | KFLOW_NEEDS_INPUTS | KFLOW_NEEDS_NETWORK,
	     &ingest);
