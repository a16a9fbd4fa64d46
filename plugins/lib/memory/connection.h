/* What memory.c and statement.c share. */
#pragma once

#include "lib/memory/memory.h"

struct kf_memory {
	kflow_call *call;
	char *path;
	sqlite3 *database;
	GHashTable *statements; /* SQL to the sqlite3_stmt, while no query uses it */
	bool failed;
};

/* Notes the error if STATUS, from SQLite, is one. Returns kf_memory_ok(). */
bool kf_memory_check(kf_memory *memory, int status);
