/* All that a parser asks of its worker is to refuse an input. */
#include <glib.h>
#include <kflow/plugin.h>

void no_worker(void);

void no_worker(void)
{
	g_error("a parser has asked for a service");
}

json_t *kflow_mistake(G_GNUC_UNUSED kflow_call *call, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	g_free(g_strdup_vprintf(format, values));
	va_end(values);
	return NULL;
}
