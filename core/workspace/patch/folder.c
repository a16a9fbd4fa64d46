#include "workspace/patch/folder.h"

#include "base/files.h"
#include "base/util.h"
#include "workspace/patch/text.h"
#include "workspace/patch/thread.h"

typedef struct {
	const char *path;
	kf_mime *mime;
	size_t room; /* how many more bytes its files may hold */
} folder;

static bool add_file(folder *from, const char *name, GPtrArray *letters, GError **error)
{
	g_autofree char *path = g_build_filename(from->path, name, NULL);

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return kf_fail(error, KF_ERROR_INPUT, "%s is missing, or is no file", name);

	g_autoptr(GBytes) saved = kf_file_read(path, KF_PATCH_SIZE_LIMIT, error);
	if (!saved)
		return false;
	if (!kf_letters_add(letters, name, saved, from->mime, error))
		return kf_fail_in(error, "%s", name);

	const kf_letter *added = letters->pdata[letters->len - 1];
	if (g_bytes_get_size(added->content) > from->room)
		return kf_fail(error, KF_ERROR_INPUT,
			       "its patches add up to more than the limit of %d MiB",
			       KF_PATCH_SIZE_LIMIT >> 20);
	from->room -= g_bytes_get_size(added->content);
	return true;
}

static bool is_patch_name(const char *name)
{
	return g_regex_match_simple("\\.(patch|diff|eml|mbox|mbx)(\\.gz|\\.txt)?$", name,
				    G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static int compare_names(const void *first, const void *second)
{
	return strverscmp(*(char *const *)first, *(char *const *)second);
}

/* Adds the names in the subfolder INNER, which may be "". */
static bool list(const folder *from, const char *inner, GPtrArray *names, GError **error)
{
	g_autofree char *path = g_build_filename(from->path, inner, NULL);
	g_autoptr(GDir) listing = g_dir_open(path, 0, error);

	if (!listing)
		return kf_fail_as(error, KF_ERROR_INPUT);
	for (const char *name; (name = g_dir_read_name(listing));)
		if (*name != '.' && (*inner || is_patch_name(name)))
			g_ptr_array_add(names, g_build_filename(inner, name, NULL));
	return true;
}

static bool has(const folder *from, const char *name, GFileTest test)
{
	g_autofree char *path = g_build_filename(from->path, name, NULL);

	return g_file_test(path, test);
}

static bool read_all(folder *from, kf_series *series, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) letters = kf_letter_array_new();
	bool is_maildir =
		has(from, "cur", G_FILE_TEST_IS_DIR) && has(from, "new", G_FILE_TEST_IS_DIR);

	if (is_maildir ? !list(from, "cur", names, error) || !list(from, "new", names, error)
		       : !list(from, "", names, error))
		return false;
	if (!names->len)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"this folder has no patches: no *.patch, *.diff, *.eml or *.mbox, and no series file");

	g_ptr_array_sort(names, compare_names);
	kf_each(const char, name, names)
		if (!add_file(from, name, letters, error))
			return false;
	return kf_thread_choose(letters, from->mime, series, error);
}

static bool read_options(char **words, int *level, kf_side *side, GError **error)
{
	for (; *words && **words != '#'; words++) {
		kf_span word = { *words, strlen(*words) };
		unsigned number;

		if (kf_span_is(word, "-R"))
			*side = KF_NEW;
		else if (kf_span_skip(&word, "-p") && kf_span_number(&word, &number))
			*level = number;
		else if (**words)
			return kf_fail(error, KF_ERROR_INPUT,
				       "'%s' is neither -pN nor -R, and no comment", *words);
	}
	return true;
}

/* A line of a series file: a name, perhaps options, perhaps a comment. */
static bool read_entry(folder *from, kf_span line, kf_series *series, GError **error)
{
	g_autofree char *text = kf_span_dup(line);
	g_auto(GStrv) words = g_strsplit_set(text, " \t", -1);
	g_autoptr(GPtrArray) letters = kf_letter_array_new();
	unsigned before = series->patches->len;
	int level = KF_STRIP_UNKNOWN;
	kf_side side = KF_OLD;

	if (!words[0] || *words[0] == '#')
		return true;
	if (g_path_is_absolute(words[0]) || g_str_has_prefix(words[0], "../") ||
	    strstr(words[0], "/../"))
		return kf_fail(error, KF_ERROR_INPUT, "%s leads out of the folder", words[0]);
	if (!read_options(words + 1, &level, &side, error) ||
	    !add_file(from, words[0], letters, error))
		return false;

	kf_each(kf_letter, letter, letters) {
		if (kf_letter_is_cover(letter))
			continue;
		if (!kf_letter_take(letter, from->mime, series, error))
			return false;
	}
	for (unsigned i = before; i < series->patches->len; i++) {
		kf_patch *patch = series->patches->pdata[i];

		patch->level = level;
		patch->from = side;
	}
	return true;
}

static bool read_listed(folder *from, kf_series *series, GError **error)
{
	g_autofree char *path = g_build_filename(from->path, "series", NULL);
	g_autoptr(GBytes) saved = kf_file_read(path, KF_PATCH_SIZE_LIMIT, error);
	g_autoptr(GBytes) listing = saved ? kf_patch_text_clean(saved, error) : NULL;

	if (!listing)
		return false;

	kf_span text = kf_span_of(listing);
	for (unsigned number = 1; text.size; number++)
		if (!read_entry(from, kf_span_trim(kf_span_take(&text)), series, error))
			return kf_fail_in(error, "series, line %u", number);
	return series->patches->len ||
	       kf_fail(error, KF_ERROR_INPUT, "its series file names no patch");
}

bool kf_patch_folder_read(const char *path, kf_mime *mime, kf_series *series, GError **error)
{
	folder from = { path, mime, KF_PATCH_SIZE_LIMIT };

	if (has(&from, "series", G_FILE_TEST_IS_REGULAR))
		return read_listed(&from, series, error);
	return read_all(&from, series, error);
}
