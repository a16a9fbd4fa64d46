/* Reads the body of a successful response, which may be a stream of events or plain JSON. */
#pragma once

#include "model/failure.h"

typedef struct kf_reply kf_reply;

kf_reply *kf_reply_new(const kf_model *model);
void kf_reply_free(kf_reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_reply, kf_reply_free)

void kf_reply_feed(kf_reply *reply, const char *bytes, size_t size);
/* How many events have come, pings aside. */
size_t kf_reply_events(const kf_reply *reply);
/* Whether the outcome is known, though the body may go on. */
bool kf_reply_is_decided(const kf_reply *reply);

/* The reply as if it had not been streamed. An error that it holds is a failure. */
json_t *kf_reply_finish(kf_reply *reply, kf_retry *retry, GError **error);
/* The turn in such a reply. POSITION is its place in the chat. */
json_t *kf_reply_turn(const kf_model *model, json_t *reply, size_t position, GError **error);
