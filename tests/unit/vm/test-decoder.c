#include <string.h>

#include "sandbox/vm/machine/decoder.h"

static GByteArray *random_message(GRand *rand, GByteArray *payload)
{
	struct kf_frame header = { KF_OUTPUT, g_rand_int_range(rand, 0, 300) };
	GByteArray *message =
		g_byte_array_append(g_byte_array_new(), (guint8 *)&header, sizeof(header));

	for (size_t i = 0; i < header.size; i++)
		g_byte_array_append(payload, &(guint8){ g_rand_int(rand) }, 1);
	return g_byte_array_append(message, payload->data + payload->len - header.size,
				   header.size);
}

/* Adds BYTE to the line, perhaps after something that the kernel printed. */
static void transmit(GRand *rand, GString *line, GString *printed, guint8 byte)
{
	static const char text[] = "BUG: caf\xc3\xa9 \xf0\x9f\x90\xa7\n";

	if (g_rand_int_range(rand, 0, 40) == 0) {
		g_string_append(line, text);
		g_string_append(printed, text);
	}
	g_string_append_c(line, byte);
}

static void spell(GRand *rand, const GByteArray *message, GString *line, GString *printed)
{
	transmit(rand, line, printed, KF_SERIAL_START);
	for (size_t i = 0; i < message->len; i++) {
		transmit(rand, line, printed, KF_SERIAL_LEAD | message->data[i] >> 6);
		transmit(rand, line, printed, KF_SERIAL_DIGIT | (message->data[i] >> 3 & 7));
		transmit(rand, line, printed, KF_SERIAL_DIGIT | (message->data[i] & 7));
	}
}

static void test_messages_and_text_come_apart(const void *spelt)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(7);
	g_autoptr(GByteArray) sent = g_byte_array_new();
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GString) printed = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GString) received = g_string_new(NULL);
	kf_decoder decoder = { .spelt = spelt };
	GQueue messages = G_QUEUE_INIT;

	for (int i = 0; i < 500; i++) {
		g_autoptr(GByteArray) message = random_message(rand, sent);

		if (spelt)
			spell(rand, message, line, printed);
		else
			g_string_append_len(line, (char *)message->data, message->len);
	}
	for (size_t at = 0, size; at < line->len; at += size) {
		size = g_rand_int_range(rand, 1, 50);
		size = MIN(size, line->len - at);
		kf_decoder_feed(&decoder, (guint8 *)line->str + at, size, &messages, text);
	}

	g_assert_cmpuint(messages.length, ==, 500);
	for (kf_guest_message *message; (message = g_queue_pop_head(&messages)); g_free(message))
		g_string_append_len(received, message->payload, message->size);
	g_assert_cmpmem(received->str, received->len, sent->data, sent->len);
	g_assert_cmpstr(text->str, ==, printed->str);
}

static void test_a_broken_message_costs_only_itself(void)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	g_autoptr(GByteArray) payload = g_byte_array_new();
	g_autoptr(GByteArray) message = random_message(rand, payload);
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	kf_decoder decoder = { .spelt = true };
	GQueue messages = G_QUEUE_INIT;

	spell(rand, message, line, text);
	kf_decoder_feed(&decoder, (guint8 *)line->str, line->len / 2, &messages, text);
	kf_decoder_feed(&decoder, (guint8 *)line->str, line->len, &messages, text);

	g_autofree kf_guest_message *whole = g_queue_pop_head(&messages);
	g_assert_cmpmem(whole->payload, whole->size, payload->data, payload->len);
	g_assert_cmpuint(messages.length, ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/decoder/serial", "", test_messages_and_text_come_apart);
	g_test_add_data_func("/decoder/virtio", NULL, test_messages_and_text_come_apart);
	g_test_add_func("/decoder/broken", test_a_broken_message_costs_only_itself);
	return g_test_run();
}
