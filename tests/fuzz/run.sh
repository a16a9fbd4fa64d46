#!/usr/bin/env bash
# Builds the libFuzzer targets, runs them at the lowest priority, and prints a table.
set -euo pipefail

usage="usage: $0 [-t SECONDS] [-j JOBS] [-o FOLDER] [TARGET...]"
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build-fuzz
out=${KFLOW_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kflow-dev}/fuzz
seconds=600
jobs=$(nproc)

build_targets() {
	[[ -e $build/build.ninja ]] || CC=clang cmake -S "$root" -B "$build" -G Ninja -DKFLOW_FUZZ=ON
	ninja -C "$build" "${@/#/fuzz-}"
}

# A copy of the program runs, so that a rebuild can go on beside it.
prepare() {
	local home=$out/$1

	rm -rf "$home/log" "$home/time" "$home/seeds"
	mkdir -p "$home"/{corpus,findings,seeds}
	cp --remove-destination "$build/libexec/fuzz/fuzz-$1" "$home/fuzzer"
}

# The time-out is of wall time, so it must allow for a busy machine.
# GLib ends with SIGTRAP, and the input is saved only if ASan handles that.
fuzz() {
	cd "$out/$1"
	G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=print_stacktrace=1 \
		ASAN_OPTIONS=handle_sigtrap=1 \
		command time --quiet -o time -f '%e %U %S %x' ./fuzzer -max_total_time="$seconds" \
		-max_len=16384 -timeout=300 -dict=words -artifact_prefix=findings/ \
		-print_final_stats=1 corpus seeds >log 2>&1 || true
}

# Where Linux schedules by session, nice counts only inside one. So the targets get their own.
fuzz_all() {
	export -f fuzz
	export out seconds
	# shellcheck disable=SC2016
	printf '%s\n' "$@" | setsid --wait nice -n 19 bash -c '
		[[ ! -w /proc/self/autogroup ]] || echo 19 >/proc/self/autogroup
		exec xargs --max-procs="$0" --max-args=1 bash -c "fuzz \$0"' "$jobs" &
	trap 'kill -- -$!' INT TERM
	wait $!
}

# Fails if a target did.
print_table() {
	local format='%-20s %7s %7s %10s %6s  %s\n' status=0 wall user system code runs edges

	# shellcheck disable=SC2059
	printf "$format" target 'wall s' 'CPU s' executions edges result
	for name; do
		read -r wall user system code <"$out/$name/time"
		runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$out/$name/log")
		edges=$(sed -n 's/^#.* cov: \([0-9]*\) .*/\1/p' "$out/$name/log" | tail -1)
		result=clean
		if [[ $code != 0 || -z $runs ]]; then
			result="see $out/$name/log"
			status=1
		fi
		# shellcheck disable=SC2059
		printf "$format" "$name" "${wall%.*}" "$(awk "BEGIN { print $user + $system }")" \
			"$runs" "$edges" "$result"
	done
	return $status
}

while getopts t:j:o: option; do
	case $option in
	t) seconds=$OPTARG ;;
	j) jobs=$OPTARG ;;
	o) out=$(realpath -m "$OPTARG") ;;
	*) echo "$usage" >&2 && exit 2 ;;
	esac
done
shift $((OPTIND - 1))
targets=("$@")
(($#)) || mapfile -t targets < <(basename -s .c "$root"/tests/fuzz/*/fuzz-*.c | cut -d- -f2-)

build_targets "${targets[@]}"
for name in "${targets[@]}"; do
	prepare "$name"
done
python3 "$root/tests/fuzz/seeds.py" "$build" "$out" "${targets[@]}"
fuzz_all "${targets[@]}"
print_table "${targets[@]}"
