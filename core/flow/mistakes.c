#include "flow/mistakes.h"

#include <string.h>

#include "base/util.h"

#define MISTAKES_SHOWN 200

struct mistake {
	kf_place place;
	char *message;
};

struct kf_mistakes {
	GPtrArray *list;
};

static void mistake_free(void *data)
{
	struct mistake *mistake = data;

	g_free(mistake->message);
	g_free(mistake);
}

kf_mistakes *kf_mistakes_new(void)
{
	kf_mistakes *mistakes = g_new0(kf_mistakes, 1);

	mistakes->list = g_ptr_array_new_with_free_func(mistake_free);
	return mistakes;
}

void kf_mistakes_free(kf_mistakes *mistakes)
{
	g_ptr_array_unref(mistakes->list);
	g_free(mistakes);
}

static int compare(const struct mistake *a, const struct mistake *b)
{
	if (a->place.file != b->place.file)
		return g_strcmp0(a->place.file, b->place.file);
	if (a->place.line != b->place.line)
		return a->place.line < b->place.line ? -1 : 1;
	return (int)a->place.column - (int)b->place.column;
}

static int by_place(const void *a, const void *b)
{
	return compare(*(struct mistake *const *)a, *(struct mistake *const *)b);
}

void kf_mistake(kf_mistakes *mistakes, kf_place place, const char *format, ...)
{
	va_list args;

	if (mistakes->list->len == MISTAKES_SHOWN)
		return;

	struct mistake *mistake = g_new0(struct mistake, 1);
	va_start(args, format);
	*mistake = (struct mistake){ place, g_strdup_vprintf(format, args) };
	va_end(args);

	/* A prompt that two agents share is read twice. */
	kf_each(const struct mistake, known, mistakes->list) {
		if (compare(known, mistake) == 0 && g_str_equal(known->message, mistake->message)) {
			mistake_free(mistake);
			return;
		}
	}
	g_ptr_array_add(mistakes->list, mistake);
}

bool kf_mistakes_check(kf_mistakes *mistakes, GError **error)
{
	guint count = mistakes->list->len;
	g_autoptr(GString) report = g_string_new(NULL);

	if (count == 0)
		return true;

	g_ptr_array_sort(mistakes->list, by_place);
	kf_each(const struct mistake, mistake, mistakes->list)
		g_string_append_printf(report, "\n%s:%u:%u: %s", mistake->place.file,
				       mistake->place.line, mistake->place.column,
				       mistake->message);
	return kf_fail(error, KF_ERROR_INPUT, "%u%s mistake%s:%s", count,
		       count == MISTAKES_SHOWN ? " or more" : "", count == 1 ? "" : "s",
		       report->str);
}
