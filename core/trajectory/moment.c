#include "trajectory/moment.h"

#include <string.h>

#include "base/duration.h"

static bool has_form(const char *text, const char *pattern)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Spells out the days that have names. */
static char *as_date(const char *text)
{
	bool is_today = g_ascii_strcasecmp(text, "today") == 0;

	if (!is_today && g_ascii_strcasecmp(text, "yesterday") != 0)
		return g_strdup(text);

	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autoptr(GDateTime) day = g_date_time_add_days(now, is_today ? 0 : -1);
	return g_date_time_format(day, "%F");
}

static bool parse_date(const char *text, bool day_end, gint64 *microseconds)
{
	g_autofree char *date = as_date(text);
	const char *rest = "";

	if (has_form(date, "^[0-9-]{10}$"))
		rest = day_end ? "T23:59:59.999999" : "T00:00:00";
	else if (has_form(date, "^[0-9-]{10}[T ][0-9]{2}:[0-9]{2}$"))
		rest = ":00";

	g_autofree char *full = g_strconcat(date, rest, NULL);
	g_autoptr(GTimeZone) local = g_time_zone_new_local();
	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(full, local);

	if (time)
		*microseconds = g_date_time_to_unix(time) * G_USEC_PER_SEC +
				g_date_time_get_microsecond(time);
	return time;
}

bool kf_moment_parse(const char *text, bool day_end, gint64 *microseconds, GError **error)
{
	gint64 now = g_get_real_time();
	double age;

	if (parse_date(text, day_end, microseconds))
		return true;
	/* Whoever writes a bare 30 hardly means seconds. */
	if (!has_form(text, "[smhd]$|min$") || !kf_duration_parse(text, &age, NULL))
		return kf_fail(error, KF_ERROR_INPUT,
			       "'%s' is neither a date nor an age; write it as 2026-03-01, "
			       "'2026-03-01 14:30', yesterday, 12h or 30d",
			       text);
	*microseconds = now - (gint64)MIN(age * G_USEC_PER_SEC, (double)now);
	return true;
}
