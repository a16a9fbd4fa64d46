/* The commit message and its tags, as Documentation/process/submitting-patches.rst wants them. */
#include "checks.h"
#include "lib/mail/text.h"

#define FIXES_FORM "Fixes: <12 digits of the commit's id> (\"<its subject>\")"
#define STABLE "Cc: stable@vger.kernel.org"
#define DASHBOARD "https://syzkaller.appspot.com/bug?extid="

/* Skips a sentence that was wrapped just before WORD and a colon: no id or URL comes next. */
#define NOT_IN_PROSE(WORD)                                               \
	"^(?![\\w-]+: )\\S.*\\n[ \\t]*+" WORD ":(?![ \\t]*+(?:commit )?" \
	"(?:\\S*\\d|[a-f]{6}|https?:)).*(*SKIP)(*FAIL)|"
#define BUG_CLASS                                                                               \
	"\\b(?:use.after.free|uaf|null.(?:ptr|pointer|deref)|(?:mem|info)?leak|"                \
	"overflow|underflow|out.of.bounds|oob|deadlock|lockup|hangs?\\b|races?\\b|crash|panic|" \
	"oops|double.free|uninit|corruption|divi\\w+.by.zero)"

/* Also what was meant for one: a line that says "fixes" and then names a commit. */
#define FIXES_TAG                                                            \
	"^[ \\t]*+(fix(?:es|ed)?[ \\t]*+:[ \\t]*+(?:commit )?[0-9a-f]{6}.*|" \
	"fixes:.*|(?<![^\\n])fixes [0-9a-f]{8,40} \\(\".*\"\\)$)"

static const char fixes_line[] = "(?im)" NOT_IN_PROSE("fixes") FIXES_TAG;
static const char reporter_line[] = "(?im)^[ \\t]*+(reported(?:-and-\\w+)?(?:-by\\b| by:).*)";
static const char closes_line[] =
	"(?im)" NOT_IN_PROSE("closes") "^[ \\t]*+(closes[ \\t]*+(?::| https?:).*)";
/* checkpatch and other tools say "WARNING:" too, so the kernel's own words must follow. */
static const char splat[] =
	"(?m)^.{0,20}\\b(?:BUG: |Call [Tt]race:|UBSAN: |kernel BUG at|general protection fault|"
	"WARNING: (?:CPU: |at \\S+:\\d|\\S+:\\d+ at |suspicious RCU|bad unlock|inconsistent lock|"
	"possible (?:circular|recursive|irq)|(?:lock held|held lock)|\\w+IRQ-safe|\\w+ bug in ))";
/* "Fixed" is mostly an adjective, as in "fixed-size" and "fixed link". */
static const char says_fix[] =
	"(?i)\\bfix(?:es|ing)?\\b|(?:^|: )fixed (?:an? |the |.*" BUG_CLASS ")|"
	"\\b(?:avoid|prevent)\\b.*(?:\\bnull|" BUG_CLASS ")";
static const char trivial[] =
	"(?i)\\b(?:typos?|spelling|grammar|comments?|(?:kernel-?)?docs?|documentation|style|"
	"checkpatch|indent\\w*|white ?space|formatting|wording|selftests?)\\b";

static bool says(const kf_part *part, const char *pattern)
{
	return kf_pattern_match(pattern, part->message, NULL);
}

/* Each match's first group. */
static GStrv lines_like(const kf_part *part, const char *pattern)
{
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
	kf_groups found;

	for (const char *rest = part->message; kf_pattern_match(pattern, rest, &found);
	     rest = found.start[0] + found.length[0]) {
		g_autofree char *line = g_strchomp(kf_pattern_group(&found, 1));

		g_strv_builder_add(lines, line);
	}
	return g_strv_builder_end(lines);
}

static bool changes_the_kernel(const kf_part *part)
{
	kf_each(const kf_patched_file, file, part->files)
		if (!kf_pattern_match("^(?:Documentation/|tools/|samples/|MAINTAINERS$)|\\.rst$",
				      file->path, NULL))
			return true;
	return false;
}

static bool shows_a_fault(const kf_part *part)
{
	return says(part, fixes_line) || says(part, splat) || says(part, "syzbot\\+\\w+@");
}

static bool is_trivial(const char *subject)
{
	return kf_pattern_match(trivial, subject, NULL) &&
	       !kf_pattern_match("(?i)" BUG_CLASS, subject, NULL);
}

static bool claims_to_fix(const kf_part *part)
{
	return changes_the_kernel(part) &&
	       (shows_a_fault(part) ||
		(kf_pattern_match(says_fix, part->subject, NULL) && !is_trivial(part->subject)));
}

/* Which patch a report is about: the others prepare for it, or test it. */
static const kf_part *find_cure(const kf_submission *series)
{
	bool (*const signs[])(const kf_part *) = { shows_a_fault, claims_to_fix,
						   changes_the_kernel };

	for (size_t sign = 0; sign < G_N_ELEMENTS(signs); sign++)
		for (unsigned i = series->parts->len; i--;)
			if (signs[sign](series->parts->pdata[i]))
				return series->parts->pdata[i];
	return NULL;
}

static bool is_cure(const inspection *in, const kf_part *part)
{
	return in->report && part == find_cure(in->series);
}

bool is_bug_fix(const inspection *in, const kf_part *part)
{
	return claims_to_fix(part) || is_cure(in, part);
}

static void check_fixes(inspection *in, const kf_part *part)
{
	g_auto(GStrv) lines = lines_like(part, fixes_line);

	if (!*lines && is_bug_fix(in, part))
		complain(
			in, "fixes", part,
			"The fix has no Fixes: tag. Name the commit that brought the bug, as in %s.",
			FIXES_FORM);
	for (GStrv line = lines; *line; line++)
		if (!kf_pattern_match("^Fixes: [0-9a-f]{12,40} \\(\".+\"\\)(?:\\s+#.*)?$", *line,
				      NULL))
			complain(in, "fixes", part,
				 "The tag '%.120s' is malformed. Write it on one line, as %s.",
				 *line, FIXES_FORM);
}

static bool is_credited(const kf_submission *series, const char *reporter)
{
	g_autofree char *address = kf_pattern_extract("([^<>\\s]+@[^<>\\s]+)", reporter);

	kf_each(const kf_part, part, series->parts) {
		g_auto(GStrv) lines = lines_like(part, reporter_line);

		for (GStrv line = lines; *line; line++)
			if (strcasestr(*line, address ?: reporter))
				return true;
	}
	return false;
}

static void check_reporter(inspection *in, const kf_part *part)
{
	g_auto(GStrv) lines = lines_like(part, reporter_line);
	const char *due = is_cure(in, part) ? in->report->reported_by : NULL;
	bool cites_report = says(part, "(?i)syzkaller\\.appspot\\.com/|\\bsyzbot\\b") ||
			    (is_cure(in, part) && says(part, closes_line));

	for (GStrv line = lines; *line; line++)
		if (!kf_pattern_match(
			    "^Reported(?:-and-\\w+)?-by: (?:[^<>]*<[^<>@\\s]+@[^<>@\\s]+>|"
			    "[^<>@\\s]+@[^<>@\\s]+)(?:\\s+[#(\\[].*)?$",
			    *line, NULL)) {
			complain(in, "reported-by", part,
				 "The tag '%.120s' is malformed. Write it as Reported-by: %s.",
				 *line, due ?: "Full Name <address>");
			return;
		}
	if (due && !is_credited(in->series, due))
		complain(in, "reported-by", part,
			 "No tag credits the report's sender. Add Reported-by: %.200s", due);
	else if (!due && !*lines && cites_report && is_bug_fix(in, part))
		complain(in, "reported-by", part,
			 "The message cites a report, but credits nobody. Add a Reported-by tag "
			 "with the address from the report.");
}

/* The address that a Closes tag should have, as far as it is known. */
static char *find_report_url(const inspection *in, const kf_part *part, const char *bug)
{
	if (is_cure(in, part) && in->report->dashboard_url)
		return g_strdup(in->report->dashboard_url);
	return bug ? g_strconcat(DASHBOARD, bug, NULL) : g_strdup("<the report's URL>");
}

/* Link stands in for Closes where it may lead to the report. The bug's id is not in lore's URLs. */
static bool links_to_report(const kf_part *part, const char *url)
{
	g_auto(GStrv) links = lines_like(part, "(?im)^(?:Bug)?Link:\\s+(https?://\\S+)");
	g_autofree char *id = kf_pattern_extract("id(=[0-9a-f]+)", url);

	for (GStrv link = links; *link; link++)
		if (!id || strstr(*link, id) ||
		    kf_pattern_match("^https?://(?:lore|lkml)\\.kernel\\.org/", *link, NULL))
			return true;
	return false;
}

static void check_closes(inspection *in, const kf_part *part)
{
	g_auto(GStrv) lines = lines_like(part, closes_line);
	g_autofree char *bug =
		kf_pattern_extract("(?im)^reported.*syzbot\\+([0-9a-f]+)@", part->message);
	g_autofree char *url = find_report_url(in, part, bug);
	bool is_due = says(part, reporter_line) || (is_cure(in, part) && in->report->dashboard_url);

	if (!*lines && is_due && !links_to_report(part, url))
		complain(in, "closes", part,
			 "No tag links to the report. Below the reporter's, add Closes: %.200s",
			 url);
	for (GStrv line = lines; *line; line++) {
		g_autofree char *closed = kf_pattern_extract("/bug\\?extid=([0-9a-f]+)", *line);
		g_autofree char *address = g_strconcat("syzbot+", closed, "@", NULL);

		if (!kf_pattern_match("^Closes:[ \\t]+https?://\\S+(?:\\s+[#\\[].*)?$", *line,
				      NULL))
			complain(
				in, "closes", part,
				"The tag '%.120s' is malformed: it takes one URL. Write Closes: %.200s",
				*line, url);
		else if (closed && bug && !strstr(part->message, address))
			complain(
				in, "closes", part,
				"The link is to syzbot's bug %.40s, but the bug credited is %.40s. "
				"Write Closes: %.200s",
				closed, bug, url);
	}
}

static void check_stable(inspection *in, const kf_part *part)
{
	g_auto(GStrv) lines = lines_like(part, "(?im)^[ \\t]*+(cc\\b.{0,20}\\bstable\\b.*)");
	g_autofree char *backported = kf_text_upstream(part->message);

	for (GStrv line = lines; *line; line++)
		if (!kf_pattern_match(
			    "(?i)^cc: .*\\bstable(?:\\+noautosel)?@(?:vger\\.)?kernel\\.org\\b",
			    *line, NULL))
			complain(in, "stable", part,
				 "'%.120s' does not reach the stable team. Write %s", *line,
				 STABLE);
	/* What is for a -next tree mends nothing that was released. */
	if (!*lines && !backported && !strstr(part->prefix, "next") && is_bug_fix(in, part))
		complain(
			in, "stable", part,
			"The fix is not marked for the stable trees. If a released kernel has the bug, "
			"add the tag %s",
			STABLE);
}

static void check_author(inspection *in, const kf_part *part)
{
	g_auto(GStrv) lines = lines_like(part, "(?im)^Signed-off-by:( .*@.*)");
	g_autofree char *signers = g_strjoinv("\n", lines);

	if (!*lines)
		complain(
			in, "sign-off", part,
			"The patch is not signed off. Add your Signed-off-by, as git commit -s does.");
	else if (!is_among(signers, part->author))
		complain(in, "sign-off", part,
			 "The patch's author, %.200s, has not signed it off. Add that "
			 "Signed-off-by, or correct the author.",
			 part->author);
	if (!says(part, "(?m)^(?![\\w-]+: ).*\\w"))
		complain(in, "description", part,
			 "The commit message has no text. Say what is wrong, and why the change "
			 "cures it.");
}

void check_tags(inspection *in)
{
	kf_each(const kf_part, part, in->series->parts) {
		check_fixes(in, part);
		check_reporter(in, part);
		check_closes(in, part);
		check_stable(in, part);
		check_author(in, part);
	}
}
