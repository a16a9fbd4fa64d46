/* The functions of plugin.h that need the call, and nothing from kflow. */
#include "plugin/worker/call.h"

#include <poll.h>

#include "plugin/needs.h"
#include "plugin/protocol.h"
#include "plugin/worker/settings.h"

typedef struct {
	kflow_bytes view;
	GBytes *owner;
} loan;

static void loan_free(void *lent)
{
	g_bytes_unref(((loan *)lent)->owner);
	g_free(lent);
}

void kf_call_init(kflow_call *call, const json_t *step)
{
	*call = (kflow_call){
		.step = step,
		.reasons = g_string_chunk_new(256),
		.loans = g_hash_table_new_full(NULL, NULL, loan_free, NULL),
	};
	g_mutex_init(&call->lock);
}

void kf_call_clear(kflow_call *call)
{
	g_hash_table_unref(call->loans);
	g_string_chunk_free(call->reasons);
	g_mutex_clear(&call->lock);
}

const kflow_bytes *kf_call_lend(kflow_call *call, GBytes *bytes)
{
	loan *lent = g_new(loan, 1);
	const char *data = g_bytes_get_data(bytes, &lent->view.size);

	lent->view.data = lent->view.size ? data : "";
	lent->owner = bytes;
	g_mutex_lock(&call->lock);
	g_hash_table_add(call->loans, lent);
	g_mutex_unlock(&call->lock);
	return &lent->view;
}

void kflow_release(kflow_call *call, const kflow_bytes *bytes)
{
	g_mutex_lock(&call->lock);
	g_hash_table_remove(call->loans, bytes);
	g_mutex_unlock(&call->lock);
}

bool kf_call_fail(kflow_call *call, GError *error)
{
	g_mutex_lock(&call->lock);
	call->error = g_string_chunk_insert_const(call->reasons, error->message);
	call->error_code = kf_error_code_of(error);
	g_mutex_unlock(&call->lock);
	g_error_free(error);
	return false;
}

json_t *kflow_mistake(kflow_call *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	kf_call_fail(call, g_error_new_valist(KF_ERROR, KF_ERROR_MISTAKE, format, args));
	va_end(args);
	return NULL;
}

json_t *kflow_fail(kflow_call *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	kf_call_fail(call, g_error_new_valist(KF_ERROR, KF_ERROR_FAILED, format, args));
	va_end(args);
	return NULL;
}

json_t *kflow_bad_input(kflow_call *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	kf_call_fail(call, g_error_new_valist(KF_ERROR, KF_ERROR_INPUT, format, args));
	va_end(args);
	return NULL;
}

const char *kflow_error(kflow_call *call)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&call->lock);

	return call->error;
}

bool kflow_error_is_mistake(kflow_call *call)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&call->lock);

	return call->error && call->error_code == KF_ERROR_MISTAKE;
}

const json_t *kflow_step(kflow_call *call)
{
	return call->step;
}

void kflow_end_turn(kflow_call *call)
{
	call->ends_turn = true;
}

bool kflow_cancelled(G_GNUC_UNUSED kflow_call *call)
{
	return poll(&(struct pollfd){ .fd = KF_WORKER_CHANNEL, .events = POLLRDHUP }, 1, 0) > 0;
}

static const char *granted_folder(kflow_call *call, const char *folder, unsigned need)
{
	GError *error = NULL;

	if (!kf_needs_check(folder ? need : 0, need, &error))
		kf_call_fail(call, error);
	return folder;
}

const char *kflow_cache_folder(kflow_call *call)
{
	return granted_folder(call, kf_settings.cache, KFLOW_NEEDS_CACHE);
}

const char *kflow_data_folder(kflow_call *call)
{
	return granted_folder(call, kf_settings.data, KFLOW_NEEDS_DATA);
}
