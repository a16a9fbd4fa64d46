/* The names by which a built kernel knows its functions. */
#pragma once

#include "lib/kconfig/options.h"

/* NAME itself, unless it is the body of a system call: __do_sys_close is an inline function. */
char *symbol_for_target(const kf_arch *target, kf_options *options, const char *name);

/* Whether nearly every program runs it. Aiming at such a function favours all, and so none. */
bool symbol_is_hot(const char *name);
