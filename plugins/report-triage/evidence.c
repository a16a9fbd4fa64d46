/* Holds a model's verdict to the tree: each quotation must be there, and the parts must agree. */
#include "triage.h"

#define SHORTEST_QUOTE 4

static bool rests_on(const json_t *args, const char *question)
{
	kf_json_each(item, json_object_get(args, "Evidence"))
		if (member_is(item, "About", question))
			return true;
	return false;
}

static const char *find_contradiction(const json_t *args)
{
	bool crosses = member_is(args, "Boundary", "crossed");

	if (crosses && !member_is(args, "Verdict", "real"))
		return "only a real bug crosses a boundary";
	if (crosses && (member_is(args, "From", "nowhere") || member_is(args, "From", "unknown")))
		return "say in From where the boundary is crossed from";
	if (crosses && member_is(args, "From", "root"))
		return "root is inside the boundary; if a user namespace is enough, say that in From";
	if (crosses && member_is(args, "Race", "benign"))
		return "a benign race crosses no boundary";
	if (member_is(args, "Race", "harmful") && !member_is(args, "Verdict", "real"))
		return "a harmful race is a real bug";
	if (kflow_bool(args, "IsRace", false) && member_is(args, "Race", "not-a-race"))
		return "KCSAN saw a race: call it benign, harmful or unknown";
	if (!member_is(args, "Verdict", "undecided") &&
	    !member_is(args, "Verdict", "not-in-tree") && !rests_on(args, "verdict"))
		return "quote a line in Evidence that is About the verdict";
	if (crosses && !rests_on(args, "boundary"))
		return "quote a line in Evidence that is About the boundary, such as the way in";
	if ((member_is(args, "Race", "benign") || member_is(args, "Race", "harmful")) &&
	    !rests_on(args, "race"))
		return "quote a line in Evidence that is About the race, such as the value's use";
	return NULL;
}

/* Corrects ITEM's line, or appends to FAULTS why it is no evidence. */
static void check_item(kflow_call *call, json_t *item, GString *faults)
{
	const char *path = text_of(item, "File");
	g_autofree char *quote = g_strstrip(g_strdup(text_of(item, "Quote")));
	g_auto(GStrv) lines = source_lines(call, path);
	unsigned near = (unsigned)CLAMP(kflow_int(item, "Line", 0), 0, G_MAXINT);
	unsigned line =
		lines && strlen(quote) >= SHORTEST_QUOTE ? source_find(lines, quote, near) : 0;

	if (line)
		json_object_set_new(item, "Line", json_integer(line));
	else if (lines)
		g_string_append_printf(faults, "%s has no line with \"%s\"; quote one whole line. ",
				       path, quote);
	else
		g_string_append_printf(faults, "The tree has no file %s. ", path);
}

static json_t *run(kflow_call *call, const json_t *args)
{
	g_autoptr(json_t) evidence = json_deep_copy(json_object_get(args, "Evidence"));
	g_autoptr(GString) faults = g_string_new(NULL);
	const char *contradiction = find_contradiction(args);

	kf_json_each(item, evidence)
		check_item(call, item, faults);
	if (contradiction || faults->len)
		return kflow_mistake(call, "%s%s", faults->str, contradiction ? contradiction : "");
	return json_pack("{s:O}", "Evidence", evidence);
}

#define EVIDENCE                                                                             \
	KFLOW_FIELD("Evidence", KFLOW_OBJECT | KFLOW_LIST, "Lines of the tree",              \
		    .fields = KFLOW_FIELDS(                                                  \
			    KFLOW_FIELD("About", KFLOW_STRING, "verdict, boundary or race"), \
			    KFLOW_FIELD("File", KFLOW_STRING, "Its path"),                   \
			    KFLOW_FIELD("Line", KFLOW_INT, "Its number"),                    \
			    KFLOW_FIELD("Quote", KFLOW_STRING, "Its text"),                  \
			    KFLOW_FIELD("Shows", KFLOW_STRING, "What follows from it")))

const kflow_tool evidence_tool = {
	KFLOW_TOOL_INIT,
	.name = "report-check-verdict",
	.description = "Send back a verdict that contradicts itself or quotes what the tree lacks.",
	.arguments = KFLOW_FIELDS(
		KFLOW_FIELD("Verdict", KFLOW_STRING, "As report-triage gives it"),
		KFLOW_FIELD("Boundary", KFLOW_STRING, "The same"),
		KFLOW_FIELD("From", KFLOW_STRING, "The same"),
		KFLOW_FIELD("Race", KFLOW_STRING, "The same"), EVIDENCE,
		KFLOW_FIELD("IsRace", KFLOW_BOOL | KFLOW_OPTIONAL, "From report-claims")),
	.results = KFLOW_FIELDS(EVIDENCE),
	.run = run,
};
