#!/usr/bin/env bash
# Puts the hooks back on PYTHONPATH, for a command such as `PYTHONPATH=src pytest`.
# shellcheck source=shim.sh
. "${0%/*/*/*}/shim.sh"

if [ -n "${SUB_AGY_RECORDS-}" ] && [[ ${PYTHONPATH-}: != "$sa_hooks":* ]]; then
	export PYTHONPATH=$sa_hooks${PYTHONPATH:+:$PYTHONPATH}
fi
exec "$sa_program" "$@"
