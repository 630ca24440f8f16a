# Turns a Go test program's marked output into what it prints with -v
# (form=verbose) or without (form=quiet): a test's log only if it fails, and
# each subtest's result below its parent's.

function hold(test, line) { held[test, ++count[test]] = line }

function parent(test) {
	while (sub(/\/[^\/]*$/, "", test))
		if (test in count) return test
	return ""
}

function report(test, line, shown,    above, i) {
	above = parent(test)
	for (i = 0; i <= count[test]; i++) {
		if (i) line = held[test, i]
		delete held[test, i]
		if (shown && above != "") hold(above, "    " line)
		else if (shown) print line
	}
	delete count[test]
}

{
	at = index($0, "\026")
	if (!at) {
		logging = form == "quiet" && (current in count) && (/^    [^ ]+\.go:[0-9]+: / || logging && /^        /)
		if (form == "verbose" && current != named && (current in count)) print "=== NAME  " (named = current)
		if (logging) hold(current, $0)
		else print
		next
	}
	printf "%s", substr($0, 1, at - 1)
	$0 = substr($0, at + 1)
	logging = 0
	if ($1 == "===") {
		current = $3
		if ($2 == "RUN") count[current] = 0
		if (form == "verbose" && $2 != "NAME") { print; named = current }
	} else if ($1 == "---" && ($3 in count)) {
		report($3, $0, form == "verbose" || $2 == "FAIL:")
	} else print
}
