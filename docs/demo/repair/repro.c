/* Reads a note after dropping it, for ever, as syzkaller's programs loop. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	int fd = open("/dev/notepad", O_RDWR);

	if (fd < 0) {
		perror("/dev/notepad");
		return 1;
	}
	for (;;) {
		if (fork() == 0) {
			ioctl(fd, _IO('N', 1));
			ioctl(fd, _IO('N', 2));
			ioctl(fd, _IO('N', 3));
			return 0;
		}
		wait(NULL);
	}
}
