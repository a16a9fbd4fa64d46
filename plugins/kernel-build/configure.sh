#!/bin/sh
# Lays /in/config over the config that the make target $BASE gives, if there is one.
# The arguments are the make command.
set -eu

rm -f .config
[ -z "$BASE" ] || "$@" "$BASE"
cat /in/config >>.config
"$@" olddefconfig
