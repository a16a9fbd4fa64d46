#!/bin/sh
# Builds $TARGETS with /in/config, in /out. The arguments are the make command.
#
# /in/checked lists the files under study. Their objects are compiled first; with no $TARGETS,
# nothing else is. They are newer than every object, so all that uses them is made again, and the
# records that Kbuild writes on the way say which of them count. Those end up in .kflow/used.
set -eu
MAKEFLAGS="$MAKEFLAGS --no-print-directory --output-sync=target"
objects_per_file=4

# Without its source, make would take an old object for a finished one.
remove_orphans() {
	grep -E '\.(c|S|rs)$' /in/.changed | while read -r file; do
		object=${file%.*}.o
		[ -e "/src/$file" ] || rm -f "./$object" "./${object%/*}/.${object##*/}.cmd"
	done
}

# Prints the paths that end like one in the list $1, of those in the records that find's tests pick.
search_records() {
	sed 's,.*/,,' "$1" >/tmp/names
	shift
	find . -name '*.cmd' "$@" -exec grep -hFf /tmp/names {} + | tr -s ' \t;"' '\n' |
		grep -Ff /tmp/names | sort -u
}

# No record names a deleted file or a makefile. For the one, ask the last build. The other can tell.
watch_the_rest() {
	while read -r file; do
		[ -e "/src/$file" ] || echo "$file" >>/tmp/deleted
		case ${file##*/} in
		Makefile* | Kbuild* | *.mk)
			# shellcheck disable=SC2016
			[ ! -f "/src/$file" ] ||
				printf '\n\n$(shell echo "%s" >>/out/.kflow/used)\n' "$file" >>"/src/$file"
			;;
		esac
	done </in/checked
	[ ! -e /tmp/deleted ] || search_records /tmp/deleted | sed 's,^/src/,,' |
		grep -Fxf /tmp/deleted >>.kflow/used || true
}

# Prints the objects that may be made from the file $1, the likeliest first.
guess_objects() {
	case $1 in
	*.c | *.S | *.rs) echo "${1%.*}.o" ;;
	*.h) ;;
	*) return 0 ;;
	esac
	(
		cd /src
		grep -slF -e "\"${1##*/}\"" -e "/${1##*/}" -- "${1%/*}"/*.c || true
		# The folders that every config compiles come first.
		[ -n "$TARGETS" ] || case $1 in
			*include/*) grep -rlF --include='*.c' -- "<${1##*include/}>" kernel mm lib * ;;
		esac
	) | head -n 200 | sed 's/\.c$/.o/'
}

# With no finished build to go by, make is sent through the folders to say what they hold.
ask_for_objects() {
	# shellcheck disable=SC2016
	echo '$(file >>/tmp/asked,$(real-obj-y) $(real-obj-m) $(lib-y))' >>/src/scripts/Makefile.build
	: >/tmp/asked
	while read -r file; do
		echo "$file" && guess_objects "$file"
	done </in/checked | sed -n 's,/[^/]*$,/no-such-object.o,p' | sort -u |
		xargs -rd '\n' "$@" -k >/tmp/asking 2>&1 || true
	grep -v -e no-such-object -e '\] Error ' /tmp/asking >/tmp/complaints || true
	# Anything else that make could not get past is a fault of the tree.
	if grep -q ' \*\*\* ' /tmp/complaints; then
		cat /tmp/complaints
		exit 2
	fi
	tr -s ' ' '\n' </tmp/asked >.kflow/objects
}

# Kbuild compiles any object that it is asked for, in the config or not, so only those that are.
compile_checked() {
	head -n 500 /in/checked | while read -r file; do
		[ -e "/src/$file" ] || [ -z "$TARGETS" ] || continue
		guess_objects "$file" | grep -Fxf .kflow/objects | head -n $objects_per_file
	done | sort -u | xargs -rd '\n' "$@" -k
}

list_products() {
	case $TARGETS in
	*modules*) sed -E 's/\.k?o$/.ko/' modules.order ;;
	esac >.kflow/modules
	{
		for archive in vmlinux.a */built-in.a; do
			[ ! -f "$archive" ] || ar t "$archive"
			[ ! -f vmlinux.a ] || break
		done
		sed 's/\.ko$/.mod/' .kflow/modules | xargs -r cat | tr ' ' '\n'
	} 2>/dev/null | sed 's,^\./,,' >.kflow/objects
}

mkdir -p .kflow
: >.kflow/used
: >>.kflow/objects
: >/tmp/start
cmp -s /in/config .config || cp /in/config .config
watch_the_rest
remove_orphans

if [ -z "$TARGETS" ]; then
	"$@" prepare
	ask_for_objects "$@"
fi
compile_checked "$@" || exit 2
if [ -n "$TARGETS" ]; then
	# shellcheck disable=SC2086
	"$@" $TARGETS
	list_products
fi
[ ! -s /in/checked ] || search_records /in/checked -newer /tmp/start >>.kflow/used
