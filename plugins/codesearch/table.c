#include "table.h"

#include <string.h>
#include <zlib.h>

#define MAGIC "kflow names " TABLE_VERSION
#define MARKS_PER_BUCKET 128

/* Then come the buckets, the marks, the entries and the paths. */
struct header {
	char magic[16];
	uint32_t entry_count, bucket_count, mark_count, paths_size;
};

struct bucket {
	uint32_t start, count;
	uint64_t checksum;
};

/* Returns the size of the whole file. */
static size_t lay_out(table *self, const struct header *head)
{
	size_t marks = sizeof(*head) + (size_t)head->bucket_count * sizeof(struct bucket);
	size_t entries = marks + (size_t)head->mark_count * sizeof(mark);
	size_t paths = entries + (size_t)head->entry_count * sizeof(table_entry);

	if (self) {
		self->entry_count = head->entry_count;
		self->bucket_count = head->bucket_count;
		self->mark_count = head->mark_count;
		self->paths_size = head->paths_size;
		self->buckets = (const void *)(head + 1);
		self->marks = (const void *)((const char *)head + marks);
		self->entries = (const void *)((const char *)head + entries);
		self->paths = (const char *)head + paths;
	}
	return paths + head->paths_size;
}

static bool is_table(const char *data, size_t size)
{
	const struct header *head = (const void *)data;

	return size > sizeof(*head) && memcmp(head->magic, MAGIC, sizeof(MAGIC)) == 0 &&
	       head->bucket_count && head->paths_size && lay_out(NULL, head) == size &&
	       !data[size - 1];
}

table *table_open(const char *path)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, NULL);
	const char *data = mapped ? g_mapped_file_get_contents(mapped) : NULL;

	if (!data || !is_table(data, g_mapped_file_get_length(mapped)))
		return NULL;

	table *self = g_new(table, 1);
	lay_out(self, (const void *)data);
	self->mapped = g_steal_pointer(&mapped);
	return self;
}

void table_free(table *self)
{
	if (self)
		g_mapped_file_unref(self->mapped);
	g_free(self);
}

static const char *unchecked_path(const table *self, unsigned number)
{
	return self->paths + MIN(self->entries[number].path, self->paths_size - 1);
}

/* Checksums start from the piece's number, so that neither zeros nor a misplaced piece pass. */
static uint32_t checksum_of_entry(const table *self, unsigned number)
{
	const table_entry *entry = &self->entries[number];
	const char *path = unchecked_path(self, number);

	return crc32_z(crc32_z(number + 1, (const Bytef *)entry->id, sizeof(entry->id)),
		       (const Bytef *)path, strlen(path));
}

/* It takes in the count, or the checksum of an empty bucket would be a mere small number. */
static uint32_t checksum_of_bucket(const table *self, unsigned number)
{
	const struct bucket *bucket = &self->buckets[number];

	return crc32_z(crc32_z(number + 1, (const Bytef *)&bucket->count, sizeof(bucket->count)),
		       (const Bytef *)(self->marks + bucket->start), bucket->count * sizeof(mark));
}

unsigned table_seek(const table *self, const char *path)
{
	unsigned low = 0, high = self->entry_count;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if (strcmp(unchecked_path(self, middle), path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const char *table_path(const table *self, unsigned number)
{
	if (number >= self->entry_count ||
	    self->entries[number].checksum != checksum_of_entry(self, number))
		return NULL;
	return unchecked_path(self, number);
}

const mark *table_bucket(const table *self, unsigned number, unsigned *count)
{
	const struct bucket *bucket = &self->buckets[number];

	if ((uint64_t)bucket->start + bucket->count > self->mark_count ||
	    bucket->checksum != checksum_of_bucket(self, number))
		return NULL;
	*count = bucket->count;
	return self->marks + bucket->start;
}

static void fill_buckets(const table *self, const GArray *marks)
{
	struct bucket *buckets = (struct bucket *)self->buckets;
	const mark *given = (const mark *)marks->data;

	for (unsigned i = 0; i < marks->len; i++)
		buckets[given[i].hash % self->bucket_count].count++;
	for (unsigned i = 0, start = 0; i < self->bucket_count; i++) {
		buckets[i].start = start;
		start += buckets[i].count;
		buckets[i].count = 0;
	}
	for (unsigned i = 0; i < marks->len; i++) {
		struct bucket *bucket = &buckets[given[i].hash % self->bucket_count];

		((mark *)self->marks)[bucket->start + bucket->count++] = given[i];
	}
	for (unsigned i = 0; i < self->bucket_count; i++)
		buckets[i].checksum = checksum_of_bucket(self, i);
}

static void fill_entries(const table *self, const GPtrArray *files)
{
	char *path = (char *)self->paths;

	for (unsigned i = 0; i < files->len; i++) {
		table_entry *entry = (table_entry *)&self->entries[i];
		const kf_file *file = files->pdata[i];

		entry->path = path - self->paths;
		g_strlcpy(entry->id, file->id, sizeof(entry->id));
		path = stpcpy(stpcpy(path, file->path), file->mode == KFLOW_MODE_FOLDER ? "/" : "");
		path++;
		entry->checksum = checksum_of_entry(self, i);
	}
}

bool table_write(const char *path, const GPtrArray *files, const GArray *marks, GError **error)
{
	struct header head = { MAGIC, files->len, marks->len / MARKS_PER_BUCKET + 1, marks->len,
			       1 };
	table self;

	for (unsigned i = 0; i < files->len; i++)
		head.paths_size += strlen(((kf_file *)files->pdata[i])->path) + sizeof("/");

	size_t size = lay_out(NULL, &head);
	g_autofree struct header *data = g_malloc0(size);

	*data = head;
	lay_out(&self, data);
	fill_buckets(&self, marks);
	fill_entries(&self, files);
	return g_file_set_contents_full(path, (char *)data, size, G_FILE_SET_CONTENTS_CONSISTENT,
					0600, error);
}
