#include "sandbox/vm/machine/orders.h"

#include <string.h>
#include <sys/random.h>

#include "sandbox/vm/machine/initramfs.h"

static void add_word(GString *payload, const char *word)
{
	g_string_append_len(payload, word, strlen(word) + 1);
}

static void add_words(GString *payload, const json_t *words)
{
	kf_json_each(word, words)
		add_word(payload, json_string_value(word));
}

static void send_sync(kf_guest *guest)
{
	struct kf_sync sync = { .microseconds = g_get_real_time() };

	if (getentropy(sync.entropy, sizeof(sync.entropy)) == 0)
		kf_guest_send(guest, KF_SYNC, &sync, sizeof(sync));
}

static void send_setup(kf_guest *guest, const json_t *step)
{
	g_autoptr(GString) payload = g_string_new(NULL);

	add_words(payload, json_object_get(step, "Words"));
	kf_guest_send(guest, kf_json_int(step, "Type"), payload->str, payload->len);
}

static bool send_file(kf_guest *guest, const json_t *file, const json_t *stored, GError **error)
{
	g_autofree char *path =
		g_canonicalize_filename(kf_json_string(file, "Name"), KF_GUEST_FOLDER);
	g_autoptr(GString) words = g_string_new(NULL);
	const char *id = kf_json_string(file, "Id");
	bool is_stored = id && json_object_get(stored, id);

	if (is_stored)
		add_word(words, id);
	add_word(words, path);
	kf_guest_send(guest, is_stored ? KF_TAKE_FILE : KF_NEW_FILE, words->str, words->len);
	if (is_stored)
		return true;

	g_autoptr(GBytes) content = kf_machine_file_content(file, error);
	size_t size = 0;
	const char *data = content ? g_bytes_get_data(content, &size) : NULL;

	for (size_t at = 0; at < size; at += KF_PAYLOAD_LIMIT)
		kf_guest_send(guest, KF_DATA, data + at, MIN(size - at, KF_PAYLOAD_LIMIT));
	return content;
}

static bool send_command(kf_guest *guest, const json_t *job, guint64 output_head, GError **error)
{
	const json_t *env = json_object_get(job, "Env");
	struct kf_run run = { output_head, json_array_size(env), kf_json_bool(job, "Repeat") };
	g_autoptr(GString) payload = g_string_new_len((const char *)&run, sizeof(run));

	add_word(payload, kf_json_string(job, "Root"));
	add_word(payload, kf_json_string(job, "Folder"));
	add_words(payload, env);
	add_words(payload, json_object_get(job, "Command"));
	if (payload->len > KF_PAYLOAD_LIMIT)
		return kf_fail(error, KF_ERROR_MISTAKE,
			       "the command and its environment take more than 1 MiB");
	kf_guest_send(guest, KF_RUN, payload->str, payload->len);
	return true;
}

bool kf_orders_send(kf_guest *guest, const json_t *job, guint64 output_head, GError **error)
{
	send_sync(guest);
	kf_json_each(step, json_object_get(job, "Setup"))
		send_setup(guest, step);
	kf_json_each(file, json_object_get(job, "Files"))
		if (!send_file(guest, file, json_object_get(job, "Stored"), error))
			return false;
	return send_command(guest, job, output_head, error);
}
