#include "engine/services/by-hand.h"

/* A tool that runs very many commands keeps room for attachments of its own. */
#define ATTACHED_LIMIT (32 << 20)
#define HASH_DIGITS 8

/* The hash in its name makes one attachment of a request that is repeated. */
bool kf_attach_script(kf_call *call, const char *stem, GString *script, GError **error)
{
	g_autoptr(GBytes) content = script ? g_string_free_to_bytes(script) : NULL;

	if (!content || !call->observer.attach || call->used.attached > ATTACHED_LIMIT)
		return true;

	g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
	g_autofree char *name = g_strdup_printf("%s-%.*s.sh", stem, HASH_DIGITS, hash);

	call->used.attached += g_bytes_get_size(content);
	return call->observer.attach(call->observer.data, name, content, error);
}
