#include "model/libcurl.h"

#include <dlfcn.h>

#define LIBRARY "libcurl.so.4"
#define LOOK_UP(NAME) &&(functions.NAME = dlsym(library, "curl_" #NAME))

const kf_libcurl *kf_libcurl_get(GError **error)
{
	static kf_libcurl functions;
	static bool ready;

	if (ready)
		return &functions;

	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!(library KF_CURL_FUNCTIONS(LOOK_UP))) {
		kf_fail(error, KF_ERROR_FAILED, "the network needs libcurl installed: %s",
			dlerror());
		return NULL;
	}
	functions.global_init(CURL_GLOBAL_DEFAULT);
	ready = true;
	return &functions;
}
