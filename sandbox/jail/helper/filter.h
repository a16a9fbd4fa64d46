#pragma once

/* Returns a descriptor, kept across exec, that holds the jail's seccomp program. Exits on error. */
int filter_open(void);
