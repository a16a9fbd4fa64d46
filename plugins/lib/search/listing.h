/*
 * A listing saves walking a tree and looking up its blobs. TREE.listing is a sealed file of:
 *
 *	kf_listing_header
 *	kf_listed[entries]	the files and folders, in git's order
 *	char[segments][]	the names of the segments that hold the files' blobs
 *	char[paths_size]	the paths, each followed by a NUL
 *
 * A folder's path ends in a slash. That makes git's order the order of strcmp(), and all that lies
 * in a folder the run of entries whose paths start with its own.
 */
#pragma once

#include "lib/search/segment.h"

#define KF_NO_SEGMENT G_MAXUINT16

typedef struct {
	guint32 entries, segments, paths_size;
} kf_listing_header;

typedef struct {
	guint8 id[KF_RAW_ID_SIZE]; /* zeros for a folder with changes in it */
	guint32 path;              /* where it starts among the paths */
	guint32 blob;
	guint16 segment;
	guint16 mode;
} kf_listed;

typedef struct {
	kf_listing_header counts;
	const kf_listed *entries;
	const char (*segments)[KF_SEGMENT_NAME_SIZE];
	const char *paths;
	kf_sealed file;
} kf_listing;

guint64 kf_listing_seed(const char *tree);
/* Takes BYTES. If they are damaged, it returns false and the listing is empty. */
bool kf_listing_init(kf_listing *listing, const char *tree, GBytes *bytes);
void kf_listing_clear(kf_listing *listing);
bool kf_listing_save(const kf_listing *listing, const char *folder, const char *tree,
		     GError **error);

typedef const char *kf_path_getter(const void *list, unsigned at);

/* In a sorted list of COUNT paths, the first that begins with START or comes after such paths. */
unsigned kf_paths_first(const void *list, unsigned count, kf_path_getter *get, const char *start);
/* The first that comes after them. */
unsigned kf_paths_end(const void *list, unsigned count, kf_path_getter *get, const char *start);
