#include <string.h>

#include "definition.h"
#include "lib/search/search.h"
#include "lib/text.h"
#include "members.h"
#include "tools.h"

#define MOST_REFERENCES 300
#define MOST_WITH_SNIPPETS 100
#define MOST_SNIPPET_LINES 10

typedef struct {
	const lookup *asked;
	const char *word;   /* what stands in the source */
	const site *target; /* NULL if any definition will do, or there is none */
	kf_c_kind kind;
	unsigned snippet_lines, limit;
	resolver resolver;
	json_t *sure, *unsure;
} finder;

/* It keeps its own text, since the search only lends that. */
typedef struct {
	char *path;
	kflow_bytes content;
	source *file;
	viewpoint view;
	GArray *uses;
} finding;

static void finding_free(void *data)
{
	finding *self = data;

	g_array_unref(self->uses);
	viewpoint_clear(&self->view);
	source_free(self->file);
	g_free((char *)self->content.data);
	g_free(self->path);
	g_free(self);
}

static void *study(const kf_file *file, const kflow_bytes *content, void *data)
{
	const finder *f = data;

	if (!kf_has_name(content->data, content->size, f->word))
		return NULL;

	finding *found = g_new(finding, 1);
	found->path = g_strdup(file->path);
	found->content = (kflow_bytes){ g_memdup2(content->data, content->size), content->size };
	found->file = source_parse(found->path, &found->content);
	found->view = viewpoint_of(found->file, f->asked->view.arch);
	found->uses = kf_c_uses(found->file->tokens, found->file->definitions, f->word);
	return found;
}

static bool is_tag(kf_c_kind kind)
{
	return kind == KF_C_STRUCT || kind == KF_C_UNION || kind == KF_C_ENUM;
}

/* Whether the name, in that file, means the target and not another thing of that name. */
static bool means_target(const finder *f, const viewpoint *view)
{
	const site *meant = f->target;

	if (!meant)
		return true;
	for (unsigned i = 0; i < f->asked->sites->len; i++) {
		const site *other = f->asked->sites->pdata[i];

		if (is_tag(other->mark.kind) == is_tag(meant->mark.kind) &&
		    rank_of(other, view) > rank_of(meant, view))
			meant = other;
	}
	if (meant == f->target)
		return is_visible(meant, view);
	return is_public(f->target) && (is_public(meant) || !is_visible(meant, view));
}

static bool is_in_space(const finder *f, const kf_use *use)
{
	if (f->kind == KF_C_FIELD)
		return use->space == KF_USE_MEMBER;
	if (!f->asked->sites->len)
		return true;
	return use->space == (is_tag(f->kind) ? KF_USE_TAG : KF_USE_NAME);
}

static const char *kind_of_reference(const finder *f, const kf_use *use)
{
	bool is_code = f->kind == KF_C_FUNCTION;
	bool is_data = f->kind == KF_C_VARIABLE || f->kind == KF_C_FIELD;

	if ((!is_code && !is_data) || !use->within || use->space == KF_USE_TAG)
		return "uses";
	if (use->kind == KF_USE_CALL)
		return "calls";
	if (is_code || use->kind == KF_USE_ADDRESS)
		return "takes-address-of";
	return use->kind == KF_USE_WRITE ? "writes" : "reads";
}

/* For ".member = function", the name under which the function's callers are found. */
static json_t *stored_in(finder *f, const finding *found, const kf_use *use)
{
	const kf_tokens *tokens = found->file->tokens;
	const kf_token *equals = use->token - (use->kind == KF_USE_ADDRESS ? 2 : 1);

	if (f->kind != KF_C_FUNCTION || use->kind == KF_USE_CALL || use->token - tokens->at < 3 ||
	    !kf_token_is(equals, "="))
		return NULL;

	kf_use member = kf_c_use_at(tokens, use->within, equals - 1);
	g_autofree char *owner = resolve_owner(&f->resolver, found->file, &found->view, &member);

	return owner ? json_sprintf("%s::%.*s", owner, (int)member.token->length,
				    member.token->text)
		     : NULL;
}

static json_t *describe(finder *f, const finding *found, const kf_use *use)
{
	g_autoptr(GString) snippet = g_string_new(NULL);
	unsigned line = use->token->line, around = f->snippet_lines;

	if (around)
		source_print(found->file, snippet, line - MIN(line, around), line + around);
	return json_pack(
		"{s:s, s:s, s:s, s:o, s:i, s:o, s:o*}", "ReferencingEntityKind",
		use->within ? kf_c_kind_name(use->within->kind) : "file", "ReferencingEntityName",
		use->within ? use->within->name : "", "ReferenceKind", kind_of_reference(f, use),
		"SourceFile", json_of(found->path), "SourceLine", line, "SourceSnippet",
		kflow_text(snippet->str, snippet->len), "StoredIn", stored_in(f, found, use));
}

/* A driver's own struct is not what a field of unknown type in another driver belongs to. */
static bool may_know_owner(const finder *f, const finding *found)
{
	const site *owner = f->target;

	return !owner || is_public(owner) || is_nearby(owner, &found->view) ||
	       kf_has_name(found->content.data, found->content.size, f->asked->query.name);
}

/* The list that USE belongs in, or NULL if it refers to something else. */
static json_t *list_for(finder *f, const finding *found, const kf_use *use)
{
	if (!is_in_space(f, use))
		return NULL;
	if (!f->asked->query.member)
		return f->sure;

	g_autofree char *owner = resolve_owner(&f->resolver, found->file, &found->view, use);
	if (!owner)
		return may_know_owner(f, found) ? f->unsure : NULL;
	return g_str_equal(owner, f->asked->query.name) ? f->sure : NULL;
}

static bool take(G_GNUC_UNUSED const kf_file *file, void *taken, void *data)
{
	const finding *found = taken;
	finder *f = data;

	if (!found->uses->len || !means_target(f, &found->view))
		return true;
	for (unsigned i = 0; i < found->uses->len; i++) {
		const kf_use *use = &g_array_index(found->uses, kf_use, i);
		json_t *list = list_for(f, found, use);

		if (list && json_array_size(list) <= f->limit)
			json_array_append_new(list, describe(f, found, use));
	}
	return json_array_size(f->sure) <= f->limit;
}

static bool is_wanted(const char *path, G_GNUC_UNUSED void *data)
{
	return is_source_file(path);
}

/* With no ContextFile, a name that several files keep to themselves means them all. */
static void choose_target(finder *f)
{
	const lookup *asked = f->asked;
	const site *best = asked->sites->len ? asked->sites->pdata[0] : NULL;

	f->word = asked->query.member ? asked->query.member : asked->query.name;
	/* The tables of system calls have the name sys_close. */
	if (best && best->mark.hash == hash_name(asked->query.syscall))
		f->word = asked->query.syscall + strlen("__do_");
	f->kind = asked->query.member ? KF_C_FIELD : best ? best->mark.kind : KF_C_VARIABLE;
	if (best && (asked->context || asked->sites->len == 1 || is_public(best)))
		f->target = best;
}

static json_t *gather(const finder *f)
{
	json_t *all = json_copy(f->sure);

	for (size_t i = 0; i < json_array_size(f->unsure); i++) {
		json_object_set_new(json_array_get(f->unsure, i), "Unsure", json_true());
		json_array_append(all, json_array_get(f->unsure, i));
	}

	bool is_cut = json_array_size(all) > f->limit;
	while (json_array_size(all) > f->limit)
		json_array_remove(all, json_array_size(all) - 1);
	return json_pack("{s:o, s:b}", "References", all, "TruncatedOutput", is_cut);
}

static bool search(finder *f, const char *prefix)
{
	kf_search wanted = { .words = (const char *const[]){ f->word, NULL },
			     .path_start = prefix + (g_str_has_prefix(prefix, "./") ? 2 : 0),
			     .wanted = is_wanted };

	return kf_search_scan(f->asked->call, &wanted, &(kf_scanner){ study, take, finding_free },
			      f);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_auto(lookup) asked = { 0 };

	if (!lookup_init(&asked, call, args) || !lookup_find(&asked))
		return NULL;

	g_autoptr(json_t) sure = json_array(), unsure = json_array();
	finder f = {
		.asked = &asked,
		.snippet_lines =
			CLAMP(kflow_int(args, "IncludeSnippetLines", 0), 0, MOST_SNIPPET_LINES),
		.resolver = resolver_new(&asked),
		.sure = sure,
		.unsure = unsure,
	};

	f.limit = f.snippet_lines ? MOST_WITH_SNIPPETS : MOST_REFERENCES;
	choose_target(&f);

	bool searched = search(&f, kflow_string(args, "SourceTreePrefix", ""));
	resolver_clear(&f.resolver);
	if (!searched)
		return NULL;
	if (json_array_size(sure) || json_array_size(unsure))
		return gather(&f);

	/* That nothing refers to a name is news only if there is such a name. */
	g_auto(answer) defined = { 0 };
	if (!answer_next(&defined, &asked, &(unsigned){ 0 }))
		return NULL;
	return defined.file ? gather(&f) : lookup_fail(&asked);
}

const kflow_tool references_tool = {
	KFLOW_TOOL_INIT,
	.name = "codesearch-find-references",
	.description = "List where a function, macro, type, variable or field is called, read, "
		       "written or stored, with your edits and under any config. For a function in "
		       "a table of operations, ask for the field in StoredIn to find its callers.",
	.arguments =
		KFLOW_FIELDS(LOOKUP_ARGUMENTS,
			     KFLOW_FIELD("SourceTreePrefix", KFLOW_STRING | KFLOW_OPTIONAL,
					 "Only in files whose path starts with this"),
			     KFLOW_FIELD("IncludeSnippetLines", KFLOW_INT | KFLOW_OPTIONAL,
					 "How many lines to show before and after each, up to 10")),
	.results = KFLOW_FIELDS(
		KFLOW_FIELD(
			"References", KFLOW_OBJECT | KFLOW_LIST, "Up to 300, or 100 with snippets",
			.fields = KFLOW_FIELDS(
				KFLOW_FIELD("ReferencingEntityKind", KFLOW_STRING, "What it is in"),
				KFLOW_FIELD("ReferencingEntityName", KFLOW_STRING, "Its name"),
				KFLOW_FIELD("ReferenceKind", KFLOW_STRING,
					    "calls, takes-address-of, reads, writes or uses"),
				KFLOW_FIELD("SourceFile", KFLOW_STRING, "The file"),
				KFLOW_FIELD("SourceLine", KFLOW_INT, "The line"),
				KFLOW_FIELD("SourceSnippet", KFLOW_STRING, "The lines around it"),
				KFLOW_FIELD("StoredIn", KFLOW_STRING | KFLOW_OPTIONAL,
					    "The field that a function is assigned to here"),
				KFLOW_FIELD("Unsure", KFLOW_BOOL | KFLOW_OPTIONAL,
					    "This may be another struct's field of that name"))),
		KFLOW_FIELD("TruncatedOutput", KFLOW_BOOL,
			    "Whether there are more; SourceTreePrefix narrows the list")),
	.run = run,
};
