#include <string.h>

#include "fuzz.h"
#include "lib/compose/wording.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *draft = g_utf8_make_valid((const char *)data, (gssize)size);
	g_autofree char *subject = kf_compose_subject(draft, "fix it", "fs/demo/core.c");
	g_autofree char *body = kf_compose_body(draft);
	g_autofree char *lines = g_strconcat("\n", body, NULL);

	g_assert_true(g_utf8_validate(subject, -1, NULL) && g_utf8_validate(body, -1, NULL));
	g_assert_true(*subject && !strpbrk(subject, "\r\n"));
	g_assert_true(!strstr(lines, "\n---") && !strstr(lines, "\ndiff -") &&
		      !strstr(lines, "\nFrom ") && !strstr(lines, "\nSigned-off-by:"));
	g_assert_true(!*body || g_str_has_suffix(body, "\n"));
	return 0;
}
