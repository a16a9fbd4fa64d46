/* Writes a bundle a row at a time, so that memory does not grow with the run. */
#include "exchange/bundle.h"
#include "exchange/export.h"
#include "trajectory/aflow.h"

struct writer {
	kf_store *store;
	FILE *out;
	const kf_field *fields; /* or NULL for all */
	const char *separator;
};

static bool write_row(json_t *row, void *data, G_GNUC_UNUSED GError **error)
{
	struct writer *writer = data;
	g_autoptr(json_t) picked =
		writer->fields ? kf_fields_pick(writer->fields, row) : json_incref(row);
	g_autofree char *text = kf_json_dump(picked);

	fprintf(writer->out, "%s\n%s", writer->separator, text);
	writer->separator = ",";
	return true;
}

static bool write_blob(json_t *row, void *data, GError **error)
{
	struct writer *writer = data;
	const char *id = kf_json_string(row, "blob");
	g_autoptr(GBytes) content = kf_store_get_blob(writer->store, id, error);

	if (!content)
		return false;

	g_autofree char *encoded =
		g_base64_encode(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
	fprintf(writer->out, "%s\n\"%s\":\"%s\"", writer->separator, id, encoded);
	writer->separator = ",";
	return true;
}

/* How far a run is trusted is this store's affair. */
static char *dump_run(const json_t *run)
{
	g_autoptr(json_t) picked = kf_fields_pick(kf_run_fields, run);
	json_t *setup = json_copy(json_object_get(run, "setup")) ?: json_object();

	json_object_del(setup, KF_IMPORTED);
	json_object_set_new(picked, "setup", setup);
	return kf_json_dump(picked);
}

bool kf_export_json(kf_store *store, const json_t *run, FILE *out, GError **error)
{
	static const struct {
		const char *opening, *sql;
		kf_row_visitor *write;
		const kf_field *fields;
	} parts[] = {
		{ ",\n\"spans\":[", "SELECT * FROM spans WHERE run = :number ORDER BY seq",
		  write_row, kf_span_fields },
		{ "\n],\n\"attachments\":[",
		  "SELECT seq, name, blob FROM attachments WHERE run = :number ORDER BY seq, name",
		  write_row, NULL },
		{ "\n],\n\"blobs\":{",
		  "SELECT blob FROM run_blobs WHERE run = :number ORDER BY blob", write_blob,
		  NULL },
	};
	g_autofree char *row = dump_run(run);

	/* One snapshot of a run that may still be going, which keeps no writer waiting. */
	if (!kf_store_execute(store, "BEGIN DEFERRED", NULL, error))
		return false;
	g_autoptr(kf_transaction) snapshot = store;

	fprintf(out, "{\"format\":\"%s\",\"version\":%d,\n\"run\":%s", KF_BUNDLE_FORMAT,
		KF_BUNDLE_VERSION, row);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		struct writer writer = { snapshot, out, parts[i].fields, "" };

		fputs(parts[i].opening, out);
		if (!kf_store_each(snapshot, parts[i].sql, run, parts[i].write, &writer, error))
			return false;
	}
	fputs("\n}}\n", out);
	return true;
}
