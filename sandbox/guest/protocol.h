/*
 * What the host and the guest program say to each other. Both are little-endian.
 *
 * A message is a header and a payload. "Words" are strings that each end in a NUL. The guest runs
 * the kernel under test, so the host trusts nothing that it says.
 */
#pragma once

#include <stdint.h>

/* In the initramfs. */
#define KF_GUEST_INIT "/init"
#define KF_GUEST_MODULES "/kflow/modules" /* files 0, 1, ..., to be loaded in that order */
#define KF_GUEST_STORE "/kflow/store"     /* files that KF_TAKE_FILE can put in place */
#define KF_GUEST_USE_IMAGE "/kflow/image" /* if this exists, the first disk is the root */
#define KF_GUEST_USE_INIT "/kflow/boot"   /* if this exists, that disk's own init runs */

#define KF_GUEST_FOLDER "/root"
#define KF_CANNOT_RUN "cannot run " /* begins the KF_FAILED of a command that did not start */
#define KF_PAYLOAD_LIMIT (1 << 20)

enum kf_frame_type {
	/* From the host. Only a failure is answered, unless said otherwise. */
	KF_SYNC,      /* struct kf_sync */
	KF_MOUNT,     /* words: source, target, type, options */
	KF_FOLDER,    /* words: path */
	KF_DEVICES,   /* words: a root, in which to make a /dev of harmless devices */
	KF_SYMLINK,   /* words: target, path */
	KF_NEW_FILE,  /* words: path. KF_DATA follows */
	KF_TAKE_FILE, /* words: name in the store, path */
	KF_RUN,       /* struct kf_run, then words: root, folder, environment, arguments */
	KF_STOP,      /* answered by a KF_STATE that is final */
	KF_SEND_TREE, /* words: folder. Answered by its entries and a KF_LEAVE */

	/* From either. */
	KF_DATA, /* more of the latest file */

	/* From the guest. */
	KF_READY,
	KF_FAILED, /* text */
	KF_OUTPUT, /* what the command wrote */
	KF_STATE,  /* struct kf_state */
	KF_ENTRY,  /* struct kf_entry, then words: name, a link's target. A folder is entered */
	KF_LEAVE,  /* the end of a folder */
};

struct kf_frame {
	uint32_t type, size;
};

/* A restored guest would otherwise repeat its time and its random numbers. */
struct kf_sync {
	int64_t microseconds;
	uint8_t entropy[32];
};

/* A command with a root other than "/" gets no privilege that would let it leave. */
struct kf_run {
	uint64_t output_head; /* bytes sent as they come; of the rest only a tail, at KF_STOP */
	uint32_t env_count;
	uint32_t repeat;
};

struct kf_state {
	uint32_t started, finished; /* runs of the command */
	uint32_t status;            /* of the latest that finished, as from wait() */
	uint32_t final;
};

struct kf_entry {
	int64_t seconds, nanoseconds; /* of the last modification */
	uint32_t mode;                /* a character device is overlayfs's whiteout */
	uint32_t opaque;
};

/*
 * On a serial port the guest's messages share the line with whatever else is printed, even in the
 * middle of one. So it spells them in bytes that text does not use: KF_SERIAL_START, and then for
 * each byte its top two bits ORed into KF_SERIAL_LEAD and twice three into KF_SERIAL_DIGIT.
 */
#define KF_SERIAL_START 0xc0
#define KF_SERIAL_LEAD 0xf4
#define KF_SERIAL_DIGIT 0xf8
