#include "base/error.h"

#include <errno.h>

G_DEFINE_QUARK(kflow, kf_error)

static const char *const code_names[] = {
	[KF_ERROR_FAILED] = "failed",   [KF_ERROR_INPUT] = "input",
	[KF_ERROR_MISTAKE] = "mistake", [KF_ERROR_CRASHED] = "crashed",
	[KF_ERROR_TIMEOUT] = "timeout", [KF_ERROR_CANCELLED] = "cancelled",
	[KF_ERROR_PAUSED] = "paused",   [KF_ERROR_OVERFLOW] = "overflow",
	[KF_ERROR_REFUSED] = "refused",
};

bool kf_fail(GError **error, kf_error_code code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error, g_error_new_valist(KF_ERROR, code, format, args));
	va_end(args);
	return false;
}

bool kf_fail_errno(GError **error, const char *format, ...)
{
	int cause = errno;
	bool disk_full = cause == ENOSPC || cause == EDQUOT;
	va_list args;

	va_start(args, format);
	g_autofree char *what = g_strdup_vprintf(format, args);
	va_end(args);
	return kf_fail(error, disk_full ? KF_ERROR_PAUSED : KF_ERROR_FAILED, "%s: %s", what,
		       g_strerror(cause));
}

bool kf_fail_in(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *context = g_strdup_vprintf(format, args);
	va_end(args);
	g_prefix_error(error, "%s: ", context);
	return false;
}

bool kf_fail_as(GError **error, kf_error_code code)
{
	if (error && *error) {
		(*error)->domain = KF_ERROR;
		(*error)->code = code;
	}
	return false;
}

kf_error_code kf_error_code_of(const GError *error)
{
	return error->domain == KF_ERROR ? (kf_error_code)error->code : KF_ERROR_FAILED;
}

const char *kf_error_code_name(kf_error_code code)
{
	return code_names[code];
}

kf_error_code kf_error_code_named(const char *name)
{
	for (size_t code = 0; code < G_N_ELEMENTS(code_names); code++)
		if (g_strcmp0(name, code_names[code]) == 0)
			return code;
	return KF_ERROR_FAILED;
}
