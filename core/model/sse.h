/* Splits a stream of server-sent events, however it is cut into pieces. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	void (*on_event)(void *listener, const GString *data);
	void *listener;
	/* The lines that belong to no event. A plain JSON reply ends up here whole. */
	GString *other;

	GString *line, *data;
	bool after_cr;
} kf_sse;

void kf_sse_init(kf_sse *sse, void (*on_event)(void *listener, const GString *data),
		 void *listener);
void kf_sse_clear(kf_sse *sse);

void kf_sse_feed(kf_sse *sse, const char *bytes, size_t size);
/* Delivers a last event that lacks its empty line. */
void kf_sse_end(kf_sse *sse);
