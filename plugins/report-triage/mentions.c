/* Picks out of a report's text what can be looked up. It knows nothing of the tree. */
#include "lib/crash/line.h"
#include "lib/crash/pattern.h"
#include "triage.h"

#define MOST_OF_A_KIND 60

#define PATH                                                                                       \
	"(?<![\\w.-])((?:arch|block|certs|crypto|drivers|fs|include|init|io_uring|ipc|kernel|lib|" \
	"mm|net|rust|security|sound|virt)/[\\w/.+-]{0,200}?\\.(?:[chS]|rs))\\b"

static const char place[] = PATH "(?:(?::|#L?|,? (?:at )?line |\\(line )(\\d{1,6}))?";
static const char call_in_prose[] = "(?<![\\w.>])([a-z_]\\w{2,100})\\(\\)";
static const char option[] = "\\b(CONFIG_[A-Za-z0-9_]{1,100})";
static const char statement[] =
	"^(?:\\d+[:|]?)?\\s*+([\\w*(][^\"`]{10,160}?[;{])\\s*(?:(?://|/\\*|<-).*)?$";

/* From here on a report shows its own code, which the tree need not have. */
static const char program_start[] = "^\\s*#\\s*(?:include|define _GNU)|\\bint main\\s*\\(";
static const char program_end[] = "^```|^[A-Z][a-z]+ [a-z]+ [a-z]+ |^-- ?$";
static const char patch_start[] = "^(?:diff --git|--- a/|@@ -)";
static const char proposal[] = "(?i)^\\W*(?:suggested|proposed|possible|recommended) (?:fix|patch)";

static void add(GPtrArray *list, char *item)
{
	if (list->len < MOST_OF_A_KIND &&
	    !g_ptr_array_find_with_equal_func(list, item, g_str_equal, NULL))
		g_ptr_array_add(list, item);
	else
		g_free(item);
}

static void add_all(GPtrArray *list, const char *pattern, const char *line)
{
	kf_groups found;

	for (; kf_pattern_match(pattern, line, &found); line = found.start[0] + found.length[0])
		add(list, kf_pattern_group(&found, 1));
}

static void add_places(mentions *self, const char *line)
{
	kf_groups found;

	for (; kf_pattern_match(place, line, &found); line = found.start[0] + found.length[0]) {
		g_autofree char *path = kf_pattern_group(&found, 1);

		add(self->files, g_strdup(path));
		if (found.start[2])
			add(self->places,
			    g_strdup_printf("%s:%.*s", path, (int)found.length[2], found.start[2]));
	}
}

static void read_prose(mentions *self, const char *line)
{
	char *code = kf_pattern_extract(statement, line);

	add_places(self, line);
	add_all(self->functions, call_in_prose, line);
	add_all(self->options, option, line);
	if (code && strpbrk(code, "=(") && !strstr(code, "...") &&
	    !kf_pattern_match("^(?:[A-Za-z,']+ ){5}", code, NULL))
		add(self->code, code);
	else
		g_free(code);
}

static GPtrArray *new_list(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

mentions mentions_find(const char *text)
{
	mentions self = { new_list(), new_list(), new_list(), new_list(), new_list(), false };
	bool in_program = false, in_proposal = false;

	for (const char *end = text + strlen(text); text < end;) {
		g_autoptr(kf_line) line = kf_line_read(&text, end);

		kf_line_classify(line);
		if (kf_pattern_match(program_start, line->text, NULL))
			self.has_program = in_program = true;
		else if (kf_pattern_match(program_end, line->text, NULL))
			in_program = false;
		in_proposal |= kf_pattern_match(patch_start, line->text, NULL) ||
			       kf_pattern_match(proposal, line->text, NULL);

		/* The stacks are checked as the crash's, since most of their frames are anyone's.
		 */
		if (!in_program && !in_proposal && line->role == KF_LINE_TEXT)
			read_prose(&self, line->text);
	}
	return self;
}

void mentions_clear(mentions *self)
{
	g_ptr_array_unref(self->files);
	g_ptr_array_unref(self->places);
	g_ptr_array_unref(self->functions);
	g_ptr_array_unref(self->options);
	g_ptr_array_unref(self->code);
}
