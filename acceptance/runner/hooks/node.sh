#!/usr/bin/env bash
# Puts the preload back in NODE_OPTIONS, for a command such as
# `NODE_OPTIONS=--experimental-vm-modules jest`, and adds a reporter to `node --test`.
# shellcheck source=shim.sh
. "${0%/*/*/*}/shim.sh"

[ -n "${SUB_AGY_RECORDS-}" ] || exec node "$@"
[[ ${NODE_OPTIONS-} == *"$sa_hooks/preload.cjs"* ]] || export NODE_OPTIONS="--require \"$sa_hooks/preload.cjs\" ${NODE_OPTIONS-}"

sa_test='' sa_reporters=0 sa_destinations=0 sa_previous=''
set -f
# shellcheck disable=SC2086 # NODE_OPTIONS is a list
for sa_arg in $NODE_OPTIONS; do
	[[ $sa_arg != --test-reporter* ]] || exec node "$@" # ours would come between theirs and its destination
done
for sa_arg; do
	case $sa_arg in
	--test) sa_test=1 ;;
	--test-reporter | --test-reporter=*) sa_reporters=$((sa_reporters + 1)) ;;
	--test-reporter-destination*) sa_destinations=$((sa_destinations + 1)) ;;
	--watch | --experimental-config-file* | --experimental-default-config-file) exec node "$@" ;;
	--) break ;;
	-*) ;;
	# Unless this is a flag's value it is a script, and the rest is for that.
	*) [[ " -r --require --import --loader --experimental-loader -C --conditions --env-file " == *" $sa_previous "* ||
		$sa_previous == --test-*[!=] && $sa_previous != *=* ]] || break ;;
	esac
	sa_previous=$sa_arg
done
[ -n "$sa_test" ] || exec node "$@"

# Naming a reporter turns off the default one, so that is named too.
sa_version=$(node --version) sa_version=${sa_version#v} sa_flags=()
[ "${sa_version%%.*}" -ge 20 ] 2>/dev/null && sa_start node "$(pwd -P)" node "$@" || exec node "$@"
sa_reporter=${sa_hooks//\%/%25} sa_reporter=${sa_reporter//\#/%23} sa_reporter=file://${sa_reporter//\?/%3F}/node-test.cjs
sa_flags=(--test-reporter="$sa_reporter" --test-reporter-destination="$sa_record/events")
if [ $sa_reporters = 0 ]; then
	if [ -t 1 ] || [ "${sa_version%%.*}" -ge 23 ]; then sa_flags+=(--test-reporter=spec); else sa_flags+=(--test-reporter=tap); fi
fi
[ $sa_destinations != 0 ] || [ $sa_reporters -gt 1 ] || sa_flags+=(--test-reporter-destination=stdout)
# A process that a test starts may be forbidden to read the preload.
sa_preload="--require \"$sa_hooks/preload.cjs\""
NODE_OPTIONS=${NODE_OPTIONS/"$sa_preload"/}
node "${sa_flags[@]}" "$@"
sa_exit $?
