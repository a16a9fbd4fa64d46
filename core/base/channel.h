/*
 * Messages between kflow and its helper processes, over a stream socket: a JSON object, and
 * beside it any bytes, so that file contents are never escaped.
 */
#pragma once

#include "base/json.h"
#include "base/task.h"

#define KF_MESSAGE_JSON_LIMIT (64 << 20)
#define KF_MESSAGE_VALUE_LIMIT 2000000
#define KF_MESSAGE_BYTES_LIMIT (1024 << 20)

typedef struct {
	json_t *json;
	GBytes *bytes; /* may be NULL when sending; once received it is followed by a NUL */
} kf_message;

void kf_message_clear(kf_message *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kf_message, kf_message_clear)

/* A connected pair. kflow's end makes tasks wait; the helper's end simply blocks. */
bool kf_channel_open(int *own_end, int *helper_end, GError **error);

/* Both fail with KF_ERROR_CRASHED if the peer is gone or breaks the format or a limit. */
bool kf_channel_send(int fd, const json_t *json, GBytes *bytes, gint64 deadline, GError **error);
bool kf_channel_receive(int fd, kf_message *message, gint64 deadline, GError **error);

/* {"error": MESSAGE, "code": NAME}, and back. kf_message_check() passes any other message. */
json_t *kf_message_from_error(const GError *error);
bool kf_message_check(const json_t *json, GError **error);
