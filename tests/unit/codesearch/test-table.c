#include <fcntl.h>
#include <unistd.h>

#include "codesearch/table.h"

#define FIRST_BUCKET_AT 32

static bool first_bucket_is_sound(const char *path)
{
	g_autoptr(table) opened = table_open(path);
	unsigned count;

	return table_bucket(opened, 0, &count);
}

/* Zeros with one bit set are likely damage, and must not read as a bucket with no names. */
static void test_wiped_bucket(void)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(mark));
	g_autofree char *path = NULL;

	close(g_file_open_tmp(NULL, &path, NULL));
	g_array_append_val(marks, ((mark){ .hash = 7 }));
	g_assert_true(table_write(path, files, marks, NULL));
	g_assert_true(first_bucket_is_sound(path));

	int file = open(path, O_WRONLY | O_CLOEXEC);
	for (unsigned bit = 0; bit < 64; bit++) {
		const uint64_t bucket[] = { 0, (uint64_t)1 << bit };

		g_assert_cmpint(pwrite(file, bucket, sizeof(bucket), FIRST_BUCKET_AT), >, 0);
		g_assert_false(first_bucket_is_sound(path));
	}
	close(file);
	unlink(path);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/table/wiped-bucket", test_wiped_bucket);
	return g_test_run();
}
