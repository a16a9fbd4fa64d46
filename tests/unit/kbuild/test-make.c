#include <string.h>

#include "lib/kconfig/kconfig.h"
#include "lib/make/make.h"

#define OPTIONS 3
#define CONFIGS 27 /* each option is n, m or y */

static GPtrArray *read_kconfig(G_GNUC_UNUSED const char *path, void *text)
{
	return kf_kconfig_statements(text, strlen(text));
}

static const char *read_makefile(G_GNUC_UNUSED const char *path, G_GNUC_UNUSED kf_pool *pool,
				 void *text)
{
	return text;
}

static char *list_objects(const char *makefile, kf_pool *pool)
{
	static const kf_arch target = { .name = "amd64", .folder = "x86" };
	kf_kconfig_tree tree = { .read = read_kconfig,
				 .data = "config A\ntristate\nconfig N\nint" };
	g_autoptr(GBytes) image = kf_options_parse(&tree, &target);
	g_autoptr(kf_options) options = kf_options_new(image, &target);
	g_autoptr(kf_make) make =
		kf_make_new(&(kf_make_setting){ pool, options, read_makefile, (char *)makefile });
	GString *list = g_string_new(NULL);

	kf_make_include(make, "Makefile");
	kf_value words = kf_make_words(make, "obj", "-y");
	for (unsigned i = 0; i < words.count; i++) {
		g_autofree char *when = kf_options_format(options, words.parts[i].when);

		g_string_append_printf(list, "%s if %s;", words.parts[i].text, when);
	}
	return g_string_free(g_string_append(list, kf_make_is_partial(make) ? "?" : ""), FALSE);
}

static void test_objects(void)
{
	static const char *const cases[][2] = {
		{ "obj-$(CONFIG_A) += a.o \\\r\n\tb/ # c.o\r\n", "a.o if A=y;b/ if A=y;" },
		{ "obj-$(subst m,y,$(CONFIG_A)) += a.o", "a.o if A;" },
		{ "obj-y = $(later:.c=.o)\nlater := a.c", "a.o if y;" },
		{ "obj-y := a.o\nifdef CONFIG_A\nobj-y := b.o\nendif", "a.o if !A;b.o if A;" },
		{ "ifeq ($(CONFIG_A),m)\nelse ifneq ($(CONFIG_A),)\nobj-y += a.o\nendif",
		  "a.o if A=y;" },
		{ "f = $(addprefix $1/,a.o)\nobj-y := $(foreach d,x,$(call f,$d))", "x/a.o if y;" },
		{ "ifeq ($(CONFIG_N),8)\nobj-y += a.o\nendif", "a.o if N && [($(CONFIG_N),8)];" },
		{ "a: b\n\tobj-y += a.o\ndefine x\nobj-y += b.o\nendef", "" },
		{ "$(eval obj-y += a.o)", "?" },
		{ "include Makefile", "?" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(kf_pool) pool = kf_pool_new();
		g_autofree char *found = list_objects(cases[i][0], pool);

		g_assert_cmpstr(found, ==, cases[i][1]);
	}
}

/* Words that are glued from many options have long conditions, which cost much to combine. */
static void test_work_is_bounded(void)
{
	g_autoptr(GString) makefile = g_string_new("obj-y += ");
	g_autoptr(kf_pool) pool = kf_pool_new();

	for (int i = 0; i < 30; i++)
		g_string_append_printf(makefile, "$($(CONFIG_A%d)$(CONFIG_A%d)X)", i, i + 1);

	g_autofree char *found = list_objects(makefile->str, pool);
	g_assert_true(g_str_has_suffix(found, "?"));
	g_assert_cmpuint(kf_pool_work(pool), <, 50000000);
}

static bool allows(unsigned values, unsigned option, unsigned config)
{
	while (option--)
		config /= 3;
	return values & 1u << config % 3;
}

/* A bit for each config in which it holds. */
static guint32 truth_table(const kf_condition *condition)
{
	guint32 table = 0;

	for (unsigned n = 0; n < CONFIGS * condition->count; n++) {
		const kf_term *term = condition->terms[n / CONFIGS];
		bool holds = true;

		for (unsigned i = 0; i < term->count; i++)
			holds &= allows(term->demands[i].values, *term->demands[i].name - 'A',
					n % CONFIGS);
		table |= (guint32)holds << n % CONFIGS;
	}
	return table;
}

static const kf_condition *random_condition(kf_pool *pool, GRand *random, int depth)
{
	if (!depth)
		return kf_condition_option(
			pool, (char[]){ 'A' + g_rand_int_range(random, 0, OPTIONS), 0 },
			g_rand_int_range(random, 1, KF_ANY_VALUE));

	const kf_condition *a = random_condition(pool, random, depth - 1);
	const kf_condition *b = random_condition(pool, random, depth - 1);
	const kf_condition *results[] = { kf_and(pool, a, b), kf_or(pool, a, b), kf_not(pool, a) };
	g_assert_cmphex(truth_table(results[0]), ==, truth_table(a) & truth_table(b));
	g_assert_cmphex(truth_table(results[1]), ==, truth_table(a) | truth_table(b));
	g_assert_cmphex(truth_table(results[2]), ==, truth_table(a) ^ truth_table(&kf_always));
	return results[g_rand_int_range(random, 0, G_N_ELEMENTS(results))];
}

static void test_conditions_agree_with_truth_tables(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(kf_pool) pool = kf_pool_new();

	for (int i = 0; i < 300; i++)
		random_condition(pool, random, 5);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/make/objects", test_objects);
	g_test_add_func("/make/work", test_work_is_bounded);
	g_test_add_func("/make/conditions", test_conditions_agree_with_truth_tables);
	return g_test_run();
}
