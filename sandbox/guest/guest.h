/* The first process of every VM. It needs no more of a kernel than a serial console. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

#define ARRAY_SIZE(ARRAY) (sizeof(ARRAY) / sizeof((ARRAY)[0]))

/* link.c: the way to the host. */

struct message {
	struct kf_frame frame;
	char payload[KF_PAYLOAD_LIMIT + 1]; /* followed by a NUL */
};

/* Takes the fastest way that the kernel has. */
void link_open(void);
int link_fd(void);
bool link_is_console(void);
/* The message lasts until the next one is received. */
struct message *link_receive(void);
/* Returns once it has left the guest, so that a panic cannot lose it. */
void link_send(enum kf_frame_type type, const void *payload, size_t size);
/* Tells the host, with errno's text, and does nothing more. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* files.c */

bool exists(const char *path);
/* Whether PATH appears within that time. */
bool await_path(const char *path, int seconds);
void make_folders(const char *path);
/* Makes the folders above PATH, and removes a file that is there. */
void make_room(const char *path);
/* An empty executable. */
int create_file(const char *path);
bool write_all(int fd, const void *data, size_t size);
void write_setting(const char *path, const char *value);
void sleep_ms(int milliseconds);

/* system.c: what programs expect of a running system, as far as the kernel has it. */

void mount_basics(void);
/* ROOT/dev, with the like of null and zero. */
void make_plain_devices(const char *root);
void load_modules(void);
void furnish_system(void);

/* image.c: the user's own disk. */

void enter_image(void);
/* Gives process 1 to the image's init, and returns in another process once that has settled. */
void start_image_init(void);

/* command.c */

/* Serves a KF_RUN until the host sends KF_STOP. */
void run_command(struct message *request);
void end_other_processes(void);

/* tree.c */

void send_tree(const char *path);
