#!/usr/bin/env bash
# Has `bun test` write a JUnit report too, unless it is given a reporter.
# shellcheck source=shim.sh
. "${0%/*/*/*}/shim.sh"

# The script that `bun run` starts needs the shim on PATH. Only the outermost
# call leaves it there, so that a version manager cannot loop.
if [ "${1-}" != test ] && [ -z "${SUB_AGY_IN_BUN-}" ] && sa_bun=$(command -v bun); then
	SUB_AGY_IN_BUN=1 PATH=$sa_path exec "$sa_bun" "$@"
fi

[ -n "${SUB_AGY_RECORDS-}" ] && [ "${1-}" = test ] && [[ " $* " != *" --reporter"* && " $* " != *" --help "* ]] &&
	! grep -qs '^[^#]*junit' bunfig.toml && sa_start bun "$(pwd -P)" bun "$@" || exec bun "$@"
sa_tee bun test --reporter=junit --reporter-outfile="$sa_record/junit.xml" "${@:2}"
sa_exit $?
