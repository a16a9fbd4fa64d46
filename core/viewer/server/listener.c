#include "viewer/server/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>

#include "base/util.h"

typedef struct addrinfo addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(addresses, freeaddrinfo)

static bool is_loopback(const char *address)
{
	struct in_addr v4;
	struct in6_addr v6;

	if (inet_pton(AF_INET, address, &v4) == 1)
		return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return inet_pton(AF_INET6, address, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

/* With port 0 only the kernel knows where the socket is. */
static bool describe(kf_listener *listener, GError **error)
{
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(listener->fd, (struct sockaddr *)&bound, &size) < 0 ||
	    getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		return kf_fail_errno(error, "cannot tell the server's address");

	listener->is_loopback = is_loopback(host);
	listener->url = g_uri_join(G_URI_FLAGS_NONE, "http", NULL, host,
				   (int)g_ascii_strtoll(port, NULL, 10), "/", NULL, NULL);
	return true;
}

bool kf_listener_open(kf_listener *listener, const char *name, const char *port, GError **error)
{
	const addresses hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	g_autoptr(addresses) found = NULL;
	int status = getaddrinfo(name, port, &hints, &found);

	if (status != 0)
		return kf_fail(
			error, KF_ERROR_INPUT,
			"cannot listen on '%s': %s; give --listen an address such as 127.0.0.1",
			name, gai_strerror(status));

	listener->name = name;
	listener->fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener->fd < 0 ||
	    setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(listener->fd, found->ai_addr, found->ai_addrlen) < 0 ||
	    listen(listener->fd, SOMAXCONN) < 0)
		return kf_fail(error, KF_ERROR_INPUT, "cannot listen on %s port %s: %s; %s", name,
			       port, g_strerror(errno),
			       errno == EADDRINUSE || errno == EACCES
				       ? "choose another --port, or 0 for any"
				       : "give --listen an address of this machine");
	return describe(listener, error);
}

void kf_listener_clear(kf_listener *listener)
{
	kf_close(&listener->fd);
	g_free(listener->url);
}

static bool is_name(const char *host, const char *name)
{
	return g_ascii_strcasecmp(host, name) == 0;
}

bool kf_listener_is_named(const kf_listener *listener, const char *header)
{
	g_auto(GStrv) parts = g_regex_split_simple("^(?|\\[([^]]+)]|([^:]+))(?::[0-9]*)?\\z",
						   header ?: "", G_REGEX_RAW, 0);
	if (g_strv_length(parts) < 2)
		return false;

	const char *host = parts[1];
	if (is_name(host, "localhost") || is_name(host, listener->name) || is_loopback(host))
		return true;
	return !listener->is_loopback &&
	       (g_hostname_is_ip_address(host) || is_name(host, g_get_host_name()));
}
