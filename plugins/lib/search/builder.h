/* Makes a segment. */
#pragma once

#include "lib/search/segment.h"

typedef struct kf_builder kf_builder;

/* The distinct trigrams (guint32) of a blob. This is most of the work, and any thread may do it. */
GArray *kf_trigrams_of(const kflow_bytes *content);

/* The segment counts as full once it has MOST_BYTES of content, which must be below 4 GiB. */
kf_builder *kf_builder_new(const char *folder, guint64 most_bytes);
/* Returns whether there is room for more. */
bool kf_builder_add(kf_builder *builder, const guint8 *id, const kflow_bytes *content,
		    const GArray *trigrams);
bool kf_builder_publish(kf_builder *builder, GError **error);
void kf_builder_free(kf_builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_builder, kf_builder_free)
