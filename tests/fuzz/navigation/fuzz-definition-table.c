/* Lays the input over a sound table. What the table still answers must be right. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "codesearch/table.h"
#include "fuzz.h"

static GBytes *sound_table(void)
{
	g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
	g_autofree char *path = g_build_filename(folder, "table", NULL);
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(mark));
	kf_file *file = g_malloc0(sizeof(*file) + sizeof("a.c"));
	char *content;
	size_t size;

	file->id = "0123";
	memcpy(file->path, "a.c", sizeof("a.c"));
	g_ptr_array_add(files, file);
	g_array_append_val(marks, ((mark){ .hash = 7 }));
	g_assert_true(table_write(path, files, marks, NULL));
	g_assert_true(g_file_get_contents(path, &content, &size, NULL));
	unlink(path);
	rmdir(folder);
	return g_bytes_new_take(content, size);
}

static void check(const table *damaged)
{
	const char *path = table_path(damaged, table_seek(damaged, "a.c"));
	unsigned count;
	const mark *marks = table_bucket(damaged, 7 % damaged->bucket_count, &count);

	g_assert_true(!path || g_str_equal(path, "a.c"));
	g_assert_true(!marks || (count == 1 && marks->hash == 7));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static GBytes *sound;
	size_t length;

	sound = sound ? sound : sound_table();

	const void *content = g_bytes_get_data(sound, &length);
	int file = memfd_create("table", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);

	g_assert_true(write(file, content, length) > 0);
	if (size)
		g_assert_true(pwrite(file, data + 1, size - 1, data[0]) >= 0);

	g_autoptr(table) damaged = table_open(path);
	if (damaged)
		check(damaged);
	close(file);
	return 0;
}
