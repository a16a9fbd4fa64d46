# shellcheck shell=bash
# Completion of kflow in bash. The helper libexec/kflow/complete does the work.

# Sets `words` to the line up to the cursor, without quotes. Bash also splits it at = and :.
_kflow_words() {
	local rest=${COMP_LINE:0:COMP_POINT} piece
	words=()
	for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
		[[ ${#words[@]} -gt 0 && $rest != [[:space:]]* ]] || words+=("")
		rest=${rest#"${rest%%[![:space:]]*}"}
		piece=${rest:0:${#piece}}
		rest=${rest:${#piece}}
		words[-1]+=${piece//[\"\'\\]/}
	done
	words=("${words[@]/#\~\//$HOME/}")
}

_kflow() {
	local words program answer choice
	COMPREPLY=()
	_kflow_words
	program=$(type -P -- "${words[0]}") && program=$(realpath -- "$program") || return 0
	mapfile -t answer < <("${program%/*}/../libexec/kflow/complete" "$program" "${words[@]:1}")
	for choice in "${answer[@]:1}"; do
		printf -v choice %q "$choice"
		COMPREPLY+=("$choice")
	done
	case ${answer[0]-} in
	files) compopt -o default ;;
	folders) compopt -o dirnames ;;
	esac
}

complete -F _kflow kflow
