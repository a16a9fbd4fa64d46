#include "mirror.h"

#include "lib/history/history.h"
#include "lib/mail/mailbox.h"
#include "lib/mbox/mbox.h"
#include "lib/mbox/subject.h"
#include "watch.h"

/* As in LIST/git/0.git, or a folder of such lists. */
#define DEEPEST_EPOCH 3

/* The number in their names is the version of their format. */
static const char tables[] =
	"CREATE TABLE IF NOT EXISTS watch_postings_1 (message TEXT, epoch TEXT, blob TEXT,"
	"  PRIMARY KEY (message, epoch)) WITHOUT ROWID;"
	"CREATE TABLE IF NOT EXISTS watch_landmarks_1 (epoch TEXT, landmark TEXT,"
	"  PRIMARY KEY (epoch, landmark)) WITHOUT ROWID;"
	"CREATE TEMP TABLE epochs (epoch TEXT PRIMARY KEY);"
	"CREATE TEMP VIEW mirrored AS SELECT message FROM watch_postings_1 JOIN epochs USING (epoch);";

typedef struct {
	kflow_call *call;
	kf_memory *memory;
	const char *epoch;
	unsigned epochs;
} scan;

static bool is_known(const char *landmark, void *data)
{
	const scan *in = data;

	return kf_memory_int(in->memory,
			     "SELECT 1 FROM watch_landmarks_1 WHERE epoch = ? AND landmark = ?",
			     "ss", in->epoch, landmark);
}

static void remember(const char *landmark, void *data)
{
	const scan *in = data;

	kf_memory_run(in->memory, "INSERT OR IGNORE INTO watch_landmarks_1 VALUES (?, ?)", "ss",
		      in->epoch, landmark);
}

static bool visit(git_commit *commit, void *data)
{
	const scan *in = data;
	g_autoptr(git_blob) blob = kf_history_file(commit, "m");
	kf_span text = blob ? kf_history_content(blob) : (kf_span){ "", 0 };
	g_autofree char *headers = kf_span_dup(kf_headers_take(&text));
	g_autofree char *subject = kf_header_text(headers, "Subject");
	g_autofree char *header = kf_header_text(headers, "Message-ID");
	g_autofree char *id = kf_pattern_extract("([^<>\\s]+)", header);
	kf_subject tags = kf_subject_parse(subject);

	if (id && tags.is_patch && !tags.is_reply && text.size <= KF_LARGEST_MAIL)
		kf_memory_run(in->memory, "INSERT OR IGNORE INTO watch_postings_1 VALUES (?, ?, ?)",
			      "sss", id, in->epoch, git_oid_tostr_s(git_blob_id(blob)));
	return !kflow_cancelled(in->call);
}

static bool scan_epoch(scan *in, const char *folder)
{
	g_autoptr(git_repository) repository = kf_history_open(folder);
	const kf_history_walker walker = { visit, is_known, remember, in, G_MININT64 };

	if (repository && !kf_history_is_inbox(repository))
		return true;
	in->epoch = folder;
	in->epochs++;
	kf_memory_run(in->memory, "INSERT OR IGNORE INTO epochs VALUES (?)", "s", folder);
	return (repository && kf_history_walk(repository, &walker)) ||
	       kflow_bad_input(in->call, "cannot read the repository %s: %s", folder,
			       kf_history_error());
}

static bool scan_folder(scan *in, const char *folder, unsigned depth)
{
	if (kf_history_is_repository(folder))
		return scan_epoch(in, folder);

	g_autoptr(GDir) entries = depth < DEEPEST_EPOCH ? g_dir_open(folder, 0, NULL) : NULL;
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (!scan_folder(in, path, depth + 1))
			return false;
	}
	return true;
}

bool mirrors_scan(kflow_call *call, kf_memory *memory, const json_t *mirrors)
{
	kf_memory_begin(memory);
	kf_memory_script(memory, tables);
	kf_json_each(mirror, mirrors) {
		scan in = { call, memory, NULL, 0 };

		if (!scan_folder(&in, json_string_value(mirror), 0))
			return false;
		if (!in.epochs)
			return kflow_bad_input(
				call,
				"%s is no public-inbox mirror; make one with `git clone --mirror "
				"https://lore.kernel.org/LIST/0`",
				json_string_value(mirror));
	}
	return kf_memory_commit(memory);
}

void mirrors_add_mail(kf_memory *memory, const char *message_id, GString *mbox)
{
	kf_each_row(row, memory, "SELECT epoch, blob FROM watch_postings_1 WHERE message = ?", "s",
		    message_id) {
		g_autoptr(git_repository) repository = kf_history_open(kf_row_text(row, 0));
		g_autoptr(git_blob) blob = NULL;
		git_oid id;

		if (!repository || git_oid_fromstr(&id, kf_row_text(row, 1)) < 0 ||
		    git_blob_lookup(&blob, repository, &id) < 0)
			continue;

		g_autofree char *mail = kf_span_dup(kf_history_content(blob));
		g_autofree char *escaped = kf_pattern_replace("(?m)^>*+\\KFrom ", mail, ">From ");
		g_string_append_printf(mbox, "From mboxrd@z Thu Jan  1 00:00:00 1970\n%s\n",
				       escaped);
		return;
	}
}
