#include "vectors.h"

#include <math.h>

#define BUGS_PER_REQUEST 64
#define NEAREST 20
#define SAME_MODEL 0.99
#define MOST_DIMENSIONS 65536

/* Nothing tells a plugin the model's name, but one model always gives this the same vector. */
#define PROBE "The kernel crashed because memory was used after it was freed."

typedef struct {
	const gint8 *values;
	size_t size;
} vector;

static GBytes *quantise(const json_t *numbers)
{
	size_t size = MIN(json_array_size(numbers), MOST_DIMENSIONS);
	gint8 *values = g_new(gint8, size);
	double largest = DBL_MIN;

	for (size_t i = 0; i < size; i++)
		largest = MAX(largest, fabs(json_number_value(json_array_get(numbers, i))));
	for (size_t i = 0; i < size; i++)
		values[i] =
			(gint8)lrint(json_number_value(json_array_get(numbers, i)) / largest * 127);
	return g_bytes_new_take(values, size);
}

static vector vector_of(GBytes *bytes)
{
	return (vector){ g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes) };
}

static vector vector_in(kf_row *row, int column)
{
	vector stored;

	stored.values = kf_row_blob(row, column, &stored.size);
	return stored;
}

/* The compiler makes SIMD of a loop whose length it knows. */
static int dot(const gint8 *a, const gint8 *b, size_t size)
{
	enum {
		LANES = 32
	};
	int sum = 0;
	size_t done = 0;

	for (; done + LANES <= size; done += LANES)
		for (size_t i = 0; i < LANES; i++)
			sum += a[done + i] * b[done + i];
	for (; done < size; done++)
		sum += a[done] * b[done];
	return sum;
}

static double length_of(vector a)
{
	return sqrt(MAX(1, dot(a.values, a.values, a.size)));
}

/* The cosine, times the length of A. */
static double closeness(vector a, vector b)
{
	return a.size == b.size ? dot(a.values, b.values, a.size) / length_of(b) : 0;
}

static bool is_stored_model(kf_memory *memory, vector probe)
{
	kf_each_row(row, memory, "SELECT probe FROM recall_state", "")
		return closeness(probe, vector_in(row, 0)) / length_of(probe) > SAME_MODEL;
	return false;
}

/* Takes STRINGS. Returns a GBytes for each, or NULL. */
static GPtrArray *embed(kflow_call *call, json_t *texts)
{
	json_auto_t *owned = texts;
	json_auto_t *answers = kflow_embed(call, owned);

	if (!answers)
		return NULL;

	GPtrArray *vectors = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

	for (size_t i = 0; i < json_array_size(answers); i++)
		g_ptr_array_add(vectors, quantise(json_array_get(answers, i)));
	return vectors;
}

bool vectors_wanted(kflow_call *call)
{
	g_autoptr(GPtrArray) none = embed(call, json_array());

	/* A model that cannot work is still wanted, so that the user hears what is wrong with it.
	 */
	return none || !g_str_has_prefix(kflow_error(call), "there is no model");
}

static bool adopt_model(kflow_call *call, kf_memory *memory)
{
	g_autoptr(GPtrArray) vectors = embed(call, json_pack("[s]", PROBE));

	if (!vectors)
		return false;

	vector probe = vector_of(vectors->pdata[0]);

	if (is_stored_model(memory, probe))
		return true;
	kf_memory_begin(memory);
	kf_memory_script(memory, "DELETE FROM recall_vectors");
	kf_memory_run(memory, "UPDATE recall_state SET probe = ?", "b", probe.values, probe.size);
	return kf_memory_commit(memory);
}

/* A row may have been replaced while the model was at work, so each is found by its texts too. */
static void store(kf_memory *memory, gint64 number, const json_t *texts, const GPtrArray *vectors,
		  unsigned first)
{
	vector crash = vector_of(vectors->pdata[first]), fix = vector_of(vectors->pdata[first + 1]);

	kf_memory_run(
		memory,
		"INSERT OR REPLACE INTO recall_vectors SELECT number, ?, ? FROM recall_details "
		"WHERE number = ? AND crash = ? AND fix = ?",
		"bblss", crash.values, crash.size, fix.values, fix.size, number,
		json_string_value(json_array_get(texts, first)),
		json_string_value(json_array_get(texts, first + 1)));
}

/* Embeds some of the bugs above *LAST, and moves that on. Returns how many, or -1. */
static int embed_batch(kflow_call *call, kf_memory *memory, gint64 *last)
{
	json_auto_t *texts = json_array();
	gint64 numbers[BUGS_PER_REQUEST];
	int count = 0;

	kf_each_row(
		row, memory,
		"SELECT number, crash, fix FROM recall_details WHERE number > ? AND number NOT IN "
		"(SELECT number FROM recall_vectors) ORDER BY number LIMIT ?",
		"li", *last, BUGS_PER_REQUEST) {
		*last = numbers[count++] = kf_row_int(row, 0);
		json_array_append_new(texts, json_string(kf_row_text(row, 1)));
		json_array_append_new(texts, json_string(kf_row_text(row, 2)));
	}
	if (!count)
		return kf_memory_ok(memory) ? 0 : -1;

	g_autoptr(GPtrArray) vectors = embed(call, json_incref(texts));

	if (!vectors || !kf_memory_begin(memory))
		return -1;
	for (int i = 0; i < count; i++)
		store(memory, numbers[i], texts, vectors, 2 * i);
	return kf_memory_commit(memory) ? count : -1;
}

bool vectors_update(kflow_call *call, kf_memory *memory, unsigned *embedded)
{
	gint64 last = 0;
	int count;

	if (!adopt_model(call, memory))
		return false;
	while ((count = embed_batch(call, memory, &last)) > 0) {
		*embedded += count;
		kflow_progress(call, "embedded %u bugs", *embedded);
	}
	return count == 0;
}

/* Models differ in how their cosines spread, so only the order is kept. */
static void keep_ranks(GPtrArray *bugs, size_t offset)
{
	view_sort(bugs, offset);
	for (unsigned i = 0; i < bugs->len; i++)
		G_STRUCT_MEMBER(double, bugs->pdata[i], offset) = i < NEAREST ? 2.0 / (2 + i) : 0;
}

static unsigned compare_all(const view *in, vector crash)
{
	g_autoptr(GPtrArray) compared = g_ptr_array_new();

	kf_each_row(row, in->memory, "SELECT number, crash, fix FROM recall_vectors", "") {
		instance *bug = view_bug(in, kf_row_int(row, 0));

		if (!bug)
			continue;
		bug->by_crash = closeness(crash, vector_in(row, 1));
		bug->by_fix = closeness(crash, vector_in(row, 2));
		g_ptr_array_add(compared, bug);
	}
	keep_ranks(compared, offsetof(instance, by_crash));
	keep_ranks(compared, offsetof(instance, by_fix));
	return compared->len;
}

char *vectors_compare(kflow_call *call, const view *in, const char *summary)
{
	g_autoptr(GPtrArray) vectors = embed(call, json_pack("[ss]", PROBE, summary));

	if (!vectors)
		return g_strdup_printf("Vectors were not used: %s.", kflow_error(call));
	if (!is_stored_model(in->memory, vector_of(vectors->pdata[0])) ||
	    !compare_all(in, vector_of(vectors->pdata[1])))
		return g_strdup(
			"Vectors were not used, because the memory has none from this model. "
			"`kflow tool memory-index` makes them.");
	return NULL;
}
