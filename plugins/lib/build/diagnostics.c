#include "lib/build/diagnostics.h"

#include <string.h>

#define MOST_DIAGNOSTICS 12
#define MOST_DETAILS 10
#define MOST_LAST_LINES 25
#define LONGEST_LINE 300
#define MOST_BYTES 8000

typedef enum {
	NOISE,   /* ends a diagnostic */
	IGNORED, /* does not */
	CONTEXT, /* introduces the next line */
	ERROR,
	WARNING,
	DETAIL,
} line_kind;

#define PLACE "^(\\{standard input\\}:\\S* |\\S+: ?){0,2}"

/* The first that matches decides. */
static const struct {
	line_kind kind;
	const char *pattern;
} rules[] = {
	{ NOISE,
	  "^  [A-Z][A-Z0-9_]+( \\[[A-Z]\\])? +\\S+$|^#( |$)|^Kernel: |^\\*{3} Default config|"
	  "^g?make\\S*: (\\*{3} (\\[.*\\] Error |Waiting for|Deleting file)|Entering|Leaving|"
	  "Target .* not remade|Nothing to be done|.* is up to date)|"
	  "warnings being treated as errors|^\\d+ (warning|error)s? .*generated\\.$|"
	  "^compilation terminated|warning: override: |^collect2: error: ld returned" },
	{ IGNORED, "^\\s+from \\S+[:,]$|^\\s*$" },
	/* Quoted source may say anything. */
	{ DETAIL, "^\\s|^>>> |^\\S+ note: " },
	{ CONTEXT,
	  "^In file included from |^\\S+: (In \\w+ .*|At top level):$|: Assembler messages:$|"
	  "^In function |: in function .*:$" },
	{ WARNING, PLACE "([Ww]arning|WARNING):" },
	{ ERROR, PLACE
	  "((fatal |Fatal |internal compiler )?[Ee]rror|ERROR|FATAL)\\S*:|"
	  "undefined reference to |multiple definition of |relocation truncated|"
	  "^\\S+:(\\d+:)? \\*{3} |^\\S+:\\d+: (syntax error|invalid statement|can't open file)|"
	  "^\\S*\\bld(\\.\\w+)?: |^\\S+: (\\d+: )?\\S+: (command )?not found$" },
};

static line_kind classify(const char *line)
{
	static GRegex *compiled[G_N_ELEMENTS(rules)];

	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
		if (!compiled[i])
			compiled[i] = g_regex_new(rules[i].pattern, G_REGEX_RAW, 0, NULL);
		if (g_regex_match(compiled[i], line, 0, NULL))
			return rules[i].kind;
	}
	return DETAIL;
}

typedef struct {
	GString *text;
	unsigned count, left_out;
} list;

typedef struct {
	list errors, warnings;
	GHashTable *seen; /* a header's fault is reported for each file that includes it */
	list *open;       /* where details go; NULL drops them */
	unsigned details;
	char *context;
	GQueue last_lines;
} reader;

static void append(reader *self, const char *line)
{
	if (self->open && self->context)
		g_string_append_printf(self->open->text, "%s\n", self->context);
	if (self->open)
		g_string_append_printf(self->open->text, "%s\n", line);
	g_clear_pointer(&self->context, g_free);
}

static void begin(reader *self, list *into, const char *line)
{
	bool is_new = g_hash_table_add(self->seen, g_strdup(line));
	bool has_room = into->count < MOST_DIAGNOSTICS && into->text->len < MOST_BYTES;

	into->count += is_new;
	into->left_out += is_new && !has_room;
	self->open = is_new && has_room ? into : NULL;
	self->details = 0;
	append(self, line);
}

static void read_line(reader *self, const char *line)
{
	line_kind kind = classify(line);

	if (kind == NOISE) {
		self->open = NULL;
	} else if (kind == CONTEXT) {
		g_free(self->context);
		self->context = g_strdup(line);
	} else if (kind == ERROR || kind == WARNING) {
		begin(self, kind == ERROR ? &self->errors : &self->warnings, line);
	} else if (kind == DETAIL) {
		if (++self->details > MOST_DETAILS)
			self->open = NULL;
		append(self, line);
	}

	if ((kind == NOISE && !strstr(line, "] Error ")) || kind == IGNORED)
		return;
	g_queue_push_tail(&self->last_lines, g_strdup(line));
	if (self->last_lines.length > MOST_LAST_LINES)
		g_free(g_queue_pop_head(&self->last_lines));
}

static char *tidy(const char *line, size_t length)
{
	g_autofree char *valid = g_utf8_make_valid(line, MIN(length, LONGEST_LINE));
	GString *text = g_string_new(g_strchomp(valid));

	for (char *at = text->str; (at = strstr(at, "/src/"));)
		if (at == text->str || strchr(" ('\"`[", at[-1]))
			g_string_erase(text, at - text->str, strlen("/src/"));
		else
			at++;
	if (length > LONGEST_LINE)
		g_string_append(text, "...");
	return g_string_free(text, FALSE);
}

static char *finish(list *self)
{
	if (self->left_out)
		g_string_append_printf(self->text, "... and %u more\n", self->left_out);
	return g_string_free(self->text, FALSE);
}

kf_diagnostics kf_diagnostics_read(const char *log, bool failed)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	reader self = { .errors.text = g_string_new(NULL),
			.warnings.text = g_string_new(NULL),
			.seen = seen };

	while (*log) {
		size_t length = strcspn(log, "\n");
		g_autofree char *line = tidy(log, length);

		read_line(&self, line);
		log += length + (log[length] == '\n');
	}
	if (failed && self.errors.count == 0)
		for (GList *link = self.last_lines.head; link; link = link->next)
			g_string_append_printf(self.errors.text, "%s\n", (char *)link->data);
	g_queue_clear_full(&self.last_lines, g_free);
	g_free(self.context);
	return (kf_diagnostics){ finish(&self.errors), finish(&self.warnings) };
}

void kf_diagnostics_clear(kf_diagnostics *diagnostics)
{
	g_clear_pointer(&diagnostics->errors, g_free);
	g_clear_pointer(&diagnostics->warnings, g_free);
}
