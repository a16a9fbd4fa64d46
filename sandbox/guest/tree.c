/* Sends the upper folder of an overlay, which is what a build wrote. */
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "guest.h"

static bool is_opaque(const FTSENT *node)
{
	char value;

	return node->fts_info == FTS_D &&
	       lgetxattr(node->fts_accpath, "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

static void send_entry(const FTSENT *node)
{
	const struct stat *info = node->fts_statp;
	struct {
		struct kf_entry entry;
		char words[NAME_MAX + PATH_MAX + 2];
	} payload = { .entry = { info->st_mtim.tv_sec, info->st_mtim.tv_nsec, info->st_mode,
				 is_opaque(node) } };
	char *target = stpcpy(payload.words, node->fts_name) + 1;

	if (S_ISLNK(info->st_mode) && readlink(node->fts_accpath, target, PATH_MAX) < 0)
		fail("cannot read %s", node->fts_path);
	link_send(KF_ENTRY, &payload, strchr(target, '\0') + 1 - (char *)&payload);
}

static void send_content(const FTSENT *node)
{
	static char chunk[KF_PAYLOAD_LIMIT];
	int fd = open(node->fts_accpath, O_RDONLY | O_CLOEXEC);
	ssize_t count;

	while ((count = read(fd, chunk, sizeof(chunk))) > 0)
		link_send(KF_DATA, chunk, count);
	if (count < 0)
		fail("cannot read %s", node->fts_path);
	close(fd);
}

static bool belongs_in_layer(const struct stat *info)
{
	return S_ISDIR(info->st_mode) || S_ISREG(info->st_mode) || S_ISLNK(info->st_mode) ||
	       (S_ISCHR(info->st_mode) && !info->st_rdev);
}

void send_tree(const char *path)
{
	FTS *walk = fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL, NULL);

	if (!walk)
		fail("cannot read %s", path);
	for (const FTSENT *node; (node = fts_read(walk));) {
		if (node->fts_info == FTS_ERR || node->fts_info == FTS_NS ||
		    node->fts_info == FTS_DNR)
			fail("cannot read %s", node->fts_path);
		if (node->fts_info == FTS_DP)
			link_send(KF_LEAVE, NULL, 0);
		else if (node->fts_level > FTS_ROOTLEVEL && belongs_in_layer(node->fts_statp))
			send_entry(node);
		if (node->fts_info == FTS_F)
			send_content(node);
	}
	fts_close(walk);
}
