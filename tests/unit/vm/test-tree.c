#include <string.h>
#include <sys/stat.h>

#include "sandbox/vm/machine/tree.h"
#include "sandbox/vm/scratch.h"

static bool take(kf_tree_writer *writer, enum kf_frame_type type, const char *payload, size_t size)
{
	g_autofree kf_guest_message *message = g_malloc0(sizeof(*message) + size + 1);

	message->type = type;
	message->size = size;
	memcpy(message->payload, payload, size);
	return kf_tree_writer_take(writer, message, NULL);
}

static bool take_entry(kf_tree_writer *writer, mode_t mode, const char *name, const char *target)
{
	struct kf_entry entry = { 1000, 5, mode, false };
	g_autoptr(GString) payload = g_string_new_len((char *)&entry, sizeof(entry));

	g_string_append_len(payload, name, strlen(name) + 1);
	g_string_append_len(payload, target, strlen(target) + 1);
	return take(writer, KF_ENTRY, payload->str, payload->len);
}

static void test_modes_and_times(void)
{
	g_autoptr(kf_scratch) folder = kf_scratch_new(g_get_tmp_dir(), NULL);
	g_autoptr(kf_tree_writer) writer = kf_tree_writer_new(folder->path, NULL);
	g_autofree char *path = g_build_filename(folder->path, "a/b", NULL);
	struct stat info;

	g_assert_true(take_entry(writer, S_IFDIR, "a", ""));
	g_assert_true(take_entry(writer, S_IFREG | 04755, "b", ""));
	g_assert_true(take(writer, KF_DATA, "one", 3) && take(writer, KF_DATA, "two", 3));
	g_assert_true(take(writer, KF_LEAVE, "", 0));
	g_assert_false(kf_tree_writer_is_done(writer));
	g_assert_true(take(writer, KF_LEAVE, "", 0));
	g_assert_true(kf_tree_writer_is_done(writer));

	g_assert_cmpint(stat(path, &info), ==, 0);
	g_assert_cmpuint(info.st_mode, ==, S_IFREG | 0755);
	g_assert_cmpint(info.st_size, ==, 6);
	g_assert_cmpint(info.st_mtim.tv_sec, ==, 1000);
}

static void test_nothing_lands_outside(void)
{
	static const char *const names[] = { "..", ".", "", "../x", "link", "link/x", "dangling" };
	g_autoptr(kf_scratch) folder = kf_scratch_new(g_get_tmp_dir(), NULL);
	g_autofree char *outside = g_build_filename(folder->path, "x", NULL);

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(names); i++) {
		g_autofree char *inside = kf_scratch_add_folder(folder, NULL);
		g_autoptr(kf_tree_writer) writer = kf_tree_writer_new(inside, NULL);

		g_assert_true(take_entry(writer, S_IFLNK, "link", folder->path));
		g_assert_true(take_entry(writer, S_IFLNK, "dangling", outside));
		g_assert_false(take_entry(writer, i % 2 ? S_IFDIR : S_IFREG, names[i / 2], ""));
	}
	g_assert_false(g_file_test(outside, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/tree/modes-and-times", test_modes_and_times);
	g_test_add_func("/tree/outside", test_nothing_lands_outside);
	return g_test_run();
}
