#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sandbox/vm/helper/helper.h"

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	if (argc != 4 && argc != 5) {
		fputs("kflow starts this program: kflow-vm CACHE SESSION FOLDER [URI]\n", stderr);
		return 2;
	}

	const kf_scratch *temporary = kf_keeper_start(argv[2], &error);
	if (!temporary) {
		fprintf(stderr, "kflow-vm: %s\n", error->message);
		return 1;
	}

	kf_hypervisor hypervisor = {
		.uri = argv[4],
		.temporary = temporary->path,
		.cache = argv[1],
		.leash = { -1, -1 },
	};
	signal(SIGPIPE, SIG_IGN);
	kf_worker_serve(&hypervisor, argv[3]);
	_exit(0);
}
