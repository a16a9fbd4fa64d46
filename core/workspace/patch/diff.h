/* A unified diff, parsed. It points into its text, which must outlive it. */
#pragma once

#include "base/error.h"
#include "lib/mbox/span.h"

/* Of what --patch names, of that when unpacked, and of a patched file. */
#define KF_PATCH_SIZE_LIMIT (128 << 20)
/* Of a hunk, and of a file that hunks are applied to. */
#define KF_PATCH_LINE_LIMIT 4000000

/* Whatever a diff has twice is an array with these indexes, so that it can be read backwards. */
typedef enum {
	KF_OLD,
	KF_NEW,
} kf_side;

typedef struct {
	unsigned start[2], count[2];
	unsigned context;
	unsigned trailing; /* of the context, the lines after the last change */
	kf_span header;    /* "@@ -1,2 +1,3 @@" */
	kf_span body;
} kf_hunk;

typedef struct {
	bool is_delta;
	unsigned size;
	kf_span encoded;
} kf_binary;

typedef enum {
	KF_DIFF_IN_PLACE,
	KF_DIFF_RENAME,
	KF_DIFF_COPY,
} kf_diff_kind;

#define KF_STRIP_UNKNOWN (-1)

typedef struct {
	kf_diff_kind kind;
	char *name[2];    /* as written; NULL for /dev/null */
	int strip;        /* how many leading folders of the names are not the tree's */
	bool absent[2];   /* the file is new, or deleted */
	unsigned mode[2]; /* 0 if not given */
	kf_span id[2];    /* the blobs, abbreviated; empty if not given */
	bool is_git;
	bool saved_crlf; /* the diff's own lines end in CRLF, whatever the file's do */
	bool open_ended; /* no newline follows its last line, which may have been cut */
	GArray *hunks;
	bool is_binary;
	kf_binary binary[2]; /* what makes that side out of the other */
} kf_file_diff;

typedef struct {
	GPtrArray *files; /* kf_file_diff */
	kf_span preamble; /* what stands above the first of them */
	bool has_context; /* false after `diff -U0` */
	unsigned changed_lines;
	unsigned only_in; /* files that `diff -r` without -N named and left out */
} kf_diff;

/* Text around the diffs is passed over, so there may be no files. */
kf_diff *kf_diff_parse(kf_span text, GError **error);
void kf_diff_free(kf_diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_diff, kf_diff_free)

/* Whether a file's diff begins at the start of TEXT. */
bool kf_diff_begins(kf_span text);
/* The file's name for messages, as far as it is known without a tree. */
const char *kf_file_diff_name(const kf_file_diff *file);
/* NAME without its first LEVEL folders, or NULL if it has too few. */
const char *kf_diff_strip(const char *name, int level);
