#include <string.h>

#include "sandbox/vm/machine/domain.h"

#define AWKWARD "'/><interface type=\"user\"/>&"

static void note_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *name,
			 G_GNUC_UNUSED const char **keys, const char **values, void *data,
			 G_GNUC_UNUSED GError **error)
{
	g_autofree char *joined = g_strjoinv("|", (char **)values);

	g_string_append_printf(data, "[%s:%s]", name, joined);
}

static void test_text_stays_text(void)
{
	g_autoptr(json_t) machine =
		json_pack("{s:s, s:s, s:s, s:{s:s}}", "Arch", "amd64", "Uuid", "0", "Cmdline",
			  "</cmdline>" AWKWARD, "Shares", "tag", AWKWARD);
	kf_domain domain = { machine, AWKWARD, AWKWARD, AWKWARD, AWKWARD, AWKWARD, "raw", true };
	g_autofree char *xml = kf_domain_xml(&domain);
	g_autoptr(GString) elements = g_string_new(NULL);
	GMarkupParser parser = { .start_element = note_element };
	g_autoptr(GMarkupParseContext) context =
		g_markup_parse_context_new(&parser, 0, elements, NULL);

	g_assert_true(g_markup_parse_context_parse(context, xml, -1, NULL));
	g_assert_true(g_markup_parse_context_end_parse(context, NULL));
	g_assert_null(strstr(elements->str, "[interface"));
	g_assert_nonnull(strstr(elements->str, "[source:" AWKWARD "][target:tag][readonly:]"));
	g_assert_nonnull(strstr(elements->str, "[format:raw][source:" AWKWARD "][backingStore:]"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/domain/escaping", test_text_stays_text);
	return g_test_run();
}
