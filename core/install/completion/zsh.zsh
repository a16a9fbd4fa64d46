#compdef kflow
# Completion of kflow in zsh. The helper libexec/kflow/complete does the work.

local -a typed answer
typed=("${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")
typed=("${(@)typed/#\~\//$HOME/}")

local program
program=$(whence -p -- $typed[1]) || return 1
answer=("${(@f)$(${program:A:h:h}/libexec/kflow/complete $program "${(@)typed[2,-1]}")}")

compset -P 1 '--*='
compadd -- "${(@)answer[2,-1]}" && return
case $answer[1] in
files) _files ;;
folders) _files -/ ;;
*) return 1 ;;
esac
