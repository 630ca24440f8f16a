#!/usr/bin/env bash
# Usage: go-exec.sh RECORD PROGRAM ARGS...
# Runs one package's test program with every result printed and marked, keeps
# that in the record, and prints it in the form that was asked for.

sa_stem=$1/$$.$RANDOM sa_program=$2 sa_form=quiet sa_args=()
shift 2
{ printf %s "$PWD" >"$sa_stem.dir"; } 2>/dev/null || exec "$sa_program" "$@"
for sa_arg; do
	case $sa_arg in
	-test.v=test2json) sa_form=marked ;;
	-test.v | -test.v=true) sa_form=verbose ;;
	-test.v=false) ;;
	*) sa_args+=("$sa_arg") ;;
	esac
done

"$sa_program" -test.v=test2json -test.testlogfile="$sa_stem.log" "${sa_args[@]}" >>"$sa_stem.out" 2>&1
sa_code=$?
echo $sa_code >"$sa_stem.exit"
if [ $sa_form = marked ]; then
	cat "$sa_stem.out"
else
	LC_ALL=C awk -v form=$sa_form -f "${0%/*}/go-text.awk" <"$sa_stem.out"
fi
exit $sa_code
