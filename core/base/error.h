/* Errors are GErrors that gain context on the way up. The code says who can mend one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define KF_ERROR kf_error_quark()
GQuark kf_error_quark(void);

typedef enum {
	KF_ERROR_FAILED,
	KF_ERROR_INPUT,     /* the user's usage or input is wrong */
	KF_ERROR_MISTAKE,   /* a tool's caller is wrong, and may try again */
	KF_ERROR_CRASHED,   /* a plugin died, hung or broke a limit */
	KF_ERROR_TIMEOUT,   /* a deadline passed */
	KF_ERROR_CANCELLED, /* the task was told to stop */
	KF_ERROR_PAUSED,    /* a budget, quota or the disk is spent; the run can be resumed */
	KF_ERROR_OVERFLOW,  /* the history does not fit the model's context */
	KF_ERROR_REFUSED,   /* the model declined to answer */
} kf_error_code;

/* These set *error and return false, so that a function can end in `return kf_fail(...)`. */
bool kf_fail(GError **error, kf_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Appends errno's text. A full disk gives KF_ERROR_PAUSED, all else KF_ERROR_FAILED. */
bool kf_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Puts "CONTEXT: " before the message of an error that is already set. */
bool kf_fail_in(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Gives an error that is already set, perhaps by GLib, another code. */
bool kf_fail_as(GError **error, kf_error_code code);

/* Errors of other domains count as KF_ERROR_FAILED. */
kf_error_code kf_error_code_of(const GError *error);
/* The names under which codes are stored and sent. An unknown name is KF_ERROR_FAILED. */
const char *kf_error_code_name(kf_error_code code);
kf_error_code kf_error_code_named(const char *name);
