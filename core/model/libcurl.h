/*
 * libcurl, loaded on first use. It brings twenty more libraries, and linking them would nearly
 * double the time that every command takes to start, though most never touch the network.
 */
#pragma once

#include <curl/curl.h>

#include "base/error.h"

/* clang-format off */
#define KF_CURL_FUNCTIONS(X)								\
	X(global_init) X(getdate) X(slist_append) X(slist_free_all)			\
	X(easy_init) X(easy_setopt) X(easy_getinfo) X(easy_strerror) X(easy_cleanup)	\
	X(multi_init) X(multi_setopt) X(multi_add_handle) X(multi_remove_handle)	\
	X(multi_assign) X(multi_socket_action) X(multi_info_read)
/* clang-format on */

#define KF_CURL_MEMBER(NAME) __typeof__(curl_##NAME) *NAME;

typedef struct {
	KF_CURL_FUNCTIONS(KF_CURL_MEMBER)
} kf_libcurl;

/* Loads and initialises it, the first time. */
const kf_libcurl *kf_libcurl_get(GError **error);
