#include "lib/mail/stream.h"

#include <archive.h>
#include <errno.h>

#define BLOCK_SIZE (256 << 10)

struct kf_stream {
	struct archive *archive;
	kf_stream_source *source;
	void *data;
	kf_span block; /* what is left of the bytes that libarchive has lent */
	kf_span line;
	GString *joined; /* a line that spans blocks */
	bool is_unread, has_ended;
	char *error;
};

static kf_stream *allocate(void)
{
	kf_stream *stream = g_new0(kf_stream, 1);

	stream->joined = g_string_new(NULL);
	stream->archive = archive_read_new();
	archive_read_support_filter_gzip(stream->archive);
	archive_read_support_filter_xz(stream->archive);
	archive_read_support_filter_zstd(stream->archive);
	archive_read_support_format_empty(stream->archive);
	archive_read_support_format_raw(stream->archive);
	return stream;
}

static bool goes_on(kf_stream *stream, int status)
{
	stream->has_ended = status != ARCHIVE_OK;
	if (stream->has_ended && status != ARCHIVE_EOF)
		stream->error = g_strdup(archive_errno(stream->archive) > 0 &&
							 archive_errno(stream->archive) != EILSEQ
						 ? g_strerror(archive_errno(stream->archive))
						 : "it is cut short or damaged");
	return !stream->has_ended;
}

static kf_stream *start(kf_stream *stream, int status)
{
	struct archive_entry *entry;

	if (goes_on(stream, status))
		goes_on(stream, archive_read_next_header(stream->archive, &entry));
	return stream;
}

static la_ssize_t read_source(G_GNUC_UNUSED struct archive *archive, void *data, const void **bytes)
{
	kf_stream *stream = data;

	return stream->source(stream->data, bytes);
}

kf_stream *kf_stream_new(kf_stream_source *source, void *data)
{
	kf_stream *stream = allocate();

	stream->source = source;
	stream->data = data;
	return start(stream, archive_read_open(stream->archive, stream, NULL, read_source, NULL));
}

kf_stream *kf_stream_of_file(const char *path)
{
	kf_stream *stream = allocate();

	return start(stream, archive_read_open_filename(stream->archive, path, BLOCK_SIZE));
}

kf_stream *kf_stream_of_bytes(kf_span bytes)
{
	kf_stream *stream = allocate();

	return start(stream, archive_read_open_memory(stream->archive, bytes.at, bytes.size));
}

void kf_stream_free(kf_stream *stream)
{
	if (!stream)
		return;
	archive_read_free(stream->archive);
	g_string_free(stream->joined, TRUE);
	g_free(stream->error);
	g_free(stream);
}

static bool has_bytes(kf_stream *stream)
{
	la_int64_t offset;

	while (!stream->block.size && !stream->has_ended)
		goes_on(stream,
			archive_read_data_block(stream->archive, (const void **)&stream->block.at,
						&stream->block.size, &offset));
	return !stream->has_ended;
}

static kf_span read_line(kf_stream *stream)
{
	GString *joined = g_string_truncate(stream->joined, 0);

	while (has_bytes(stream)) {
		kf_span piece = kf_span_take_raw(&stream->block);
		bool is_last = kf_span_ends(piece, "\n");

		if (is_last && !joined->len)
			return piece;
		g_string_append_len(joined, piece.at,
				    MIN(piece.size, KF_LONGEST_LINE - joined->len));
		if (is_last)
			break;
	}
	return (kf_span){ joined->str, stream->error ? 0 : joined->len };
}

kf_span kf_stream_line(kf_stream *stream)
{
	if (!stream->is_unread)
		stream->line = read_line(stream);
	stream->is_unread = false;
	return stream->line;
}

void kf_stream_unread(kf_stream *stream, size_t skip)
{
	stream->line = kf_span_from(stream->line, skip);
	stream->is_unread = true;
}

const char *kf_stream_error(const kf_stream *stream)
{
	return stream->error;
}
