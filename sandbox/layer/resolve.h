#pragma once

#include <stdbool.h>

/* Whether PATH is relative, and has no empty, "." or ".." part. */
bool kf_path_is_plain(const char *path);
