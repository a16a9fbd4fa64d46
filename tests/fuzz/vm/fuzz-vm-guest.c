/* All that a guest can say: on a serial port, and as the files of a build. */
#include "fuzz.h"
#include "sandbox/vm/machine/tree.h"
#include "sandbox/vm/scratch.h"

static void write_tree(const GQueue *messages)
{
	g_autoptr(kf_scratch) folder = kf_scratch_new(g_get_tmp_dir(), NULL);
	g_autofree char *inside = kf_scratch_add_folder(folder, NULL);
	g_autoptr(kf_tree_writer) writer = kf_tree_writer_new(inside, NULL);

	for (GList *link = messages->head; link; link = link->next)
		if (!kf_tree_writer_take(writer, link->data, NULL))
			break;

	g_autoptr(GDir) around = g_dir_open(folder->path, 0, NULL);
	g_assert(g_dir_read_name(around) && !g_dir_read_name(around));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int spelt = 0; spelt < 2; spelt++) {
		g_autoptr(kf_console) console = kf_console_new(NULL, NULL);
		g_autoptr(GString) text = g_string_new(NULL);
		kf_decoder decoder = { .spelt = spelt };
		GQueue messages = G_QUEUE_INIT;

		kf_decoder_feed(&decoder, data, size, &messages, text);
		kf_decoder_reset(&decoder);
		kf_console_add(console, text->str, text->len);
		json_decref(kf_console_finish(console));
		if (messages.length)
			write_tree(&messages);
		g_queue_clear_full(&messages, g_free);
	}
	return 0;
}
