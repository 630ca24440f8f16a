#!/bin/sh
# Code generated from plugins/source/hook.sh. DO NOT EDIT.
# Runs `sub-agy hook start` or `sub-agy hook stop` for a host. Hosts read exit
# status 2 as "block the stop", and a crash or the Python sub-agy exits 2 too,
# so only sub-agy's own 10 becomes a 2.

[ -z "$SUB_AGY_WORKER" ] || exit 0

# A host started from the desktop has a bare PATH. The first folder added holds
# the link that `sub-agy plugin install` leaves.
PATH=${PATH:-/usr/bin:/bin}:${XDG_DATA_HOME:-$HOME/.local/share}/sub-agy/bin:$HOME/.local/bin:${GOBIN:-$HOME/go/bin}:/usr/local/bin:/opt/homebrew/bin
export PATH

if [ "$1" = start ]; then
	sub-agy hook start 2>/dev/null
else
	sub-agy hook stop >&2 2>/dev/null
	[ $? -ne 10 ] || exit 2
fi
exit 0
