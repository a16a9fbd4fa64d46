#!/usr/bin/env bash
# Writes the man page, with the commands and options from the program's own help.
# usage: write.sh KFLOW TEMPLATE PAGE
set -euo pipefail

kflow=$1 template=$2 page=$3
marker='^\.\\" COMMANDS$'

commands=$("$kflow" --help | awk '/^  [a-z]/ { print $1 }')
{
	sed "/$marker/,\$d" "$template"
	for command in $commands; do
		"$kflow" "$command" --help | LC_ALL=C awk -f "$(dirname "$0")/command.awk"
	done
	sed "1,/$marker/d" "$template"
} >"$page.part"
mv "$page.part" "$page"
