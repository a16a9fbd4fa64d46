#!/usr/bin/env bash
# Completes a command line of kflow for any shell. All that it knows comes from kflow's own help.
#
# usage: complete KFLOW [WORD...] START
#
# The first line of the answer is what to offer if no other line follows: files, folders or nothing.
# Each other line is a word that begins with START, or with the VALUE of START's --OPTION=VALUE.

kflow=$1
start=${!#}
words=("${@:2:$#-2}")

declare -A placeholders descriptions # of each option
options=() operands=() expected=()
awaited= # the option whose value is being typed

ask() { COLUMNS=10000 "$kflow" "$@" </dev/null 2>/dev/null; }

commands() { ask --help | awk '/^  [a-z]/ { print $1 }'; }
flows() { ask flows | awk '{ print $1 }'; }
tools() { ask tools | awk '/^[^ ]/'; }
runs() { ask runs --limit 1000 | awk 'NR == 2 { print "last" } NR > 1 { print $1 }'; }

# offer FALLBACK, with the choices on standard input.
offer() {
	local choice
	echo "$1"
	while IFS= read -r choice; do
		[[ -n $choice && $choice == "$start"* ]] && printf '%s\n' "$choice"
	done
	return 0
}

read_help() {
	local usage='^  kflow [a-z-]+ \[OPTION[^]]*\] ?(.*)'
	local option='^  ((-[a-z]), )?(--[a-z0-9-]+)(=([^ ]+))? +(.*)'
	local line name
	while IFS= read -r line; do
		if [[ $line =~ $usage ]]; then
			read -ra expected < <(tr -d '[]' <<<"${BASH_REMATCH[1]}")
		elif [[ $line =~ $option ]]; then
			options+=("${BASH_REMATCH[3]}")
			for name in "${BASH_REMATCH[3]}" ${BASH_REMATCH[2]:+"${BASH_REMATCH[2]}"}; do
				placeholders[$name]=${BASH_REMATCH[5]}
				descriptions[$name]=${BASH_REMATCH[6]}
			done
		fi
	done < <(ask "$@" --help)
}

sort_words() {
	local word
	operands=() awaited=
	for word in "${words[@]:1}"; do
		if [[ -n $awaited && $word != --* ]]; then
			awaited=
		elif [[ $word == -?* ]]; then
			awaited=${placeholders[$word]:+$word}
		else
			operands+=("$word")
		fi
	done
}

offer_for() {
	local choices='^[a-z]+(\|[a-z]+)*$'
	case $1 in
	FLOW) flows | offer files ;;
	RUN) runs | offer nothing ;;
	DIR) offer folders </dev/null ;;
	FILE* | PATH | *.json*) offer files </dev/null ;;
	*) { [[ ! $1 =~ $choices ]] || echo "${1//|/$'\n'}"; } | offer nothing ;;
	esac
}

offer_value() {
	local description=${descriptions[$1]}
	local of_input='\(one of \[([^]]*)\]\)' list='^([a-z]+, )+[a-z]+ or [a-z]+$'
	if [[ $description =~ $of_input ]]; then
		tr -d '"' <<<"${BASH_REMATCH[1]}" | tr , '\n' | offer nothing
	elif [[ $description =~ $list ]]; then
		tr -s ', ' '\n' <<<"${description/ or / }" | offer nothing
	elif [[ $1 == --flow && ${placeholders[$1]} == NAME ]]; then
		flows | offer nothing
	else
		offer_for "${placeholders[$1]}"
	fi
}

offer_operand() {
	local operand=${expected[${#operands[@]}]}
	[[ -n $operand || ${expected[*]} != *... ]] || operand=${expected[-1]}
	if [[ ${words[0]} == tool* && $operand == NAME* ]]; then
		tools | offer nothing
	else
		offer_for "${operand%...}"
	fi
}

if [[ ${#words[@]} -eq 0 ]]; then
	if [[ $start == -* ]]; then printf '%s\n' --help --version; else commands; fi | offer nothing
	exit
fi

read_help "${words[0]}"
sort_words
# A flow's inputs are options too.
if [[ ${words[0]} == run && ${#operands[@]} -gt 0 ]]; then
	read_help run "${operands[0]}"
	sort_words
fi

if [[ $start == --*=* ]]; then
	awaited=${start%%=*} start=${start#*=}
	offer_value "$awaited"
elif [[ $start == -* ]]; then
	printf '%s\n' "${options[@]}" | sort -u | offer nothing
elif [[ -n $awaited ]]; then
	offer_value "$awaited"
else
	offer_operand
fi
