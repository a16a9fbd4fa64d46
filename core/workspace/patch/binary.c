#include "workspace/patch/binary.h"

#define ZLIB_CONST
#include <zlib.h>

#define ZLIB_OR_GZIP (MAX_WBITS + 32)

GBytes *kf_inflate(kf_span packed, size_t limit, GError **error)
{
	z_stream stream = { .next_in = (const Bytef *)packed.at, .avail_in = packed.size };
	g_autoptr(GString) plain = g_string_new(NULL);
	int status = inflateInit2(&stream, ZLIB_OR_GZIP);

	while (status == Z_OK && plain->len <= limit) {
		char chunk[16384];

		stream.next_out = (Bytef *)chunk;
		stream.avail_out = sizeof(chunk);
		status = inflate(&stream, Z_NO_FLUSH);
		g_string_append_len(plain, chunk, sizeof(chunk) - stream.avail_out);
		/* Gzip files may be joined with cat. */
		if (status == Z_STREAM_END && stream.avail_in && *stream.next_in == 0x1f)
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);

	if (plain->len > limit) {
		g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);

		kf_fail(error, KF_ERROR_INPUT, "it unpacks to more than the limit of %s", size);
		return NULL;
	}
	if (status != Z_STREAM_END) {
		kf_fail(error, KF_ERROR_INPUT,
			"its compressed data is cut off or damaged; get it again");
		return NULL;
	}
	return g_string_free_to_bytes(g_steal_pointer(&plain));
}

static bool fail_damaged(GError **error)
{
	return kf_fail(error, KF_ERROR_INPUT,
		       "its binary data is cut off or damaged; get the patch again");
}

/* A line's first letter gives its number of bytes. 0 if it is no line of data. */
static size_t line_bytes(kf_span line)
{
	if (!line.size || !g_ascii_isalpha(line.at[0]))
		return 0;

	size_t count = g_ascii_isupper(line.at[0]) ? line.at[0] - 'A' + 1 : line.at[0] - 'a' + 27;
	return line.size == 1 + (count + 3) / 4 * 5 ? count : 0;
}

static bool read_block(kf_span *text, kf_binary *binary)
{
	kf_span rest = *text, line = kf_span_take(&rest);

	binary->is_delta = kf_span_skip(&line, "delta ");
	if ((!binary->is_delta && !kf_span_skip(&line, "literal ")) ||
	    !kf_span_number(&line, &binary->size))
		return false;

	kf_span start = rest;
	while (line_bytes(kf_span_peek(rest)))
		kf_span_take(&rest);
	binary->encoded = kf_span_between(start, rest);
	*text = rest;
	return binary->encoded.size && !kf_span_take(text).size;
}

bool kf_binary_read(kf_span *text, kf_file_diff *file, GError **error)
{
	file->is_binary = true;
	if (!read_block(text, &file->binary[KF_NEW]))
		return fail_damaged(error);
	/* The way back is optional. */
	read_block(text, &file->binary[KF_OLD]);
	return true;
}

static bool decode_line(kf_span line, GString *bytes)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
	size_t end = bytes->len + line_bytes(line);

	for (size_t group = 1; group < line.size; group += 5) {
		guint32 word = 0;

		for (size_t i = group; i < group + 5; i++) {
			const char *digit = strchr(digits, line.at[i]);

			if (!digit || !*digit)
				return false;
			word = word * 85 + (digit - digits);
		}
		word = GUINT32_TO_BE(word);
		g_string_append_len(bytes, (const char *)&word, sizeof(word));
	}
	g_string_truncate(bytes, end);
	return true;
}

static bool take_byte(kf_span *delta, size_t *byte)
{
	if (!delta->size)
		return false;
	*byte = (guchar)delta->at[0];
	*delta = kf_span_from(*delta, 1);
	return true;
}

static bool take_size(kf_span *delta, size_t *size)
{
	size_t byte;

	*size = 0;
	for (int shift = 0; shift <= 28 && take_byte(delta, &byte); shift += 7) {
		*size |= (byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return true;
	}
	return false;
}

/* A number of which only the bytes named by the bits of PRESENT are stored. */
static bool take_sparse(kf_span *delta, size_t present, size_t *number)
{
	*number = 0;
	for (int shift = 0; present; present >>= 1, shift += 8) {
		size_t byte = 0;

		if ((present & 1) && !take_byte(delta, &byte))
			return false;
		*number |= byte << shift;
	}
	return true;
}

/* Each instruction gives a piece of the old file, or of the delta itself. */
static bool take_piece(kf_span *delta, kf_span old, kf_span *piece)
{
	size_t code, offset, size;

	if (!take_byte(delta, &code) || !code)
		return false;
	if (!(code & 0x80)) {
		if (code > delta->size)
			return false;
		*piece = (kf_span){ delta->at, code };
		*delta = kf_span_from(*delta, code);
		return true;
	}
	if (!take_sparse(delta, code & 0xf, &offset) || !take_sparse(delta, code >> 4 & 7, &size))
		return false;
	size = size ? size : 0x10000;
	if (offset > old.size || size > old.size - offset)
		return false;
	*piece = (kf_span){ old.at + offset, size };
	return true;
}

static GBytes *apply_delta(kf_span delta, kf_span old)
{
	g_autoptr(GString) new = g_string_new(NULL);
	size_t old_size, new_size;

	if (!take_size(&delta, &old_size) || !take_size(&delta, &new_size) ||
	    old_size != old.size || new_size > KF_PATCH_SIZE_LIMIT)
		return NULL;
	while (delta.size) {
		kf_span piece;

		if (!take_piece(&delta, old, &piece) || piece.size > new_size - new->len)
			return NULL;
		kf_span_append(new, piece);
	}
	return new->len == new_size ? g_string_free_to_bytes(g_steal_pointer(&new)) : NULL;
}

static GBytes *unpack(const kf_binary *binary)
{
	g_autoptr(GString) packed = g_string_new(NULL);

	for (kf_span text = binary->encoded; text.size;)
		if (!decode_line(kf_span_take(&text), packed))
			return NULL;

	g_autoptr(GBytes) data =
		kf_inflate((kf_span){ packed->str, packed->len }, binary->size, NULL);
	return data && g_bytes_get_size(data) == binary->size ? g_steal_pointer(&data) : NULL;
}

GBytes *kf_binary_apply(const kf_binary *binary, kf_span old, GError **error)
{
	if (binary->size > KF_PATCH_SIZE_LIMIT) {
		kf_fail(error, KF_ERROR_INPUT, "it is larger than the limit of %d MiB",
			KF_PATCH_SIZE_LIMIT >> 20);
		return NULL;
	}

	g_autoptr(GBytes) data = unpack(binary);
	GBytes *new = data && binary->is_delta ? apply_delta(kf_span_of(data), old)
					       : g_steal_pointer(&data);
	if (!new)
		fail_damaged(error);
	return new;
}
