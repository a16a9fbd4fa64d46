# Turns the text of `kflow COMMAND --help` into a subsection of the man page.

function roff(text) {
	gsub(/\\/, "\\\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/…/, "...", text)
	return "\\&" text
}

/^ *$/ || /^[A-Z][A-Za-z ]*:$/ || /^  -h, --help / { next }

/^  kflow / {
	sub(/^ +/, "")
	sub(/ +$/, "")
	print ".SS " roff($0)
	next
}

match($0, /^  (-., )?--[^ ]+/) {
	option = substr($0, 3, RLENGTH - 2)
	description = substr($0, RLENGTH + 1)
	sub(/^ +/, "", description)
	option = roff(option)
	sub(/=/, "\\fR=\\fI", option)
	print ".TP\n\\fB" option "\\fR\n" roff(description) "."
	next
}

{ print roff($0) "." }
