#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"

void sleep_ms(int milliseconds)
{
	usleep(milliseconds * 1000);
}

bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool await_path(const char *path, int seconds)
{
	for (int tries = seconds * 100; tries && !exists(path); tries--)
		sleep_ms(10);
	return exists(path);
}

void make_folders(const char *path)
{
	if (mkdir(path, 0755) == 0 || errno != ENOENT)
		return;
	make_folders(dirname(strdupa(path)));
	mkdir(path, 0755);
}

void make_room(const char *path)
{
	make_folders(dirname(strdupa(path)));
	unlink(path);
}

int create_file(const char *path)
{
	make_room(path);

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
	if (fd < 0)
		fail("cannot create %s", path);
	return fd;
}

bool write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)data + done, size - done);

		if (count < 0 && errno != EINTR)
			return false;
		if (count > 0)
			done += count;
	}
	return true;
}

void write_setting(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	write_all(fd, value, strlen(value));
	close(fd);
}
