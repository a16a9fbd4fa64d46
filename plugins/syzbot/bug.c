/* Fills in, from syzbot, the inputs that the user has left out. */
#include "lib/crash/crash.h"
#include "syzbot.h"

#define MAIL_SIZE_LIMIT (32 << 20)
#define SYZ_EXCERPT 16000
#define ASSET_HOST "https://storage.googleapis.com/"
#define ID "[0-9a-fA-F]{20}|[0-9a-fA-F]{40}"

typedef struct {
	kflow_call *call;
	kf_web *web;
	char *origin;   /* the dashboard's, with a slash */
	char *url;      /* the bug's page */
	char *page;     /* its HTML, if that could be had */
	char *mail;     /* decoded, if the user gave one */
	json_t *mailed; /* the crash in it */
	GString *notes;
} lookup;

static void lookup_clear(lookup *self)
{
	kf_web_free(self->web);
	g_free(self->origin);
	g_free(self->url);
	g_free(self->page);
	g_free(self->mail);
	json_decref(self->mailed);
	g_string_free(self->notes, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lookup, lookup_clear)

static char *origin_of(const char *url)
{
	g_autofree char *origin = kf_pattern_extract("(?i)^(https?://[^/?#]+)", url);

	return origin ? g_strconcat(origin, "/", NULL) : NULL;
}

/* Anyone can write a mail, so a link counts only if it leads to where the user has pointed. */
static char *trusted_url(const lookup *self, const char *link)
{
	g_autofree char *url = kf_url_resolve(self->origin, link);

	if (url && (g_str_has_prefix(url, self->origin) || g_str_has_prefix(url, ASSET_HOST)))
		return g_steal_pointer(&url);
	return NULL;
}

static bool read_mail(lookup *self, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &error);

	if (!file)
		return kflow_bad_input(
			self->call, "--bug takes a bug's URL, its id, or syzbot's saved mail: %s",
			error->message);
	if (g_mapped_file_get_length(file) > MAIL_SIZE_LIMIT)
		return kflow_bad_input(self->call, "%s is over %d MiB; save syzbot's mail alone",
				       path, MAIL_SIZE_LIMIT >> 20);
	self->mail = kf_crash_decode(g_mapped_file_get_contents(file) ?: "",
				     g_mapped_file_get_length(file));
	self->mailed = crash_of_mail(self->mail);
	if (!*text_of(self->mailed, "dashboard"))
		return kflow_bad_input(self->call,
				       "%s has no 'dashboard link:', so it is not syzbot's report; "
				       "give it with --crash-report",
				       path);
	self->url = trusted_url(self, text_of(self->mailed, "dashboard"));
	return self->url || kflow_bad_input(self->call,
					    "the mail links to another dashboard than %s; if you "
					    "trust it, name it with --syzbot",
					    self->origin);
}

/* An id arrives as the path of a file that does not exist. */
static bool find_url(lookup *self, const char *bug, const char *dashboard)
{
	g_autofree char *id = kf_pattern_extract("(?:^|/|syzbot\\+)(" ID ")(?:@[\\w.]+)?$", bug);

	self->origin = origin_of(bug);
	if (self->origin) {
		self->url = g_strndup(bug, strcspn(bug, "#"));
		return true;
	}
	self->origin = origin_of(dashboard);
	if (!self->origin)
		return kflow_bad_input(self->call, "Syzbot must be a URL such as " DASHBOARD);
	if (!id || g_file_test(bug, G_FILE_TEST_EXISTS))
		return read_mail(self, bug);

	g_autofree char *lower = g_ascii_strdown(id, -1);
	self->url = g_strdup_printf("%sbug?%s=%s", self->origin, strlen(id) > 20 ? "id" : "extid",
				    lower);
	return true;
}

static json_t *find_crash(lookup *self)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) bug = kf_syzbot_get(self->web, self->url, &error);

	if (!bug && self->mailed) {
		g_string_append_printf(self->notes, "Only the mail's links were used. %s\n",
				       error->message);
		return json_incref(self->mailed);
	}
	if (!bug)
		return kflow_fail(self->call, "cannot get the bug; check its id. %s",
				  error->message);

	self->page = kf_syzbot_page(self->web, self->url);
	return crash_choose(json_object_get(bug, "crashes"), self->page ?: "")
		       ?: json_incref(self->mailed)
		       ?: kflow_bad_input(self->call, "%s is not the page of a bug with a report",
					  self->url);
}

/* "" if the crash has no such text, and NULL after an error. */
static char *get_text(const lookup *self, const json_t *crash, const char *member)
{
	g_autofree char *url = trusted_url(self, text_of(crash, member));
	g_autoptr(GError) error = NULL;

	if (!url)
		return g_strdup("");

	char *text = kf_syzbot_text(self->web, self->origin, crash, member, &error);
	if (!text)
		kflow_fail(self->call, "cannot get the bug's %s: %s", member, error->message);
	return text;
}

static char *given_or_fetched(const lookup *self, const char *given, const json_t *crash,
			      const char *member)
{
	return *given ? g_strdup(given) : get_text(self, crash, member);
}

static char *find_reporter(const lookup *self)
{
	g_autofree char *extid = kf_url_parameter(self->url, "extid");

	if (*text_of(self->mailed, "reported-by"))
		return g_strdup(text_of(self->mailed, "reported-by"));
	if (extid)
		return g_strdup_printf("syzbot+%s@syzkaller.appspotmail.com", extid);
	return kf_pattern_extract("Reported-by: (syzbot\\+\\w{20}@[\\w.]{1,100})",
				  self->page ?: "");
}

/* The report under the lines of syzbot's mail from which later steps take tags and compiler. */
static char *compose_report(const lookup *self, const json_t *crash, const char *config)
{
	if (crash == self->mailed)
		return g_strdup(self->mail);

	g_autofree char *report = get_text(self, crash, "crash-report-link");
	g_autofree char *reporter = find_reporter(self);
	g_autofree char *compiler =
		kf_pattern_extract("(?m)^CONFIG_CC_VERSION_TEXT=\"(.{1,300})\"", config);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!report)
		return NULL;
	g_string_printf(text, "HEAD commit:    %s\ndashboard link: %s\n",
			text_of(crash, "kernel-source-commit"), self->url);
	if (compiler)
		g_string_append_printf(text, "compiler:       %s\n", compiler);
	if (reporter)
		g_string_append_printf(text, "Reported-by: %s\n", reporter);
	return g_strconcat(text->str, "\n", report, NULL);
}

static json_t *list_assets(const lookup *self, const json_t *crash, const json_t *args)
{
	g_autofree char *kernel = trusted_url(self, text_of(crash, "kernel-image"));
	g_autofree char *disk = trusted_url(self, text_of(crash, "disk-image"));
	bool is_own_kernel = *text_of(args, "KernelConfig") || *text_of(args, "Compiler");

	return json_pack("{s:s*, s:s*}", "Kernel", is_own_kernel ? NULL : kernel, "Disk", disk);
}

static json_t *gather(lookup *self, const json_t *crash, const json_t *args)
{
	g_autofree char *config =
		given_or_fetched(self, text_of(args, "KernelConfig"), crash, "kernel-config");
	g_autofree char *repro =
		config ? given_or_fetched(self, text_of(args, "ReproC"), crash, "c-reproducer")
		       : NULL;
	g_autofree char *syz = repro && !*repro ? get_text(self, crash, "syz-reproducer") : NULL;
	if (!repro || (!*repro && !syz))
		return NULL;

	const char *given = text_of(args, "CrashReport");
	g_autofree char *report = *given ? g_strdup(given) : compose_report(self, crash, config);
	g_autofree char *fetch = crash_fetch_arguments(crash);
	if (!report)
		return NULL;
	if (syz)
		g_string_append(
			self->notes,
			*syz ? "syzbot has only a syz program for this bug, and none in C.\n"
			     : "syzbot has no reproducer for this bug.\n");
	return json_pack("{s:s, s:s, s:s, s:o, s:s, s:s, s:o, s:o}", "CrashReport", report,
			 "KernelConfig", config, "ReproC", repro, "ReproSyz",
			 kflow_text(syz ?: "", strnlen(syz ?: "", SYZ_EXCERPT)), "BugCommit",
			 text_of(crash, "kernel-source-commit"), "BugFetch", fetch, "BugAssets",
			 list_assets(self, crash, args), "BugNotes", json_of(self->notes->str));
}

static json_t *look_up(kflow_call *call, const json_t *args)
{
	g_auto(lookup) self = { .call = call,
				.web = kf_web_new(call, NULL, 1),
				.notes = g_string_new(NULL) };
	g_autoptr(json_t) crash =
		find_url(&self, text_of(args, "Bug"), kflow_string(args, "Syzbot", DASHBOARD))
			? find_crash(&self)
			: NULL;

	return crash ? gather(&self, crash, args) : NULL;
}

static json_t *pass_on(const json_t *args)
{
	return json_pack("{s:O*, s:O*, s:O*}", "CrashReport", json_object_get(args, "CrashReport"),
			 "KernelConfig", json_object_get(args, "KernelConfig"), "ReproC",
			 json_object_get(args, "ReproC"));
}

static json_t *run(kflow_call *call, const json_t *args)
{
	static const char *const inputs[][2] = { { "CrashReport", "--crash-report" },
						 { "KernelConfig", "--kernel-config" },
						 { "ReproC", "--repro-c" } };
	bool has_bug = *text_of(args, "Bug");
	g_autoptr(json_t) found = has_bug ? look_up(call, args) : pass_on(args);

	for (size_t i = 0; found && i < G_N_ELEMENTS(inputs); i++) {
		const char *name = inputs[i][0], *flag = inputs[i][1];

		if (!lists(json_object_get(args, "Needs"), name) || *text_of(found, name))
			continue;
		if (!has_bug)
			return kflow_bad_input(
				call,
				"%s is missing or empty; give %s FILE, or a syzbot bug with --bug",
				name, flag);
		return kflow_bad_input(call, "%sGive %s FILE%s", text_of(found, "BugNotes"), flag,
				       g_str_equal(name, "ReproC")
					       ? "; `kflow run reproduce --bug` can write one"
					       : ", since syzbot has none");
	}
	return g_steal_pointer(&found);
}

const kflow_tool bug_tool = {
	KFLOW_TOOL_INIT,
	.name = "syzbot-bug",
	.description = "Get a syzbot bug's report, config, commit and newest C reproducer.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Bug", KFLOW_PATH | KFLOW_OPTIONAL,
			    "Its URL, its id, or the saved mail"),
		KFLOW_FIELD("Syzbot", OPTIONAL_STRING, "The dashboard; by default " DASHBOARD),
		KFLOW_FIELD("CrashReport", OPTIONAL_STRING, "The user's, which stands"),
		KFLOW_FIELD("KernelConfig", OPTIONAL_STRING, "The same"),
		KFLOW_FIELD("ReproC", OPTIONAL_STRING, "The same"),
		KFLOW_FIELD("Compiler", OPTIONAL_STRING,
			    "The user's, which rules out syzbot's kernel"),
		KFLOW_FIELD("Needs", STRINGS | KFLOW_OPTIONAL,
			    "Those texts that must not be missing")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("CrashReport", OPTIONAL_STRING, "With the lines that tags are made of"),
		KFLOW_FIELD("KernelConfig", OPTIONAL_STRING, "The config"),
		KFLOW_FIELD("ReproC", OPTIONAL_STRING, "The reproducer"),
		KFLOW_FIELD("ReproSyz", OPTIONAL_STRING, "The syz program, if there is none in C"),
		KFLOW_FIELD("BugCommit", OPTIONAL_STRING, "The commit that crashed"),
		KFLOW_FIELD("BugFetch", OPTIONAL_STRING,
			    "The arguments for git fetch that bring it"),
		KFLOW_FIELD("BugAssets", KFLOW_OBJECT | KFLOW_OPTIONAL, "For syzbot-images"),
		KFLOW_FIELD("BugNotes", OPTIONAL_STRING, "What syzbot lacks")),
	.run = run,
	.timeout = 3600,
};
