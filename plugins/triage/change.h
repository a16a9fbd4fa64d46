/* What the change under study does to the target's kernel, file by file. */
#pragma once

#include "lib/kbuild/answer.h"
#include "places.h"
#include "source.h"

typedef struct {
	char *path;
	effect effect;
	bool is_edited; /* it is a file of this name both before and after */
	char *user;     /* the file that takes it into the kernel despite its place; or NULL */

	/* Of source that may change the kernel. A version that does not exist is an empty one. */
	const kflow_bytes *text;
	source *before, *after;
	kf_guards *guards;     /* of AFTER, if it has conditions */
	GPtrArray *conditions; /* kf_condition: when each changed part is compiled */
} changed_file;

typedef struct {
	const changed_file *file;
	const kf_definition *definition;
	enum {
		AIM_ITSELF,
		AIM_USERS,
		AIM_HOT,
		AIM_EVERYWHERE
	} aim;
	GPtrArray *symbols; /* char *: what stands for it among the focus symbols */
} changed_definition;

typedef struct {
	kflow_call *call;
	const kf_arch *target;
	GPtrArray *files; /* changed_file. A rename touches two */

	/* These stay NULL, or empty, if no source that may change the kernel does. */
	kf_kbuild *kbuild;
	kf_plan *plan;
	GPtrArray *definitions; /* changed_definition, of code that may be compiled */
	bool has_conflict;      /* the plan leaves out a part that could be compiled alone */
	unsigned unstudied;     /* source files past the limit */
} change;

change *change_study(kflow_call *call, const char *target);
void change_free(change *c);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(change, change_free)

/* compiled.c: finds each file's conditions, settles those that are ruled out, and makes the plan.
 */
void change_find_conditions(change *c);
/* focus.c */
bool change_find_focus(change *c);
