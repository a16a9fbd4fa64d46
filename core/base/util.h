/* Loops and cleanup attributes that every module uses. */
#pragma once

#include <glib.h>
#include <unistd.h>

/* Declares ITEM, a pointer to TYPE, and visits each element of a GPtrArray, which may be NULL. */
#define kf_each(TYPE, ITEM, ARRAY)                                      \
	for (TYPE * ITEM, **ITEM##_at = (TYPE **)kf_array_begin(ARRAY); \
	     ITEM##_at != (TYPE **)kf_array_end(ARRAY) && ((ITEM) = *ITEM##_at, 1); ITEM##_at++)

static inline void **kf_array_begin(const GPtrArray *array)
{
	return array && array->len ? array->pdata : NULL;
}

static inline void **kf_array_end(const GPtrArray *array)
{
	return array && array->len ? array->pdata + array->len : NULL;
}

static inline void kf_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#define kf_autoclose __attribute__((cleanup(kf_close)))

/*
 * A table that the linker gathers, as the kernel's initcalls are: each entry stands in the file
 * that implements it. KF_TABLE declares __start_NAME and __stop_NAME, arrays of pointers to TYPE.
 */
#define KF_TABLE(TYPE, NAME) extern const TYPE *const __start_##NAME[], *const __stop_##NAME[]
#define KF_TABLE_ENTRY(NAME, OBJECT) \
	__attribute__((used, section(#NAME))) static const void *const OBJECT##_entry = &(OBJECT)
