/* Picks a guest's messages out of what arrives on one port. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "sandbox/guest/protocol.h"

typedef struct {
	enum kf_frame_type type;
	size_t size;
	char payload[]; /* followed by a NUL */
} kf_guest_message;

/* A zeroed one, but for SPELT, is ready for use. */
typedef struct {
	bool spelt; /* as on a serial port */

	struct kf_frame header;
	kf_guest_message *message; /* once the header is whole */
	size_t filled;             /* of the header, then of the payload */
	bool started;
	unsigned value, digits_wanted;
} kf_decoder;

/* Adds whole messages to MESSAGES, and what belongs to none to TEXT. */
void kf_decoder_feed(kf_decoder *decoder, const guint8 *bytes, size_t size, GQueue *messages,
		     GString *text);
void kf_decoder_reset(kf_decoder *decoder);
