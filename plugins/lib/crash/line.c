#include "lib/crash/line.h"

#include <string.h>

#include "lib/crash/pattern.h"

#define MOST_CRS 4

#define QUOTING "(?:[ \\t]{0,4}>(?= |>|\\[|\\t|$) ?)*+"
#define CLOCK "\\d\\d:\\d\\d:\\d\\d"
#define CALLER "(?:\\[ *([TC]\\d{1,10})\\])"
#define MAYBE_CALLER "(?:" CALLER " ?)?"

/* What loggers and mailers put in front. Group 1 is the caller id. */
static const char stamps[] =
	"(?|"
	/* The console and dmesg, perhaps after a prompt or a logger's own prefix. */
	"^.*?\\[ *\\+?\\d+\\.\\d{3,9}(?: <[ \\d.]+>)?\\](?: \\S+ kernel:)? ?" CALLER "(?: |$)"
	"|^.*?\\[ *\\+?\\d+\\.\\d{3,9}(?: <[ \\d.]+>)?\\](?: \\S+ kernel:)? ?"
	/* dmesg --ctime, --reltime and --time-format=iso */
	"|^" QUOTING "(?:\\w+ *:\\w+ *: )?\\[\\w[\\w ]+ \\d\\d:\\d\\d[\\d: ]*\\] ?" MAYBE_CALLER
	/* syslog and journalctl */
	"|^" QUOTING "[\\w :.+-]{0,24}" CLOCK "\\S* (?:\\S+ ){0,2}kernel: ?" MAYBE_CALLER
	"|^" QUOTING "\\d{4}-\\d\\d-\\d\\dT" CLOCK ",\\S+ " MAYBE_CALLER
	/* /dev/kmsg */
	"|^\\d+,\\d+,\\d+,[-c+](?:,caller=([TC]\\d{1,10}))?;"
	"|^" QUOTING "(?:<\\d>)?" CALLER " ?"
	")";
static const char other_prefix[] = "^(?:\\xef\\xbb\\xbf)?" QUOTING "(?:<\\d>|kernel: )?";
static const char colour[] = "\\x1b\\[[\\d;?]*[a-zA-Z]";

static bool is_break(char c)
{
	return c == '\n' || c == '\r';
}

const char *kf_line_start(const char *limit, const char *at)
{
	const char *start = at;

	while (start > limit && !is_break(start[-1]) && at - start < KF_LONGEST_LINE / 2)
		start--;
	return start;
}

/* Each terminal that a line passes through may add a CR to its LF. */
static const char *skip_break(const char *at, const char *end)
{
	for (const char *c = at; c < end && c - at <= MOST_CRS && is_break(*c); c++)
		if (*c == '\n')
			return c + 1;
	return at < end && *at == '\r' ? at + 1 : at;
}

static char *take_line(const char **at, const char *end)
{
	char text[KF_LONGEST_LINE + 1];
	const char *stop = *at + MIN(end - *at, KF_LONGEST_LINE);
	size_t length = 0;

	for (; *at < stop && !is_break(**at); ++*at)
		if (**at)
			text[length++] = **at;
	text[length] = '\0';
	*at = skip_break(*at, end);
	if (!strpbrk(text, "\x1b\xc2"))
		return g_strdup(text);

	/* Terminals add colours, and web pages turn spaces into no-break ones. */
	g_autofree char *plain = kf_pattern_replace(colour, text, "");

	return kf_pattern_replace("\\xc2\\xa0", plain, " ");
}

static kf_line *read_physical_line(const char **at, const char *end)
{
	kf_line *line = g_new0(kf_line, 1);
	g_autofree char *raw = take_line(at, end);
	kf_groups prefix = { 0 };

	line->stamped = kf_pattern_match(stamps, raw, &prefix);
	if (!line->stamped)
		kf_pattern_match(other_prefix, raw, &prefix);
	else if (prefix.start[1])
		memcpy(line->caller, prefix.start[1], prefix.length[1]);
	line->after_gap = strstr(raw, "printk messages dropped");
	line->text = g_strdup(raw + prefix.length[0]);
	return line;
}

/* Mail in format=flowed breaks a long line after a space, and marks the break with another. */
static bool is_wrapped(const kf_line *line)
{
	size_t length = strlen(line->text);

	return !line->stamped && length < KF_LONGEST_LINE &&
	       kf_pattern_match("\\S  $", line->text, NULL);
}

kf_line *kf_line_read(const char **at, const char *end)
{
	kf_line *line = read_physical_line(at, end);

	while (*at < end && is_wrapped(line)) {
		const char *after = *at;
		g_autoptr(kf_line) rest = read_physical_line(&after, end);

		if (rest->stamped || !g_ascii_isgraph(rest->text[0]))
			break;

		g_autofree char *first = g_strchomp(line->text);

		line->text = g_strjoin(" ", first, rest->text, NULL);
		*at = after;
	}
	g_strchomp(line->text);
	return line;
}

void kf_line_free(kf_line *line)
{
	g_free(line->text);
	g_free(line->frame.function);
	g_free(line->frame.file);
	g_free(line);
}
