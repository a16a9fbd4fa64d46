#include "lib/search/builder.h"

#include <string.h>

#include "lib/search/store.h"

#define TRIGRAM_MASK (KF_OPAQUE - 1)
/* Source has some thousands. These two bound the memory that random bytes can take. */
#define MOST_TRIGRAMS_OF_BLOB 100000
#define MOST_TRIGRAMS 2000000
#define LONGEST_GAP 5
#define STRIDE 4096

typedef struct {
	guint8 *gaps;
	guint32 size, room;
	guint32 trigram;
	guint32 next; /* the blob after the latest one */
} postings;

struct kf_builder {
	char *folder;
	char name[KF_SEGMENT_NAME_SIZE];
	kf_draft *content;
	guint64 content_size, most_bytes;
	GArray *blobs;   /* kf_blob */
	GArray *lists;   /* postings */
	guint32 *places; /* for each trigram, 1 + its place in lists; mostly untouched pages */
};

/* Adds to FOUND the trigrams that SEEN lacks. WINDOW is the bytes that came before. */
static guint32 collect(GArray *found, guint64 *seen, guint32 window, const char *text, size_t size)
{
	guint32 fresh[STRIDE];
	unsigned count = 0;

	for (size_t i = 0; i < size; i++) {
		window = (window << 8 | (guint8)text[i]) & TRIGRAM_MASK;
		if (kf_bitmap_has(seen, window))
			continue;
		kf_bitmap_set(seen, window);
		fresh[count++] = window;
	}
	g_array_append_vals(found, fresh, count);
	return window;
}

static guint64 *empty_bitmap_of_thread(void)
{
	static GPrivate bitmap = G_PRIVATE_INIT(g_free);

	if (!g_private_get(&bitmap))
		g_private_set(&bitmap, g_new0(guint64, kf_bitmap_words(KF_OPAQUE)));
	return g_private_get(&bitmap);
}

GArray *kf_trigrams_of(const kflow_bytes *content)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(guint32));
	guint64 *seen = empty_bitmap_of_thread();
	guint32 window = '\n';

	for (size_t at = 0; at < content->size && found->len <= MOST_TRIGRAMS_OF_BLOB; at += STRIDE)
		window = collect(found, seen, window, content->data + at,
				 MIN(content->size - at, STRIDE));
	collect(found, seen, window, "\n", 1);
	for (unsigned i = 0; i < found->len; i++)
		seen[g_array_index(found, guint32, i) / 64] = 0;
	if (found->len > MOST_TRIGRAMS_OF_BLOB)
		g_array_index(g_array_set_size(found, 1), guint32, 0) = KF_OPAQUE;
	return found;
}

static void postings_clear(void *list)
{
	g_free(((postings *)list)->gaps);
}

kf_builder *kf_builder_new(const char *folder, guint64 most_bytes)
{
	kf_builder *builder = g_new0(kf_builder, 1);

	g_snprintf(builder->name, sizeof(builder->name), "%08x%08x", g_random_int(),
		   g_random_int());

	g_autofree char *path = kf_store_path(folder, builder->name, KF_CONTENT_SUFFIX);
	builder->folder = g_strdup(folder);
	builder->content = kf_draft_new(path, ~kf_segment_seed(builder->name));
	builder->most_bytes = most_bytes;
	builder->blobs = g_array_new(FALSE, FALSE, sizeof(kf_blob));
	builder->lists = g_array_new(FALSE, FALSE, sizeof(postings));
	g_array_set_clear_func(builder->lists, postings_clear);
	builder->places = g_new0(guint32, KF_OPAQUE + 1);
	return builder;
}

void kf_builder_free(kf_builder *builder)
{
	kf_draft_free(builder->content);
	g_array_unref(builder->blobs);
	g_array_unref(builder->lists);
	g_free(builder->places);
	g_free(builder->folder);
	g_free(builder);
}

static postings *postings_of(kf_builder *builder, guint32 trigram)
{
	guint32 *place = &builder->places[trigram];

	if (!*place)
		*place = g_array_append_vals(builder->lists, &(postings){ .trigram = trigram }, 1)
				 ->len;
	return &g_array_index(builder->lists, postings, *place - 1);
}

static void post(postings *list, guint32 blob)
{
	guint32 gap = blob - list->next;

	if (list->room - list->size < LONGEST_GAP) {
		list->room = list->room * 2 + 24;
		list->gaps = g_realloc(list->gaps, list->room);
	}
	for (; gap >= 0x80; gap >>= 7)
		list->gaps[list->size++] = gap | 0x80;
	list->gaps[list->size++] = gap;
	list->next = blob + 1;
}

bool kf_builder_add(kf_builder *builder, const guint8 *id, const kflow_bytes *content,
		    const GArray *trigrams)
{
	kf_blob blob = { .offset = builder->content_size, .size = content->size };

	for (unsigned i = 0; i < trigrams->len; i++)
		post(postings_of(builder, g_array_index(trigrams, guint32, i)),
		     builder->blobs->len);
	memcpy(blob.id, id, KF_RAW_ID_SIZE);
	g_array_append_val(builder->blobs, blob);
	kf_draft_write(builder->content, content->data, content->size + 1);
	builder->content_size += content->size + 1;
	return builder->content_size < builder->most_bytes && builder->lists->len < MOST_TRIGRAMS &&
	       !kf_draft_has_failed(builder->content);
}

static int by_id(const void *a, const void *b, void *blobs)
{
	return memcmp(((kf_blob *)blobs)[*(const guint32 *)a].id,
		      ((kf_blob *)blobs)[*(const guint32 *)b].id, KF_RAW_ID_SIZE);
}

static void write_blobs(const GArray *blobs, kf_draft *index)
{
	g_autoptr(GArray) ranks = g_array_sized_new(FALSE, FALSE, sizeof(guint32), blobs->len);

	for (guint32 i = 0; i < blobs->len; i++)
		g_array_append_val(ranks, i);
	g_array_sort_with_data(ranks, by_id, blobs->data);
	kf_draft_write(index, blobs->data, blobs->len * sizeof(kf_blob));
	kf_draft_write(index, ranks->data, ranks->len * sizeof(guint32));
}

static int by_trigram(const void *a, const void *b)
{
	return (int)((const postings *)a)->trigram - (int)((const postings *)b)->trigram;
}

static void write_trigrams(GArray *lists, unsigned blobs, kf_draft *index)
{
	size_t bitmap_size = kf_bitmap_words(blobs) * sizeof(guint64);
	g_autofree guint64 *bitmap = g_malloc(bitmap_size);

	g_array_sort(lists, by_trigram);
	for (guint32 i = 0, offset = 0; i < lists->len; i++) {
		const postings *list = &g_array_index(lists, postings, i);
		kf_trigram trigram = { list->trigram, offset, MIN(list->size, bitmap_size) };

		kf_draft_write(index, &trigram, sizeof(trigram));
		offset += trigram.size;
	}
	for (unsigned i = 0; i < lists->len; i++) {
		const postings *list = &g_array_index(lists, postings, i);

		if (list->size < bitmap_size) {
			kf_draft_write(index, list->gaps, list->size);
			continue;
		}
		kf_postings_decode(list->gaps, list->size, blobs, memset(bitmap, 0, bitmap_size));
		kf_draft_write(index, bitmap, bitmap_size);
	}
}

/* The index comes last, so whoever finds it finds the content too. */
bool kf_builder_publish(kf_builder *builder, GError **error)
{
	g_autofree char *path = kf_store_path(builder->folder, builder->name, KF_INDEX_SUFFIX);
	const kf_segment_header header = { builder->blobs->len, builder->lists->len };

	if (!kf_draft_publish(builder->content, error))
		return false;

	g_autoptr(kf_draft) index = kf_draft_new(path, kf_segment_seed(builder->name));
	kf_draft_write(index, &header, sizeof(header));
	write_blobs(builder->blobs, index);
	write_trigrams(builder->lists, header.blobs, index);
	return kf_draft_publish(index, error);
}
