/* Git prints more digits of an id the more objects there are, and more still to keep it unique. */
#include <fcntl.h>

#include "base/util.h"
#include "workspace/repo.h"

#define FEWEST_DIGITS 7
#define ALL_DIGITS (KF_ID_SIZE - 1)
/* In a pack's index, the last of 256 running totals that follow an 8-byte header. */
#define COUNT_OFFSET (8 + 255 * 4)

static size_t count_packed_objects(const char *folder)
{
	g_autofree char *packs = g_build_filename(folder, "pack", NULL);
	g_autoptr(GDir) listing = g_dir_open(packs, 0, NULL);
	size_t total = 0;

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		if (!g_str_has_suffix(name, ".idx"))
			continue;

		g_autofree char *path = g_build_filename(packs, name, NULL);
		kf_autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
		guint32 count;

		if (pread(fd, &count, sizeof(count), COUNT_OFFSET) == sizeof(count))
			total += GUINT32_FROM_BE(count);
	}
	return total;
}

static int default_digits(const kf_repo *repo)
{
	g_autoptr(git_config) config = NULL;
	size_t count = 0;
	int32_t digits;

	if (git_repository_config(&config, repo->git) == 0 &&
	    git_config_get_int32(&digits, config, "core.abbrev") == 0)
		return CLAMP(digits, GIT_OID_MINPREFIXLEN, ALL_DIGITS);

	for (GStrv folder = repo->object_folders; *folder; folder++)
		count += count_packed_objects(*folder);
	return MAX(FEWEST_DIGITS, (g_bit_storage(count) + 1) / 2);
}

static bool names_another(git_odb *database, const git_oid *id, int digits)
{
	git_oid found;
	int status = git_odb_exists_prefix(&found, database, id, digits);

	return status == GIT_EAMBIGUOUS || (status == 0 && !git_oid_equal(&found, id));
}

int kf_repo_abbreviate(const char *id, void *data)
{
	g_autoptr(git_odb) database = NULL;
	kf_repo *repo = data;
	git_oid oid;

	if (!repo->id_digits)
		repo->id_digits = default_digits(repo);

	int digits = repo->id_digits;
	if (*id && git_oid_fromstr(&oid, id) == 0 && git_repository_odb(&database, repo->git) == 0)
		while (digits < ALL_DIGITS && names_another(database, &oid, digits))
			digits++;
	return digits;
}
