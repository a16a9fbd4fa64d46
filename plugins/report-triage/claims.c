/* Looks up in the tree all that a report names. */
#include "lib/crash/match.h"
#include "lib/crash/pattern.h"
#include "lib/kconfig/kconfig.h"
#include "triage.h"

#define EXCERPT_SIZE (48 << 10)
#define MOST_FRAMES 40

typedef struct {
	kflow_call *call;
	const kf_crash *crash; /* or NULL */
	mentions said;
	GPtrArray *frames; /* those of the crash that are worth checking */
	GHashTable *locations;
	json_t *claims;
} inquiry;

/* Takes FINDING. */
static void note(inquiry *self, const char *kind, const char *claim, const char *holds,
		 char *finding)
{
	json_array_append_new(self->claims, json_pack("{s:s, s:o, s:s, s:o}", "Kind", kind, "Claim",
						      json_of(claim), "Holds", holds, "Finding",
						      json_of(finding)));
	g_free(finding);
}

static void add_frames(inquiry *self, const GPtrArray *stack, unsigned most)
{
	const kf_frame *owner = kf_stack_owner(stack);
	unsigned first = 0;

	g_ptr_array_find((GPtrArray *)stack, owner, &first);
	for (unsigned i = first; i < MIN(stack->len, first + most); i++) {
		const kf_frame *frame = stack->pdata[i];

		if (kf_pattern_match("^\\w+$", frame->function, NULL) &&
		    !(frame->file && g_str_has_prefix(frame->file, "arch/") && i > first))
			g_ptr_array_add(self->frames, (void *)frame);
	}
}

/* The files that the report names come first, which mostly spares a search of the tree. */
static bool locate(inquiry *self)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	kf_each(char, name, self->said.functions)
		g_ptr_array_add(names, name);
	kf_each(char, path, self->said.files)
		kf_locate_in_file(self->call, path, names, self->locations);
	kf_each(kf_frame, frame, self->frames) {
		g_autoptr(GPtrArray) one = g_ptr_array_new();

		g_ptr_array_add(one, (char *)kf_source_name(frame->function));
		if (frame->file)
			kf_locate_in_file(self->call, frame->file, one, self->locations);
		if (!frame->file || !g_hash_table_contains(self->locations, one->pdata[0]))
			g_ptr_array_add(names, one->pdata[0]);
	}
	return kf_locate_in_tree(self->call, names, self->locations);
}

static void check_function(inquiry *self, const char *kind, const kf_frame *frame)
{
	const kf_location *at =
		g_hash_table_lookup(self->locations, kf_source_name(frame->function));
	g_autofree char *claim = frame->file ? g_strdup_printf("%s at %s:%u", frame->function,
							       frame->file, frame->line)
					     : g_strdup(frame->function);

	if (!at) {
		note(self, kind, claim, "no", g_strdup("no kernel source has this name"));
	} else if (!at->first) {
		note(self, kind, claim, "yes", g_strdup_printf("named in %s", at->path));
	} else {
		bool fits = !frame->file || (g_str_equal(frame->file, at->path) &&
					     at->first <= frame->line && frame->line <= at->last);

		note(self, kind, claim, fits ? "yes" : "moved",
		     g_strdup_printf("defined at %s:%u-%u%s", at->path, at->first, at->last,
				     at->twins ? ", and elsewhere" : ""));
	}
}

static void check_file(inquiry *self, const char *path)
{
	bool exists = kflow_read(self->call, KFLOW_CURRENT, path);

	note(self, "file", path, exists ? "yes" : "no", g_strdup(exists ? "" : "no such file"));
}

static void check_place(inquiry *self, const char *place)
{
	const char *colon = strrchr(place, ':');
	g_autofree char *path = g_strndup(place, colon - place);
	g_auto(GStrv) lines = source_lines(self->call, path);
	guint64 number = g_ascii_strtoull(colon + 1, NULL, 10);

	if (!lines)
		return;
	if (number && number <= g_strv_length(lines))
		note(self, "line", place, "yes",
		     g_strdup_printf("it reads: %.200s", g_strstrip(lines[number - 1])));
	else
		note(self, "line", place, "no",
		     g_strdup_printf("the file has %u lines", g_strv_length(lines)));
}

/* Path to lines, of the files that the report names or whose functions it names. */
static GHashTable *read_named_files(inquiry *self)
{
	GHashTable *files =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	g_autoptr(GList) locations = g_hash_table_get_values(self->locations);

	g_ptr_array_extend(paths, self->said.files, NULL, NULL);
	for (GList *each = locations; each; each = each->next)
		g_ptr_array_add(paths, ((kf_location *)each->data)->path);
	kf_each(char, path, paths) {
		GStrv lines =
			g_hash_table_contains(files, path) ? NULL : source_lines(self->call, path);

		if (lines)
			g_hash_table_insert(files, path, lines);
	}
	return files;
}

static void check_code(inquiry *self)
{
	g_autoptr(GHashTable) files = read_named_files(self);
	g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);

	kf_each(char, code, self->said.code) {
		GList *path = paths;
		unsigned line = 0;

		while (path &&
		       !(line = source_find(g_hash_table_lookup(files, path->data), code, 0)))
			path = path->next;
		note(self, "code", code, line ? "yes" : "no",
		     line ? g_strdup_printf("at %s:%u", (char *)path->data, line)
			  : g_strdup("in none of the files that the report is about"));
	}
}

static bool is_kconfig(const char *path, G_GNUC_UNUSED void *data)
{
	return kf_kconfig_is_file(path);
}

static void *list_options(G_GNUC_UNUSED const kf_file *file, const kflow_bytes *content,
			  G_GNUC_UNUSED void *data)
{
	return kf_kconfig_symbols(content->data, content->size);
}

static bool take_options(G_GNUC_UNUSED const kf_file *file, void *options, void *defined)
{
	kf_each(char, name, (GPtrArray *)options)
		g_hash_table_add(defined, g_strconcat("CONFIG_", name, NULL));
	return true;
}

static bool check_options(inquiry *self)
{
	static const kf_scanner scanner = { list_options, take_options,
					    (GDestroyNotify)g_ptr_array_unref };
	g_autoptr(GHashTable) defined =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	kf_search search = { .expression = "config ", .wanted = is_kconfig };

	if (self->said.options->len && !kf_search_scan(self->call, &search, &scanner, defined))
		return false;
	kf_each(char, name, self->said.options) {
		bool exists = g_hash_table_contains(defined, name);

		note(self, "option", name, exists ? "yes" : "no",
		     g_strdup(exists ? "" : "no Kconfig file defines it"));
	}
	return true;
}

static bool check_all(inquiry *self)
{
	if (self->crash) {
		add_frames(self, self->crash->frames, MOST_FRAMES);
		add_frames(self, self->crash->other_frames, 2);
		add_frames(self, self->crash->free_frames, 2);
		add_frames(self, self->crash->alloc_frames, 1);
	}
	if (!kflow_side_id(self->call, KFLOW_CURRENT, NULL) || !locate(self))
		return false;
	kf_each(char, path, self->said.files)
		check_file(self, path);
	kf_each(char, place, self->said.places)
		check_place(self, place);
	kf_each(char, name, self->said.functions)
		check_function(self, "function", &(kf_frame){ .function = name });
	kf_each(kf_frame, frame, self->frames)
		check_function(self, "frame", frame);
	check_code(self);
	return check_options(self);
}

/* Whether it names code, and the tree has none of it. A stack's outer frames are in every tree. */
static bool is_foreign(const inquiry *self)
{
	const kf_frame *owner = self->crash ? kf_stack_owner(self->crash->frames) : NULL;
	unsigned absent = 0;

	if (owner && (!owner->file || kflow_read(self->call, KFLOW_CURRENT, owner->file) ||
		      g_hash_table_contains(self->locations, kf_source_name(owner->function))))
		return false;
	kf_json_each(claim, self->claims) {
		const char *kind = text_of(claim, "Kind");

		if (!g_str_equal(kind, "file") && !g_str_equal(kind, "function"))
			continue;
		if (!g_str_equal(text_of(claim, "Holds"), "no"))
			return false;
		absent += g_str_equal(kind, "file"); /* A function may be the C library's. */
	}
	return owner || absent;
}

static void say_versions(kflow_call *call, const kf_crash_facts *facts, GString *out)
{
	const kflow_bytes *makefile = kflow_read(call, KFLOW_CURRENT, "Makefile");
	kf_groups v;

	if (facts->kernel_version)
		g_string_append_printf(out, "The crash is from Linux %s.\n", facts->kernel_version);
	if (makefile &&
	    kf_pattern_match("(?m)^VERSION = (\\d+)\\nPATCHLEVEL = (\\d+)\\nSUBLEVEL = (\\d+)",
			     makefile->data, &v))
		g_string_append_printf(out, "This tree is Linux %.*s.%.*s.%.*s.\n",
				       (int)v.length[1], v.start[1], (int)v.length[2], v.start[2],
				       (int)v.length[3], v.start[3]);
}

static json_t *describe(const inquiry *self, const kf_crash_facts *facts)
{
	g_autoptr(GString) out = g_string_new(NULL);

	g_string_append(out, self->said.has_program || facts->repro_c_url || facts->repro_syz_url
				     ? "The report offers a reproducer, which has not been run.\n"
				     : "The report has no reproducer.\n");
	if (self->crash)
		describe_crash(self->call, self->crash, self->locations, out);
	else
		g_string_append(out, "It holds no crash that a kernel printed.\n");
	say_versions(self->call, facts, out);
	return json_of(out->str);
}

/* The subject often is the claim, and decoding a mail leaves it out. */
static char *read_text(const char *mail)
{
	g_autofree char *body = kf_crash_decode(mail, strlen(mail));
	g_autofree char *subject = kf_pattern_extract(
		"(?im)\\A(?:\\xef\\xbb\\xbf)?\\s*+(?:.*\\S.*\\n){0,500}?(Subject: .*(?:\\n[ \\t]+\\S.*)*)",
		mail);

	if (!subject || g_str_equal(body, mail))
		return g_steal_pointer(&body);
	return g_strconcat(g_strdelimit(subject, "\r\n", ' '), "\n\n", body, NULL);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	const char *mail = text_of(args, "Report");
	g_autofree char *text = read_text(mail);

	if (!text[strspn(text, " \t\r\n")])
		return kflow_bad_input(call, "the report is empty");

	g_autoptr(kf_crash_facts) facts = NULL;
	g_autoptr(kf_crash) crash = kf_crash_read(mail, strlen(mail), &facts);
	g_auto(mentions) said = mentions_find(text);
	g_autoptr(GPtrArray) frames = g_ptr_array_new();
	g_autoptr(GHashTable) locations = kf_locations_new();
	g_autoptr(json_t) claims = json_array();
	inquiry self = { call, crash, said, frames, locations, claims };

	if (!check_all(&self))
		return NULL;

	/* A crash at the end of a long log must not be cut off. */
	bool is_long = strlen(text) > EXCERPT_SIZE;
	g_autofree char *excerpt =
		g_strdup_printf("%.*s%s%.*s", EXCERPT_SIZE, text, is_long ? "\n[...]\n" : "",
				EXCERPT_SIZE, is_long && crash ? crash->report : "");

	return json_pack("{s:O, s:o, s:b, s:b, s:o}", "Claims", claims, "Facts",
			 describe(&self, facts), "IsForeign", is_foreign(&self), "IsRace",
			 crash && g_str_equal(crash->sanitizer, "KCSAN"), "ReportText",
			 json_of(excerpt));
}

const kflow_tool claims_tool = {
	KFLOW_TOOL_INIT,
	.name = "report-claims",
	.description =
		"Look up the files, lines, functions, code and options that a bug report names.",
	.arguments = KFLOW_FIELDS(KFLOW_FIELD("Report", KFLOW_STRING, "A mail, or its text")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD("Claims", KFLOW_OBJECT | KFLOW_LIST, "What it says that the tree has",
			    .fields = KFLOW_FIELDS(
				    KFLOW_FIELD("Kind", KFLOW_STRING,
						"file, line, function, frame, code or option"),
				    KFLOW_FIELD("Claim", KFLOW_STRING, "The name or the text"),
				    KFLOW_FIELD("Holds", KFLOW_STRING, "yes, moved or no"),
				    KFLOW_FIELD("Finding", KFLOW_STRING, "What the tree has"))),
		KFLOW_FIELD("Facts", KFLOW_STRING, "What its crash shows, a sentence on each line"),
		KFLOW_FIELD("IsForeign", KFLOW_BOOL, "It names code, and the tree has none of it"),
		KFLOW_FIELD("IsRace", KFLOW_BOOL, "It holds a report of KCSAN's"),
		KFLOW_FIELD("ReportText", KFLOW_STRING, "Decoded, and cut for a prompt")),
	.run = run,
};
