/* The kernel's macros that define a variable, a field or a tracepoint. */
#include <fnmatch.h>

#include "lib/c/declarations.h"
#include "lib/c/words.h"

typedef struct {
	const char *macro; /* a glob */
	int argument;      /* which one holds the name, from 1; 0 if the macro defines nothing */
	const char *prefix, *suffix;
	enum {
		DATA,
		EXTERN,
		CODE
	} makes;
} definer;

/* The first row that fits counts. */
static const definer definers[] = {
	{ "TRACE_EVENT_FLAGS*", 0, "", "", CODE },
	{ "TRACE_EVENT*", 1, "trace_", "", CODE },
	{ "DECLARE_TRACE*", 1, "trace_", "", CODE },
	{ "DEFINE_EVENT*", 2, "trace_", "", CODE },
	{ "DECLARE_EVENT_CLASS*", 0, "", "", CODE },
	{ "DEFINE_*_EVENT", 1, "trace_", "", CODE },
	{ "DEFINE_PER_CPU*", 2, "", "", DATA },
	{ "DEFINE_EARLY_PER_CPU*", 2, "", "", DATA },
	{ "DECLARE_PER_CPU*", 2, "", "", EXTERN },
	{ "DECLARE_EARLY_PER_CPU*", 2, "", "", EXTERN },
	{ "DEFINE_STATIC_KEY_MAYBE*", 2, "", "", DATA },
	{ "DECLARE_STATIC_KEY_MAYBE*", 2, "", "", EXTERN },
	{ "DECLARE_STATIC_*", 1, "", "", EXTERN },
	{ "*DECLARE_FLEX_ARRAY", 2, "", "", DATA },
	{ "DEFINE_SHOW_ATTRIBUTE*", 1, "", "_fops", DATA },
	{ "DEFINE_SEQ_ATTRIBUTE*", 1, "", "_fops", DATA },
	{ "ATTRIBUTE_GROUPS*", 1, "", "_groups", DATA },
	{ "DEVICE_ATTR*", 1, "dev_attr_", "", DATA },
	{ "SENSOR_DEVICE_ATTR*", 1, "sensor_dev_attr_", "", DATA },
	{ "DRIVER_ATTR*", 1, "driver_attr_", "", DATA },
	{ "BUS_ATTR*", 1, "bus_attr_", "", DATA },
	{ "CLASS_ATTR*", 1, "class_attr_", "", DATA },
	{ "BIN_ATTR*", 1, "bin_attr_", "", DATA },
	{ "DECLARE_PCI_FIXUP*", 0, "", "", DATA },
	{ "DEFINE_*", 1, "", "", DATA },
	{ "DECLARE_*", 1, "", "", DATA },
	{ "*LIST_HEAD", 1, "", "", DATA },
	{ "RADIX_TREE*", 1, "", "", DATA },
	{ "*_NOTIFIER_HEAD", 1, "", "", DATA },
};

/* Whatever follows "static" defines something. */
static const definer *find_definer(const kf_token *macro, bool is_static)
{
	static const definer unknown = { "", 1, "", "", DATA };

	if (!kf_word_is_upper_case(macro))
		return NULL;

	g_autofree char *name = g_strndup(macro->text, macro->length);
	for (size_t i = 0; i < G_N_ELEMENTS(definers); i++)
		if (fnmatch(definers[i].macro, name, 0) == 0)
			return &definers[i];
	return is_static ? &unknown : NULL;
}

/* NULL unless that argument is a name, perhaps of an array. */
static const kf_token *argument(const kf_code *parenthesis, int number)
{
	const kf_code *at = parenthesis + 1, *end = parenthesis + parenthesis->span;

	while (--number > 0 && at < end)
		at = kf_code_find(at, end, ",") + 1;
	if (number || at >= end || !kf_token_is_name(at->token))
		return NULL;
	return IS_ANY(at[1].token, ",", ")", "[") ? at->token : NULL;
}

bool kf_definer_read(GPtrArray *found, const kf_code *macro, const kf_definition *statement)
{
	const definer *row = find_definer(macro->token, statement->is_static);
	kf_definition facts = *statement;

	if (!row)
		return false;
	facts.word = argument(macro + 1, row->argument);
	facts.is_declaration |= row->makes == EXTERN;
	if (row->makes == CODE)
		facts.kind = KF_C_FUNCTION;
	if (facts.word)
		kf_definition_add(found, &facts, row->prefix, row->suffix);
	return true;
}
