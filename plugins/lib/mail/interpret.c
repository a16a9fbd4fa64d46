/* What kind of mail it is, and what it is about. */
#include "lib/crash/pattern.h"
#include "lib/mail/email.h"
#include "lib/mail/text.h"
#include "lib/mail/words.h"
#include "lib/mbox/subject.h"

static const char *const kind_names[] = {
	[KF_EMAIL_COMMENT] = "comment",   [KF_EMAIL_REPORT] = "report",
	[KF_EMAIL_BOT] = "bot",           [KF_EMAIL_TRIAL] = "trial",
	[KF_EMAIL_PATCH] = "patch",       [KF_EMAIL_COVER] = "cover",
	[KF_EMAIL_BACKPORT] = "backport", [KF_EMAIL_TAG] = "tag",
	[KF_EMAIL_APPLIED] = "applied",   [KF_EMAIL_REMOVED] = "removed",
};

static const char bot_address[] =
	"^(?:syzbot|lkp@|lkp-|sashiko|bugzilla-daemon|mailer-daemon|postmaster@|no-?reply@|ci@)|"
	"(?:^|[-._+])(?:ro)?bot\\d*(?:[-._+][^@]*)?@|^patchwork[^@]*@";
static const char bot_name[] = "(?i)\\b(?:test robot|syzbot|bot)\\b";
static const char bot_text[] =
	"\\A\\s*(?:Hi,\\s*)?(?:This is the friendly (?:semi-automated )?patch-bot|"
	"\\[This is an automated email|This is (?:an )?automated e?mail|"
	"\\[ Sasha's backport helper bot|The patch below does not apply to)";
static const char mm_notice[] = "\\S\\.patch (?:added to|removed from) \\S+ (?:tree|branch)$";
static const char bot_applied[] = "\\A.{0,10}\\s*(?:This (?:patch|series) was applied to |"
				  "The following commit has been merged into |Commit-ID: )";
static const char crash_found[] =
	"\\A.{0,10}\\s*syz(?:bot|kaller) (?:found|hit|has found a reproducer for|"
	"has found reproducer for) the following";
static const char stable_notice[] =
	"Patch \"(.+)\" has been added to the (\\d+\\.\\d+)-stable tree";
static const char archive_link[] =
	"://(?:lore\\.kernel\\.org|lkml\\.kernel\\.org|patch\\.msgid\\.link|patchwork\\.\\w+\\.org)"
	"/(?:[^/@\\s]++/){0,3}([^/@\\s]++@[^/#\\s>)\\],]*[^/#\\s>)\\],.])";

const char *kf_email_kind_name(kf_email_kind kind)
{
	return kind_names[kind];
}

kf_email_kind kf_email_kind_named(const char *name)
{
	for (size_t kind = 0; kind < G_N_ELEMENTS(kind_names); kind++)
		if (g_str_equal(name, kind_names[kind]))
			return kind;
	return KF_EMAIL_COMMENT;
}

static bool is_from_bot(const kf_email *email)
{
	return kf_pattern_match(bot_address, email->sender, NULL) ||
	       kf_pattern_match(mm_notice, email->subject, NULL) ||
	       kf_pattern_match(bot_name, email->name, NULL) ||
	       kf_pattern_match(bot_text, email->body, NULL);
}

static kf_email_kind kind_of_bot_mail(const kf_email *email)
{
	if (kf_pattern_match(crash_found, email->body, NULL))
		return KF_EMAIL_REPORT;
	return kf_pattern_match(bot_applied, email->body, NULL) ? KF_EMAIL_APPLIED : KF_EMAIL_BOT;
}

static bool is_signed_off(const kf_email *email)
{
	return kf_pattern_match("(?im)^Signed-off-by:", email->body, NULL);
}

/* A real submission may ask for a test too. Then it is signed off, and goes to a subsystem. */
static bool is_trial(const kf_email *email, const kf_subject *subject, const char *recipients)
{
	if (!kf_pattern_match("(?im)^#syz[-: ]+test\\b", email->body, NULL))
		return false;
	if (!subject->is_patch || subject->is_reply || !is_signed_off(email))
		return true;
	return !kf_pattern_match("@(?<!linux-kernel@|syzkaller-bugs@)(?!syzkaller)", recipients,
				 NULL);
}

static bool is_posting(const kf_email *email, const kf_subject *subject)
{
	if (subject->is_reply || subject->is_forward)
		return false;
	if (subject->parts && !subject->part)
		return true;
	return *email->diff && (subject->is_patch || subject->is_backport || is_signed_off(email));
}

static kf_email_kind kind_of_reply(const kf_email *email)
{
	g_autofree char *words = kf_text_own_words(email->body);

	if (*email->diff)
		return KF_EMAIL_COMMENT;
	if (kf_text_says_applied(words))
		return KF_EMAIL_APPLIED;
	return kf_text_is_courtesy(words, email->name) ? KF_EMAIL_TAG : KF_EMAIL_COMMENT;
}

static kf_email_kind kind_of(const kf_email *email, const kf_subject *subject,
			     const char *recipients)
{
	if (is_from_bot(email))
		return kind_of_bot_mail(email);
	if (is_trial(email, subject, recipients))
		return KF_EMAIL_TRIAL;
	if (!is_posting(email, subject))
		return kind_of_reply(email);
	if (subject->is_backport || *email->upstream)
		return KF_EMAIL_BACKPORT;
	return *email->diff && (subject->part || !subject->parts) ? KF_EMAIL_PATCH : KF_EMAIL_COVER;
}

/* A reply can hold a whole patch of git format-patch's, whose subject is then the one that counts.
 */
static char *find_subject(const kf_email *email)
{
	g_autofree char *inner = NULL;
	kf_subject outer = kf_subject_parse(email->subject);

	if (*email->diff && !outer.is_forward && (outer.is_reply || !outer.is_patch) &&
	    is_signed_off(email) && !strstr(email->body, "#syz"))
		inner = kf_pattern_extract("(?m)^Subject: (\\[.*PATCH.*+(?:\\n[ \\t]\\S.*)?)",
					   email->body);
	return inner ? kf_text_one_line(inner) : g_strdup(email->subject);
}

static char *find_author(const kf_email *email)
{
	g_autofree char *named =
		kf_pattern_extract("\\A\\s*From: [^<\\n]*<([^>\\s]+)>", email->body);

	return g_ascii_strdown(named && *email->diff ? named : email->sender, -1);
}

static bool is_patch_or_backport(const kf_email *email)
{
	return email->kind == KF_EMAIL_PATCH || email->kind == KF_EMAIL_BACKPORT;
}

/* Every part of a series goes to the same people, so only a lone mail's recipients say much. */
static char *find_bugs(const kf_email *email, const char *recipients)
{
	GString *bugs = g_string_new(NULL);

	kf_text_add_bugs(bugs, email->sender);
	if (email->kind == KF_EMAIL_REPORT && !bugs->len)
		kf_words_add_matches(bugs, "(?m)^dashboard link:\\s+\\S+=([0-9a-f]+)", email->body);
	if (is_patch_or_backport(email) || email->kind == KF_EMAIL_COVER)
		kf_text_add_bugs(bugs, email->body);
	if (!bugs->len && email->parts <= 1)
		kf_text_add_bugs(bugs, recipients);
	return g_string_free(bugs, FALSE);
}

static char *find_cites(const kf_email *email)
{
	GString *cites = g_string_new(NULL);

	if (email->kind == KF_EMAIL_PATCH || email->kind == KF_EMAIL_COVER)
		kf_words_add_matches(cites, archive_link, email->body);
	return g_string_free(cites, FALSE);
}

static char *find_trees(const kf_email *email, kf_span tags)
{
	GString *trees = g_string_new(NULL);
	g_autofree char *text = kf_span_dup(tags);

	if (email->kind == KF_EMAIL_BACKPORT)
		kf_words_add_matches(trees, "([2-9]\\.\\d++)(?:\\.\\d+)?", text);
	return g_string_free(trees, FALSE);
}

static void read_stable_notice(kf_email *email)
{
	kf_groups notice;

	if (!*email->diff || !kf_pattern_match(stable_notice, email->title, &notice))
		return;

	g_autofree char *whole G_GNUC_UNUSED = email->title;
	g_free(email->trees);
	email->kind = KF_EMAIL_BACKPORT;
	email->title = kf_pattern_group(&notice, 1);
	email->trees = kf_pattern_group(&notice, 2);
}

void kf_email_interpret(kf_email *email, const char *recipients)
{
	g_autofree char *text = find_subject(email);
	kf_subject subject = kf_subject_parse(text);
	char *upstream = *email->diff ? kf_text_upstream(email->body) : NULL;

	recipients = recipients ? recipients : "";
	email->upstream = upstream ? upstream : g_strdup("");
	email->title = kf_span_dup(subject.title);
	email->version = subject.version;
	email->part = subject.part;
	email->parts = subject.parts;
	email->kind = kind_of(email, &subject, recipients);
	email->trees = find_trees(email, (kf_span){ text, subject.title.at - text });
	read_stable_notice(email);
	email->author = find_author(email);
	email->files = kf_text_files(email->diff);
	email->bugs = find_bugs(email, recipients);
	email->cites = find_cites(email);
}
