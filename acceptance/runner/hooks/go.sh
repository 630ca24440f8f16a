#!/usr/bin/env bash
# Has `go test` start each test program through go-exec.sh. The go command
# prints what it always does, so that its output can still be piped.
# shellcheck source=shim.sh
. "${0%/*/*/*}/shim.sh"

[ -n "${SUB_AGY_RECORDS-}" ] || exec go "$@"
sa_args=("$@") sa_dir=.
case "${1-} ${2-} ${3-}" in
"test -C "*) sa_dir=$3 && shift 3 ;;
"test -C="*) sa_dir=${2#-C=} && shift 2 ;;
"test "*) shift ;;
"-C $2 test") sa_dir=$2 && shift 3 ;;
"-C="*" test "*) sa_dir=${1#-C=} && shift 2 ;;
*) exec go "$@" ;;
esac

# These run no tests, or run them in a way of their own.
# shellcheck disable=SC2086 # GOFLAGS is a list
for sa_arg in "$@" ${GOFLAGS-}; do
	sa_arg=${sa_arg%%=*} sa_arg=${sa_arg/#--/-}
	case ${sa_arg/#-test./-} in
	-c | -n | -h | -help | -exec | -list | -bench | -fuzz) exec go "${sa_args[@]}" ;;
	esac
done
# Before 1.20 test programs do not mark their own lines, and a program for
# another system is started through a wrapper that go looks for itself.
sa_facts=$(cd -- "$sa_dir" 2>/dev/null && go env GOVERSION GOOS GOHOSTOS GOARCH GOHOSTARCH GOFLAGS 2>/dev/null)
sa_pattern=$'go1\\.[2-9][0-9][^\n]*\n([a-z]+)\n([a-z]+)\n([a-z0-9]+)\n([a-z0-9]+)'
[[ $sa_facts =~ $sa_pattern && $sa_facts != *-exec* ]] &&
	[ "${BASH_REMATCH[1]} ${BASH_REMATCH[3]}" = "${BASH_REMATCH[2]} ${BASH_REMATCH[4]}" ] &&
	[[ $SUB_AGY_RECORDS != *\"* ]] && sa_start go "$(cd -- "$sa_dir" >/dev/null && pwd -P)" go test "$@" ||
	exec go "${sa_args[@]}"

[ "$sa_dir" = . ] || cd -- "$sa_dir" >/dev/null || exit
sa_tee go test -exec "\"$sa_hooks/go-exec.sh\" \"$sa_record\"" "$@"
sa_code=$?
# Packages that did not build are named by import path.
[ $sa_code = 0 ] || go list -m -f '{{.Path}} {{.Dir}}' >"$sa_record/modules" 2>/dev/null
sa_exit $sa_code
