/* `git status` says which files differ from HEAD. Their content comes from the disk or the index.
 */
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "workspace/git.h"
#include "workspace/source.h"

#define LARGEST_FILE_MIB 64
#define LARGEST_TOTAL_MIB 512
#define HOW_TO_IGNORE "name what is not source in .gitignore or .git/info/exclude"

/* One record of `git status --porcelain=v2`. */
typedef struct {
	const char *path;
	bool untracked, unstaged;
	kf_tree_entry staged;
	uint32_t mode; /* in the working tree, as git sees it; 0 if absent or untracked */
} status_record;

typedef struct {
	kf_git git;
	kf_tree *tree;
	GString *notes;
	size_t total_size;
} reader;

static void reader_clear(reader *self)
{
	kf_git_clear(&self->git);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static uint32_t parse_mode(const char *text)
{
	return g_ascii_strtoull(text, NULL, 8);
}

/*
 * The three kinds are
 *   ? PATH
 *   1 XY SUB HEAD-MODE INDEX-MODE DISK-MODE HEAD-ID INDEX-ID PATH
 *   u XY SUB MODE-1 OUR-MODE MODE-3 DISK-MODE ID-1 ID-2 ID-3 PATH
 */
static bool parse_record(const char *line, status_record *record)
{
	guint count = *line == '?' ? 2 : *line == '1' ? 9 : *line == 'u' ? 11 : 0;
	g_auto(GStrv) fields = g_strsplit(line, " ", count);

	if (!count || g_strv_length(fields) != count)
		return false;

	*record = (status_record){
		.path = line + strlen(line) - strlen(fields[count - 1]),
		.untracked = *line == '?',
		.unstaged = *line != '1' || !g_str_has_suffix(fields[1], "."),
	};
	if (!record->untracked) {
		record->staged.mode = parse_mode(fields[4]);
		record->mode = parse_mode(fields[*line == '1' ? 5 : 6]);
		g_strlcpy(record->staged.id, fields[*line == '1' ? 7 : 8], KF_ID_SIZE);
	}
	/* A folder is a repository of its own. */
	return !g_str_has_suffix(record->path, "/");
}

static GArray *parse_status(GBytes *status)
{
	GArray *records = g_array_new(FALSE, FALSE, sizeof(status_record));
	size_t size;
	const char *line = g_bytes_get_data(status, &size);

	for (const char *end = line + size; line < end; line += strlen(line) + 1) {
		status_record record;

		if (parse_record(line, &record))
			g_array_append_val(records, record);
	}
	return records;
}

static bool write_bytes(reader *self, const char *path, uint32_t mode, GBytes *content,
			GError **error)
{
	size_t size;
	const void *data = g_bytes_get_data(content, &size);

	self->total_size += size;
	if (self->total_size > (size_t)LARGEST_TOTAL_MIB << 20)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"the uncommitted files are larger than the limit of %d MiB; " HOW_TO_IGNORE,
			LARGEST_TOTAL_MIB);
	return kf_tree_write(self->tree, path, mode, data, size, error);
}

static bool take_staged(reader *self, const status_record *record, GError **error)
{
	const kf_tree_entry *staged = &record->staged;

	if (!staged->mode)
		return true;
	if (staged->mode == KFLOW_MODE_SUBMODULE)
		return kf_tree_write(self->tree, record->path, staged->mode, staged->id,
				     strlen(staged->id), error);

	g_autoptr(GBytes) content = kf_tree_read_id(self->tree, staged->id, error);
	return content && write_bytes(self, record->path, staged->mode, content, error);
}

static bool has_crlf(GBytes *content)
{
	return content && g_bytes_get_size(content) &&
	       memmem(g_bytes_get_data(content, NULL), g_bytes_get_size(content), "\r\n", 2);
}

/* Takes out carriage returns if git would, as with core.autocrlf. Its hash of the file tells. */
static bool convert_line_ends(const reader *self, const status_record *record, GBytes **content,
			      GError **error)
{
	if (!has_crlf(*content))
		return true;

	g_autoptr(GBytes) staged = kf_tree_read_id(self->tree, record->staged.id, NULL);
	if (has_crlf(staged))
		return true;

	g_autoptr(GBytes) hash =
		kf_git_run(&self->git, error, "hash-object", "--", record->path, NULL);
	if (!hash)
		return false;

	size_t size;
	const char *text = g_bytes_get_data(*content, &size);
	g_autoptr(GString) converted = g_string_sized_new(size);
	char id[KF_ID_SIZE];

	for (size_t i = 0; i < size; i++)
		if (text[i] != '\r' || text[i + 1] != '\n')
			g_string_append_c(converted, text[i]);
	kf_objects_hash(converted->str, converted->len, id);
	if (g_str_has_prefix(g_bytes_get_data(hash, NULL), id)) {
		g_bytes_unref(*content);
		*content = g_string_free_to_bytes(g_steal_pointer(&converted));
	}
	return true;
}

static bool take_link(reader *self, const char *path, const char *location, GError **error)
{
	g_autofree char *target = g_file_read_link(location, error);

	return target &&
	       kf_tree_write(self->tree, path, KFLOW_MODE_LINK, target, strlen(target), error);
}

static bool take_from_disk(reader *self, const status_record *record, GError **error)
{
	g_autofree char *location = g_build_filename(self->git.folder, record->path, NULL);
	size_t limit = (size_t)LARGEST_FILE_MIB << 20;
	uint32_t mode = record->mode;
	struct stat file;

	/* It may have gone since git looked. */
	if (lstat(location, &file) < 0 || !(S_ISREG(file.st_mode) || S_ISLNK(file.st_mode)))
		return true;
	if (S_ISLNK(file.st_mode))
		return take_link(self, record->path, location, error);
	/* Disk images and the like lie about in many a kernel tree. */
	if (record->untracked && (size_t)file.st_size > limit) {
		g_string_append_printf(self->notes,
				       "\nleft out %s, which is untracked and over %d MiB",
				       record->path, LARGEST_FILE_MIB);
		return true;
	}
	if (record->untracked)
		mode = file.st_mode & S_IXUSR ? KFLOW_MODE_EXECUTABLE : KFLOW_MODE_FILE;

	g_autoptr(GBytes) content = kf_file_read(location, limit, error);
	return content && convert_line_ends(self, record, &content, error) &&
	       write_bytes(self, record->path, mode, content, error);
}

static bool take_file(reader *self, const status_record *record, GError **error)
{
	if (!record->unstaged || record->mode == KFLOW_MODE_SUBMODULE)
		return take_staged(self, record, error);
	if (record->mode || record->untracked)
		return take_from_disk(self, record, error);
	return true;
}

static bool clear_path(kf_tree *tree, const char *path, GError **error)
{
	kf_tree_entry entry;

	if (!kf_tree_stat(tree, path, &entry, error))
		return false;
	return !entry.mode || entry.mode == KFLOW_MODE_FOLDER || kf_tree_remove(tree, path, error);
}

static bool take_files(reader *self, const GArray *records, GError **error)
{
	if (records->len > KF_MOST_CHANGED_FILES)
		return kf_fail(error, KF_ERROR_INPUT,
			       "%u files are uncommitted, and the limit is %d; " HOW_TO_IGNORE,
			       records->len, KF_MOST_CHANGED_FILES);

	/* All old files go first, as a folder may have taken the place of one, or the reverse. */
	for (size_t i = 0; i < records->len; i++)
		if (!clear_path(self->tree, g_array_index(records, status_record, i).path, error))
			return false;
	for (size_t i = 0; i < records->len; i++)
		if (!take_file(self, &g_array_index(records, status_record, i), error))
			return false;
	return true;
}

bool kf_worktree_read(const kf_repo *repo, kf_tree *tree, GString *notes, GError **error)
{
	g_auto(reader) self = { .tree = tree, .notes = notes };

	kf_git_init(&self.git, repo->path);
	if (!kf_git_disable_filters(&self.git, error))
		return false;

	g_autoptr(GBytes) status =
		kf_git_run(&self.git, error, "status", "--porcelain=v2", "-z", "--no-renames",
			   "--untracked-files=all", "--ignore-submodules=dirty", NULL);
	if (!status)
		return false;

	g_autoptr(GArray) records = parse_status(status);
	return take_files(&self, records, error);
}
