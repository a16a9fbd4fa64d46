/* What the files of this library share. */
#pragma once

#include "lib/kbuild/kbuild.h"
#include "lib/make/make.h"

/* What one folder's Makefile names. */
typedef struct {
	const char *makefile; /* NULL if it has none */
	kf_make *make;
	/* "net/core/" for a folder and "net/socket" for a source, to its kf_condition. */
	GHashTable *names;
	bool is_partial; /* it may name more */
} build_folder;

/* A file that holds a clue, such as another's name. */
typedef struct {
	const char *path;
	const char *text; /* the whole name in which the clue stands */
} sighting;

struct kf_kbuild {
	kflow_call *call;
	kflow_side side;
	const kf_arch *target;
	kf_options *options;
	kf_pool *pool;
	bool has_failed;

	kf_make_setting setting;
	kf_make *arch_make;
	GHashTable *folders; /* path -> build_folder */
	GHashTable *entered; /* "path/" -> kf_condition */
	GHashTable
		*far_names; /* a name -> the folders (GPtrArray) that are not above it; or NULL */

	kf_index *index;        /* opened on first need */
	GHashTable *sightings;  /* clue -> GArray of sighting */
	GPtrArray *expected;    /* clues that the next search takes along */
	GHashTable *inclusions; /* path -> kf_inclusion */
	unsigned files_left;    /* to follow for the present question */
};

const char *kf_kbuild_keep(kf_kbuild *k, const char *text);
G_GNUC_PRINTF(2, 3) const kf_condition *kf_kbuild_unknown(kf_kbuild *k, const char *format, ...);
bool kf_is_other_arch(const kf_arch *target, const char *path);
bool kf_is_makefile(const char *path);

/* load.c */
kf_options *kf_load_options(kflow_call *call, kflow_side side, const kf_arch *target);

/* folder.c */
void kf_folders_start(kf_kbuild *k);
void kf_folders_end(kf_kbuild *k);
const build_folder *kf_folder_get(kf_kbuild *k, const char *path);

/* far.c */
void kf_load_far_names(kf_kbuild *k);
/* A symbolic link in the kernel to PATH or to a folder above it, or NULL. */
const char *kf_link_to(kf_kbuild *k, const char *path);

/* descent.c */
const kf_condition *kf_folder_entered(kf_kbuild *k, const char *path);
/* Its source is NULL if no Makefile names it. */
kf_inclusion kf_named_by_makefiles(kf_kbuild *k, const char *path);

/* sightings.c. A clue is a file's name, or CONFIG_X for a file that defines or undefines that. */
void kf_expect_clue(kf_kbuild *k, const char *clue);
const GArray *kf_sightings(kf_kbuild *k, const char *clue);
GArray *kf_sightings_in_folder(kf_kbuild *k, const char *clue, const char *folder);
