#include "workspace/tree/libgit2.h"

#include <dlfcn.h>

#define LARGEST_CACHED_TREE ((size_t)1 << 20)
#define CACHE_SIZE ((ssize_t)4 << 20)

/*
 * git_libgit2_init() has its TLS library parse all of the system's certificates, which takes longer
 * than the rest of a small run and has no switch. kflow never lets libgit2 near a network, so these
 * two stand in front of mbed TLS and OpenSSL while it starts, and pass every other call on.
 */
static _Thread_local bool starting;

#define INTERPOSED __attribute__((visibility("default")))
INTERPOSED int mbedtls_x509_crt_parse_file(void *chain, const char *path);
INTERPOSED int SSL_CTX_set_default_verify_paths(void *context);

int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
	int (*real)(void *, const char *) = starting ? NULL : dlsym(RTLD_NEXT, __func__);

	return real ? real(chain, path) : -1;
}

int SSL_CTX_set_default_verify_paths(void *context)
{
	int (*real)(void *) = starting ? NULL : dlsym(RTLD_NEXT, __func__);

	return real ? real(context) : starting;
}

static void *start(G_GNUC_UNUSED void *data)
{
	starting = true;
	git_libgit2_init();
	starting = false;

	/* Folders are read again for every path, and files seldom. */
	git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, LARGEST_CACHED_TREE);
	git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, CACHE_SIZE);
	/* zlib's checksum already catches damage. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
	/* The same repository gives the same workspace, whoever runs kflow. */
	for (int level = GIT_CONFIG_LEVEL_SYSTEM; level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
		git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
	return NULL;
}

void kf_libgit2_start(void)
{
	static GOnce once = G_ONCE_INIT;

	g_once(&once, start, NULL);
}

const char *kf_libgit2_error(void)
{
	const git_error *last = git_error_last();

	return last ? last->message : "unknown error";
}
