#pragma once

#include <glib.h>

/* Declares ITEM, a pointer to TYPE, and visits each element of a GPtrArray, which may grow. */
#define kf_each(TYPE, ITEM, ARRAY)                                                       \
	for (const GPtrArray *ITEM##_all = (ARRAY); ITEM##_all; ITEM##_all = NULL)       \
		for (guint ITEM##_at = 0, ITEM##_once = 1; ITEM##_once; ITEM##_once = 0) \
			for (TYPE * ITEM; ITEM##_at < ITEM##_all->len &&                 \
					  ((ITEM) = ITEM##_all->pdata[ITEM##_at], 1);    \
			     ITEM##_at++)

/* Declares ITEM and visits each element of a JSON array. Any other value has none. */
#define kf_json_each(ITEM, ARRAY)                                                 \
	for (size_t ITEM##_at = 0, ITEM##_once = 1; ITEM##_once; ITEM##_once = 0) \
		for (json_t * ITEM; ((ITEM) = json_array_get((ARRAY), ITEM##_at)); ITEM##_at++)
