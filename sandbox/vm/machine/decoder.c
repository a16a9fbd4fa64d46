#include "sandbox/vm/machine/decoder.h"

#include <string.h>

void kf_decoder_reset(kf_decoder *decoder)
{
	g_free(decoder->message);
	*decoder = (kf_decoder){ .spelt = decoder->spelt };
}

static void begin_payload(kf_decoder *decoder)
{
	if (decoder->header.size > KF_PAYLOAD_LIMIT) {
		kf_decoder_reset(decoder);
		return;
	}
	decoder->message = g_malloc0(sizeof(kf_guest_message) + decoder->header.size + 1);
	decoder->message->type = decoder->header.type;
	decoder->message->size = decoder->header.size;
	decoder->filled = 0;
}

/* Takes bytes up to the end of the header or the payload, and says how many. */
static size_t take(kf_decoder *decoder, const guint8 *bytes, size_t size, GQueue *messages)
{
	char *part = decoder->message ? decoder->message->payload : (char *)&decoder->header;
	size_t part_size = decoder->message ? decoder->message->size : sizeof(decoder->header);
	size_t count = MIN(size, part_size - decoder->filled);

	memcpy(part + decoder->filled, bytes, count);
	decoder->filled += count;
	if (!decoder->message && decoder->filled == part_size)
		begin_payload(decoder);
	if (decoder->message && decoder->filled == decoder->message->size) {
		g_queue_push_tail(messages, g_steal_pointer(&decoder->message));
		kf_decoder_reset(decoder);
	}
	return count;
}

/* Returns false if BYTE is no part of a message. */
static bool take_spelt(kf_decoder *decoder, guint8 byte, GQueue *messages)
{
	if (byte == KF_SERIAL_START) {
		kf_decoder_reset(decoder);
		decoder->started = true;
	} else if (decoder->started && (byte & ~3) == KF_SERIAL_LEAD) {
		decoder->value = byte & 3;
		decoder->digits_wanted = 2;
	} else if (decoder->digits_wanted && byte >= KF_SERIAL_DIGIT) {
		decoder->value = decoder->value << 3 | (byte & 7);
		if (!--decoder->digits_wanted)
			take(decoder, &(guint8){ decoder->value }, 1, messages);
	} else {
		return false;
	}
	return true;
}

void kf_decoder_feed(kf_decoder *decoder, const guint8 *bytes, size_t size, GQueue *messages,
		     GString *text)
{
	for (const guint8 *end = bytes + size; bytes < end;) {
		if (!decoder->spelt) {
			bytes += take(decoder, bytes, end - bytes, messages);
			continue;
		}
		if (!take_spelt(decoder, *bytes, messages))
			g_string_append_c(text, *bytes);
		bytes++;
	}
}
