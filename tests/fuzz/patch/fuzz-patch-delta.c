/* Any bytes as a binary delta. Mutation alone would never get them through deflate and base 85. */
#include <zlib.h>

#include "fuzz.h"
#include "workspace/patch/binary.h"

static void append_line(GString *text, const guchar *group, size_t size)
{
	static const char signs[] = "!#$%&()*+-;<=>?@^_`{|}~";
	guint32 word = 0;
	char digits[5];

	for (size_t i = 0; i < 4; i++)
		word = word << 8 | (i < size ? group[i] : 0);
	for (int i = 4; i >= 0; i--, word /= 85) {
		int n = (int)(word % 85);

		digits[i] = (char)(n < 10   ? '0' + n
				   : n < 36 ? 'A' + n - 10
				   : n < 62 ? 'a' + n - 36
					    : signs[n - 62]);
	}
	g_string_append_printf(text, "%c%.5s\n", (int)('A' + size - 1), digits);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uLongf packed_size = compressBound(size);
	g_autofree guchar *packed = g_malloc(packed_size);
	g_autoptr(GString) text = g_string_new(NULL);

	compress2(packed, &packed_size, data, size, Z_NO_COMPRESSION);
	for (size_t i = 0; i < packed_size; i += 4)
		append_line(text, packed + i, MIN(4, packed_size - i));

	kf_binary binary = { .size = size, .encoded = { text->str, text->len } };
	kf_span old = { "0123456789", 10 };
	g_autoptr(GBytes) literal = kf_binary_apply(&binary, old, NULL);
	g_assert(literal &&
		 kf_span_equal(kf_span_of(literal), (kf_span){ (const char *)data, size }));

	binary.is_delta = true;
	g_bytes_unref(kf_binary_apply(&binary, old, NULL));
	return 0;
}
