#include "heading.h"

#include <glib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define INDENT "[ \\t]*"
#define GAP "[ \\t]+"

struct heading_rule {
	const char *driver;
	const char *pattern;
	pcre2_code *compiled; /* on first use, for the life of the worker */
};

static heading_rule rules[] = {
	{ .driver = "", .pattern = "[A-Za-z_$]" },
	/* A name in the first column, unless it is a label. */
	{ .driver = "cpp", .pattern = "(?!\\w+:\\s*($|/[/*]))(::\\s*)?[A-Za-z_]" },
	/* A node, as opposed to a property. */
	{ .driver = "dts", .pattern = "(?!.*[;=])" INDENT "(/" INDENT "\\{|&?[A-Za-z_])" },
	{ .driver = "python", .pattern = INDENT "(class|def|async" GAP "def)[ \\t]" },
	/* An item with a body. */
	{ .driver = "rust",
	  .pattern = INDENT "(pub(\\([^\\\\)]+\\))?" GAP ")?"
			    "((async|const|unsafe|extern" GAP "\"[^\"]+\")" GAP ")?"
			    "(enum|fn|impl|macro_rules!|mod|struct|trait|union)[< \\t][^;]*$" },
};

static pcre2_code *compile(const char *pattern)
{
	PCRE2_SIZE offset;
	int error;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_ANCHORED,
					 &error, &offset, NULL);

	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	return code;
}

const heading_rule *heading_rule_for(const char *driver)
{
	heading_rule *rule = rules;

	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
		if (strcmp(driver, rules[i].driver) == 0)
			rule = &rules[i];
	if (g_once_init_enter(&rule->compiled))
		g_once_init_leave(&rule->compiled, compile(rule->pattern));
	return rule;
}

bool heading_matches(const heading_rule *rule, const char *line, const char *end)
{
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	int result = pcre2_match(rule->compiled, (PCRE2_SPTR)line, end - line, 0, 0, data, NULL);

	pcre2_match_data_free(data);
	return result >= 0;
}
