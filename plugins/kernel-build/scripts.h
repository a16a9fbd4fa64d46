/* The shell scripts of this folder, which run in the sandbox. */
#pragma once

extern const char configure_script[], build_script[];
