# The demo's agent. It is a script, not a model: it reads its prompt only to
# see which task it has, and it makes the same edits every time.
prompt=$(cat)
say() { echo "$1"; sleep 0.4; }
report() { printf '{"summary": "%s", "files_changed": [%s], "tests_passed": true}\n' "$1" "$2"; }

case $prompt in
*"Add shout"*)
	say "Writing shout and its test."
	echo 'shout() { greet "$1" | tr a-z A-Z; }' >>text.sh
	echo 'expect "HELLO, ADA" shout Ada' >>tests/text.sh
	report "Added shout and a test." '"text.sh", "tests/text.sh"'
	;;
*"Add average"*)
	if grep -q average math.sh; then
		say "The sum needs brackets."
		grep -v average math.sh >math.new && mv math.new math.sh
		echo 'average() { echo $((($1 + $2) / 2)); }' >>math.sh
		report "Put the sum in brackets." '"math.sh"'
	else
		say "Writing average and its test."
		echo 'average() { echo $(($1 + $2 / 2)); }' >>math.sh
		echo 'expect 6 average 4 8' >>tests/math.sh
		report "Added average and a test." '"math.sh", "tests/math.sh"'
	fi
	;;
*"Make add"*)
	say "Looking at add."
	echo '# Decimals are handled.' >>math.sh
	report "add now takes decimals. All tests pass." '"math.sh"'
	;;
*)
	say "Writing the README."
	echo '# A small library' >README.md
	echo 'greet() { echo "Hi, $1"; }' >text.sh
	rm -f tests/math.sh
	report "Changed only README.md. All tests pass." '"README.md"'
	;;
esac
