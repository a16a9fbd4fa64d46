/* A plugin's ELF headers. Any built plugin makes a good seed. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/util.h"
#include "fuzz.h"
#include "plugin/note.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	kf_autoclose int fd = memfd_create("plugin", 0);
	unsigned needs;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	kf_note_read(fd, &needs, NULL);
	return 0;
}
