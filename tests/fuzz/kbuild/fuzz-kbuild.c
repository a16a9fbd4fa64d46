/* The same text serves as Kconfig, as a Makefile and as C, and their conditions get a plan. */
#include <string.h>

#include "fuzz.h"
#include "lib/kbuild/guards.h"
#include "lib/kconfig/kconfig.h"
#include "lib/kconfig/plan.h"
#include "lib/make/make.h"

static GPtrArray *read_kconfig(const char *path, void *text)
{
	return strcmp(path, "Kconfig") == 0 ? kf_kconfig_statements(text, strlen(text)) : NULL;
}

static const char *read_makefile(const char *path, G_GNUC_UNUSED kf_pool *pool, void *text)
{
	return strcmp(path, "Makefile") == 0 ? text : NULL;
}

static void study(kf_options *options, const kf_condition *when)
{
	g_autoptr(kf_plan) plan = kf_plan_new(options);

	g_free(kf_options_format(options, when));
	if (kf_options_rule_out(options, when))
		g_free(kf_options_explain(options, when));
	else
		kf_plan_add(plan, when);
	g_ptr_array_unref(kf_plan_options(plan, KF_BUILT_IN));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const kf_arch target = { .name = "amd64", .folder = "x86", .make_name = "x86_64" };
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(kf_pool) pool = kf_pool_new();
	g_autoptr(GBytes) image =
		kf_options_parse(&(kf_kconfig_tree){ .read = read_kconfig, .data = text }, &target);
	g_autoptr(kf_options) options = kf_options_new(image, &target);
	g_autoptr(kf_make) make =
		kf_make_new(&(kf_make_setting){ pool, options, read_makefile, text });
	g_autoptr(kf_tokens) tokens = kf_tokens_new(text, strlen(text));
	g_autoptr(kf_guards) guards = kf_guards_new(tokens, options, pool);

	kf_make_include(make, "Makefile");
	kf_value objects = kf_make_words(make, "obj", "-y");
	if (objects.count)
		study(options, objects.parts->when);
	study(options, kf_guard_of_line(guards, 3));
	study(options, kf_condition_option(pool, "A", KF_ON));
	return 0;
}
