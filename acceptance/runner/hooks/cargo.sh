#!/usr/bin/env bash
# Keeps what `cargo test` prints. It drops -q, under which tests have no names,
# and runs the targets that come after one that fails.
# shellcheck source=shim.sh
. "${0%/*/*/*}/shim.sh"

[ -n "${SUB_AGY_RECORDS-}" ] || exec cargo "$@"
sa_args=() sa_testing='' sa_fail_fast=--no-fail-fast sa_manifest=() sa_previous=''
for sa_arg; do
	[[ $sa_arg != --no-fail-fast ]] || sa_fail_fast=''
done
for sa_arg; do
	case $sa_testing/$sa_arg in
	*/-q | */--quiet) continue ;;
	*/-h | */--help | */--no-run | */--list | */--format* | */--message-format*) exec cargo "$@" ;;
	/test | /t) sa_testing=1 sa_args+=(test ${sa_fail_fast:+"$sa_fail_fast"}) && continue ;;
	/+* | /--locked | /--offline | /--frozen | /-v | /--verbose) ;;
	/*) exec cargo "$@" ;;
	*/--manifest-path=*) sa_manifest=("$sa_arg") ;;
	esac
	[ "$sa_previous" != --manifest-path ] || sa_manifest=(--manifest-path "$sa_arg")
	sa_args+=("$sa_arg") sa_previous=$sa_arg
done
[ -n "$sa_testing" ] && sa_start cargo "$(pwd -P)" cargo "${sa_args[@]}" || exec cargo "$@"

sa_tee cargo "${sa_args[@]}"
sa_code=$?
# The output names a target, but not its package or folder.
cargo metadata --no-deps --offline --format-version 1 "${sa_manifest[@]}" >"$sa_record/metadata" 2>/dev/null
sa_exit $sa_code
