/* A name as people and crash reports write it. */
#pragma once

#include "lib/c/definitions.h"

#define ANY_KIND (-1)

typedef struct {
	char *name;
	char *member;  /* of "name::member", or NULL */
	char *syscall; /* what SYSCALL_DEFINE calls the function, should the name mean one */
	int kind;      /* of "struct name" and its like */
} query;

/* False if TEXT is no name. SELF must start zeroed, and be cleared whatever this returns. */
bool query_parse(query *self, const char *text);
void query_clear(query *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(query, query_clear)

bool query_takes_kind(const query *self, kf_c_kind kind);
