/* Segments of random text, searched for random expressions, with glibc's matcher as the judge. */
#include <glib/gstdio.h>
#include <regex.h>
#include <string.h>

#include "lib/ere/matcher.h"
#include "lib/search/builder.h"
#include "lib/search/store.h"

#define BLOBS 300

typedef struct {
	GRand *random;
	char *texts[BLOBS];
	char name[KF_SEGMENT_NAME_SIZE];
	GBytes *index, *content;
} fixture;

#define PICK(F, ...)                                       \
	((const char *[]){ __VA_ARGS__ }[g_rand_int_range( \
		(F)->random, 0, G_N_ELEMENTS(((const char *[]){ __VA_ARGS__ })))])

static void id_of(unsigned blob, guint8 id[KF_RAW_ID_SIZE])
{
	memset(id, 0, KF_RAW_ID_SIZE);
	memcpy(id, &(guint32){ blob * 2654435761U }, sizeof(guint32));
}

static GBytes *take_file(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = kf_store_path(folder, name, suffix);
	char *data;
	size_t size;

	g_assert_true(g_file_get_contents(path, &data, &size, NULL));
	g_unlink(path);
	return g_bytes_new_take(data, size);
}

static char *random_text(fixture *f)
{
	GString *text = g_string_new(NULL);

	for (int left = g_rand_int_range(f->random, 1, 30); left; left--)
		g_string_append(text, PICK(f, "a", "a", "a", "b", "b", "c", "d", " ", "\n"));
	return g_string_free(text, FALSE);
}

static void set_up(fixture *f, G_GNUC_UNUSED const void *data)
{
	g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
	g_autoptr(kf_builder) builder = kf_builder_new(folder, G_MAXUINT32);

	f->random = g_rand_new_with_seed(1);
	for (unsigned i = 0; i < BLOBS; i++) {
		f->texts[i] = random_text(f);

		const kflow_bytes content = { f->texts[i], strlen(f->texts[i]) };
		g_autoptr(GArray) trigrams = kf_trigrams_of(&content);
		guint8 id[KF_RAW_ID_SIZE];
		id_of(i, id);
		g_assert_true(kf_builder_add(builder, id, &content, trigrams));
	}
	g_assert_true(kf_builder_publish(builder, NULL));

	g_autoptr(GPtrArray) stored = kf_store_list(folder, KF_INDEX_SUFFIX);
	g_strlcpy(f->name, ((kf_stored *)stored->pdata[0])->name, sizeof(f->name));
	f->index = take_file(folder, f->name, KF_INDEX_SUFFIX);
	f->content = take_file(folder, f->name, KF_CONTENT_SUFFIX);
	g_assert_cmpint(g_rmdir(folder), ==, 0);
}

static void tear_down(fixture *f, G_GNUC_UNUSED const void *data)
{
	for (unsigned i = 0; i < BLOBS; i++)
		g_free(f->texts[i]);
	g_bytes_unref(f->index);
	g_bytes_unref(f->content);
	g_rand_free(f->random);
}

static kf_segment *open_segment(const fixture *f)
{
	return kf_segment_new(f->name, g_bytes_ref(f->index), g_bytes_ref(f->content));
}

static guint64 *search(kf_segment *segment, const char *expression)
{
	g_autoptr(GPtrArray) alternatives = kf_ere_parse_lines(expression, NULL);
	g_autoptr(kf_clue) clue = kf_clue_of(alternatives);

	return kf_segment_search(segment, clue);
}

static void test_blobs(fixture *f, G_GNUC_UNUSED const void *data)
{
	g_autoptr(kf_segment) segment = open_segment(f);
	guint8 id[KF_RAW_ID_SIZE];
	kflow_bytes content;
	guint32 blob;

	for (unsigned i = 0; i < BLOBS; i++) {
		id_of(i, id);
		g_assert_true(kf_segment_find(segment, id, &blob));
		g_assert_true(kf_segment_read(segment, blob, id, &content));
		g_assert_cmpstr(content.data, ==, f->texts[i]);
	}
	id_of(BLOBS, id);
	g_assert_false(kf_segment_find(segment, id, &blob));
	g_assert_false(kf_segment_read(segment, 0, id, &content));
}

/* For these, the candidates are exactly the blobs that match. */
static void test_precision(fixture *f, G_GNUC_UNUSED const void *data)
{
	static const char *const expressions[] = {
		"aaa", "dcd", "^ab", "cd$", "^d$", "ab[cd]", "a(bc|dd)", "ddd|ccc", "d{3}", "x*zzz",
	};
	g_autoptr(kf_segment) segment = open_segment(f);

	for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++) {
		g_autofree guint64 *found = search(segment, expressions[i]);

		for (unsigned blob = 0; blob < BLOBS; blob++)
			g_assert_cmpint(kf_bitmap_has(found, blob), ==,
					g_regex_match_simple(expressions[i], f->texts[blob],
							     G_REGEX_MULTILINE, 0));
	}
}

/* glibc loses anchors when it repeats a group, so they stay outside. */
static void add_expression(fixture *f, GString *out, unsigned depth)
{
	for (int left = g_rand_int_range(f->random, 1, depth ? 4 : 7); left; left--) {
		if (depth < 2 && g_rand_int_range(f->random, 0, 5) == 0) {
			g_string_append_c(out, '(');
			add_expression(f, out, depth + 1);
			g_string_append(out, PICK(f, "", "|", "|b", "|aa|cd"));
			g_string_append_c(out, ')');
		} else {
			g_string_append(out,
					PICK(f, "a", "a", "b", "ab", "c", "[ab]", "[a-d]", "."));
		}
		g_string_append(out, PICK(f, "", "", "", "", "", "+", "*", "?", "{2}", "{2,3}",
					  depth ? "" : "{8}"));
	}
}

static void test_no_match_is_lost(fixture *f, G_GNUC_UNUSED const void *data)
{
	g_autoptr(kf_segment) segment = open_segment(f);
	unsigned matches = 0, ruled_out = 0;

	for (unsigned round = 0; round < 500; round++) {
		g_autoptr(GString) expression = g_string_new(PICK(f, "", "", "^", "(^| )"));
		regex_t judge;

		add_expression(f, expression, 0);
		g_string_append(expression, PICK(f, "", "", "$", "( |$)$"));
		g_assert_cmpint(
			regcomp(&judge, expression->str, REG_EXTENDED | REG_NEWLINE | REG_NOSUB),
			==, 0);

		g_autofree guint64 *found = search(segment, expression->str);
		g_autoptr(kf_matcher) matcher = kf_matcher_new(expression->str, NULL);
		for (unsigned blob = 0; blob < BLOBS; blob++) {
			const char *text = f->texts[blob], *line;
			bool match = regexec(&judge, text, 0, NULL, 0) == 0;

			if (match && !kf_bitmap_has(found, blob))
				g_error("the index loses '%s' for %s", text, expression->str);
			if (match != (kf_matcher_find(matcher, text, strchr(text, '\0'), &line) ==
				      KF_MATCH_FOUND))
				g_error("the matcher is wrong on '%s' for %s", text,
					expression->str);
			matches += match;
			ruled_out += !kf_bitmap_has(found, blob);
		}
		regfree(&judge);
	}
	g_assert_cmpuint(matches, >, 10000);
	g_assert_cmpuint(ruled_out, >, 10000);
}

static void flip_every_byte(fixture *f, GBytes *file)
{
	size_t size;
	guint8 *bytes = (guint8 *)g_bytes_get_data(file, &size);

	for (size_t at = 0; at < size; at++) {
		bytes[at] ^= 1 << at % 8;

		g_autoptr(kf_segment) segment = open_segment(f);
		kf_segment_check(segment);
		g_assert_true(segment->damaged);
		bytes[at] ^= 1 << at % 8;
	}
}

static void test_any_flipped_bit_is_found(fixture *f, G_GNUC_UNUSED const void *data)
{
	flip_every_byte(f, f->index);
	flip_every_byte(f, f->content);

	g_autoptr(kf_segment) segment = open_segment(f);
	kf_segment_check(segment);
	g_assert_false(segment->damaged);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add("/segment/blobs", fixture, NULL, set_up, test_blobs, tear_down);
	g_test_add("/segment/precision", fixture, NULL, set_up, test_precision, tear_down);
	g_test_add("/segment/no-match-is-lost", fixture, NULL, set_up, test_no_match_is_lost,
		   tear_down);
	g_test_add("/segment/flipped-bits", fixture, NULL, set_up, test_any_flipped_bit_is_found,
		   tear_down);
	return g_test_run();
}
