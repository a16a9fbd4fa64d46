#include "plugin/note.h"

#include <kflow/plugin.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define NOTE_TYPE 1
#define NOTE_NAME "kflow"
#define KNOWN_NEEDS ((KFLOW_NEEDS_SHARED << 1) - 1)
/* Real files have a dozen segments and a handful of notes. */
#define MOST_SEGMENTS 256
#define MOST_NOTES 64

/* The linker's name for this program's own header. */
extern const ElfW(Ehdr) __ehdr_start;

static bool read_at(int fd, void *into, size_t size, guint64 offset)
{
	return offset < G_MAXINT64 && pread(fd, into, size, offset) == (ssize_t)size;
}

static bool check_header(int fd, ElfW(Ehdr) * header, GError **error)
{
	if (!read_at(fd, header, sizeof(*header), 0) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return kf_fail(error, KF_ERROR_FAILED, "it is not a shared object");
	if (memcmp(header->e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
	    header->e_machine != __ehdr_start.e_machine)
		return kf_fail(error, KF_ERROR_FAILED, "it was built for another kind of machine");
	return true;
}

static guint64 round_up(guint64 size, guint64 step)
{
	return (size + step - 1) / step * step;
}

static bool find_in_segment(int fd, const ElfW(Phdr) * segment, struct kflow_note *note)
{
	const guint64 step = segment->p_align == 8 ? 8 : 4;
	guint64 at = 0;

	for (int i = 0; i < MOST_NOTES && at + sizeof(*note) <= segment->p_filesz; i++) {
		if (!read_at(fd, note, sizeof(*note), segment->p_offset + at))
			return false;
		if (note->type == NOTE_TYPE && note->name_size == sizeof(NOTE_NAME) &&
		    memcmp(note->name, NOTE_NAME, sizeof(NOTE_NAME)) == 0)
			return true;
		at += round_up(sizeof(ElfW(Nhdr)) + (guint64)note->name_size, step) +
		      round_up(note->content_size, step);
	}
	return false;
}

static bool find_note(int fd, const ElfW(Ehdr) * header, struct kflow_note *note)
{
	for (size_t i = 0; i < MIN(header->e_phnum, MOST_SEGMENTS); i++) {
		ElfW(Phdr) segment;

		if (!read_at(fd, &segment, sizeof(segment), header->e_phoff + i * sizeof(segment)))
			return false;
		if (segment.p_type == PT_NOTE && find_in_segment(fd, &segment, note))
			return true;
	}
	return false;
}

bool kf_note_read(int fd, unsigned *needs, GError **error)
{
	ElfW(Ehdr) header;
	struct kflow_note note;

	if (!check_header(fd, &header, error))
		return false;
	if (!find_note(fd, &header, &note))
		return kf_fail(error, KF_ERROR_FAILED,
			       "it is not a kflow plugin: KFLOW_PLUGIN() is missing");
	if (note.abi == 0 || note.abi > KFLOW_ABI)
		return kf_fail(error, KF_ERROR_FAILED,
			       "it was built for plugin ABI %u, and this kflow has %d; rebuild it",
			       note.abi, KFLOW_ABI);
	if (note.needs & ~KNOWN_NEEDS)
		return kf_fail(error, KF_ERROR_FAILED, "it needs what only a newer kflow offers");

	*needs = note.needs | (note.needs & KFLOW_NEEDS_EDIT ? KFLOW_NEEDS_READ : 0);
	return true;
}
