/* Stands in for a reproducer, in a guest that has no shell. Its arguments are a row of acts. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/random.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void check(int succeeded, const char *what)
{
	if (succeeded)
		return;
	perror(what);
	exit(99);
}

static void cat(char **args)
{
	FILE *file = fopen(args[0], "r");

	check(file != NULL, args[0]);
	for (int byte; (byte = getc(file)) >= 0;)
		putchar(byte);
}

static void put(char **args)
{
	int fd = open(args[0], O_WRONLY | O_CREAT | O_APPEND, 0644);
	char line[256];

	check(write(fd, line, snprintf(line, sizeof(line), "%s\n", args[1])) > 0, args[0]);
	close(fd);
}

static void has(char **args)
{
	check(access(args[0], F_OK) == 0, args[0]);
}

static void count(char **args)
{
	for (int i = 0; i < atoi(args[0]); i++)
		printf("line %d\n", i);
}

static void mount_cgroup(char **args)
{
	mkdir("/syzcgroup", 0777);
	check(mount("none", "/syzcgroup", "cgroup", 0, args[0]) == 0, args[0]);
}

static void facts(char **args)
{
	unsigned random;

	check(getrandom(&random, sizeof(random), 0) > 0, "getrandom");
	printf("{\"bits\": %zu, \"time\": %ld, \"random\": %u, \"cpus\": %ld, \"mib\": %ld, \"env\": \"%s\"}",
	       8 * sizeof(long), (long)time(NULL), random, sysconf(_SC_NPROCESSORS_ONLN),
	       sysconf(_SC_PHYS_PAGES) / (0x100000 / getpagesize()),
	       getenv(args[0]) ? getenv(args[0]) : "");
}

static void reach(char **args)
{
	struct sockaddr_in address = { AF_INET, htons(9), { inet_addr(args[0]) }, { 0 } };

	check(connect(socket(AF_INET, SOCK_DGRAM, 0), (void *)&address, sizeof(address)) == 0,
	      args[0]);
}

/* Forks busy children that flood the output, and kills everything in sight, for ever. */
static void rampage(char **args)
{
	for (;; kill(-1, SIGKILL)) {
		for (int i = 0; i < atoi(args[0]); i++)
			if (fork() == 0)
				for (;;)
					puts("flood");
		usleep(300000);
	}
}

/* The rest of the acts go on in a child. */
static void detach(char **args)
{
	if (fork())
		exit(atoi(args[0]));
}

static void nap(char **args)
{
	sleep(atoi(args[0]));
}

static void die(char **args)
{
	raise(atoi(args[0]));
}

static void quit(char **args)
{
	exit(atoi(args[0]));
}

static void machine(char **args)
{
	reboot(strcmp(args[0], "halt") ? RB_AUTOBOOT : RB_HALT_SYSTEM);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*perform)(char **args);
	} acts[] = {
		{ "cat", cat },
		{ "put", put },
		{ "has", has },
		{ "count", count },
		{ "facts", facts },
		{ "reach", reach },
		{ "sleep", nap },
		{ "raise", die },
		{ "rampage", rampage },
		{ "detach", detach },
		{ "exit", quit },
		{ "machine", machine },
		{ "cgroup", mount_cgroup },
	};

	/* As an image's init. */
	if (getpid() == 1) {
		put((char *[]){ "/etc/init-ran", "yes" });
		for (;;)
			pause();
	}
	for (int at = 1; at + 1 < argc; at += strcmp(argv[at], "put") ? 2 : 3) {
		for (size_t i = 0; i < sizeof(acts) / sizeof(acts[0]); i++)
			if (!strcmp(argv[at], acts[i].name))
				acts[i].perform(argv + at + 1);
		fflush(stdout);
	}
	return 0;
}
