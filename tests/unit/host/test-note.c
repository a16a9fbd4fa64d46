/* The reader of a plugin's note, on damaged copies of a real plugin. */
#include <kflow/plugin.h>
#include <sys/mman.h>

#include "base/files.h"
#include "base/util.h"
#include "plugin/note.h"

/* The headers and the notes all lie in the first page. */
#define HEAD_SIZE 4096

static bool read_note(const char *image, size_t size, unsigned *needs)
{
	kf_autoclose int fd = memfd_create("plugin", 0);
	g_autoptr(GError) error = NULL;

	g_assert_cmpint(write(fd, image, size), ==, size);

	bool found = kf_note_read(fd, needs, &error);
	g_assert_true(found == !error);
	return found;
}

static void test_cut_short(const void *image)
{
	bool was_found = false;

	for (size_t size = 0; size <= HEAD_SIZE; size += 3) {
		unsigned needs;
		bool found = read_note(image, size, &needs);

		g_assert_true(found ? needs == KFLOW_NEEDS_READ : !was_found);
		was_found = found;
	}
	g_assert_true(was_found);
}

static void test_damaged(const void *image)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 2000; round++) {
		g_autofree char *copy = g_memdup2(image, HEAD_SIZE);
		unsigned needs;

		for (int i = 0; i < 20; i++)
			copy[g_rand_int_range(random, 0, 1024)] = g_rand_int(random);
		if (read_note(copy, HEAD_SIZE, &needs))
			g_assert_cmpuint(needs, <, KFLOW_NEEDS_SHARED << 1);
	}
}

int main(int argc, char **argv)
{
	g_autofree char *path = kf_prefix_path("lib/kflow/plugins/read-file.so");
	g_autofree char *image = NULL;

	g_test_init(&argc, &argv, NULL);
	g_assert_true(g_file_get_contents(path, &image, NULL, NULL));
	g_test_add_data_func("/note/cut-short", image, test_cut_short);
	g_test_add_data_func("/note/damaged", image, test_damaged);
	return g_test_run();
}
