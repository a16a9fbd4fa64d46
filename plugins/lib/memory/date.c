#include "lib/memory/date.h"

bool kf_date_argument(kflow_call *call, const json_t *args, const char *name, gint64 *date)
{
	const char *day = kflow_string(args, name, "");
	g_autofree char *midnight = g_strconcat(day, "T00:00:00Z", NULL);
	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(midnight, NULL);

	*date = time ? MAX(1, g_date_time_to_unix(time)) : 0;
	return time || !*day ||
	       kflow_bad_input(call, "%s must be a day such as 2024-01-31, not '%.40s'", name, day);
}
