#include "base/duration.h"

#include <math.h>
#include <string.h>

/* Takes a unit from *text and returns its seconds, or 0. */
static double take_unit(char **text)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "ms", 0.001 }, { "s", 1 },    { "min", 60 },
		      { "m", 60 },     { "h", 3600 }, { "d", 86400 } };

	*text += strspn(*text, " ");
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
		if (g_ascii_strncasecmp(*text, units[i].name, strlen(units[i].name)) == 0) {
			*text += strlen(units[i].name);
			return units[i].seconds;
		}
	}
	return 0;
}

bool kf_duration_parse(const char *text, double *seconds, GError **error)
{
	const char *at = text;
	double total = 0;

	do {
		char *end;
		double amount = g_ascii_strtod(at, &end);
		bool has_number = end > at;
		double unit = at == text && !*end ? 1 : take_unit(&end);

		if (!has_number || !unit || amount < 0 || !isfinite(total += amount * unit))
			return kf_fail(error, KF_ERROR_INPUT,
				       "'%s' is not a length of time; write it as 90s, 10m or 2h",
				       text);
		at = end;
	} while (*at);
	*seconds = total;
	return true;
}

char *kf_duration_format(gint64 microseconds)
{
	long seconds = microseconds / G_USEC_PER_SEC;

	if (seconds < 1)
		return g_strdup_printf("%ldms", (long)MAX(microseconds, 0) / 1000);
	if (seconds < 60)
		return g_strdup_printf("%.1fs", microseconds / 1e6);
	if (seconds < 3600)
		return g_strdup_printf("%ldm%02lds", seconds / 60, seconds % 60);
	return g_strdup_printf("%ldh%02ldm", seconds / 3600, seconds / 60 % 60);
}
