# shellcheck shell=bash disable=SC2034,SC2123
# Sourced by each shim, a script that stands in front of a program on PATH.
# Variables start with sa_, so that none is one that the caller exported.

sa_hooks=${0%/*/*/*}
sa_program=${0##*/}
sa_path=$PATH

# Takes the shim's folder off PATH. A version manager that looks there for the
# system's program would otherwise find the shim again, without end.
sa_rest=$PATH: PATH=
while [ -n "$sa_rest" ]; do
	[ "${sa_rest%%:*}" -ef "${0%/*}" ] || PATH=$PATH:${sa_rest%%:*}
	sa_rest=${sa_rest#*:}
done
PATH=${PATH#:}

# sa_start RUNNER FOLDER ARGV... starts a record in the folder $sa_record.
sa_start() {
	local sa_name
	sa_record=$SUB_AGY_RECORDS/$$.$RANDOM
	mkdir "$sa_record" || return
	{
		printf '%s\0' "$1" "$2" $(($# - 2)) "${@:3}" "PATH=$sa_path"
		for sa_name in $(compgen -e); do
			[ "$sa_name" = PATH ] || printf '%s=%s\0' "$sa_name" "${!sa_name}"
		done
	} >"$sa_record/start" || return
	unset SUB_AGY_RECORDS # so that a run nested in a test leaves no record
} 2>/dev/null

# sa_tee COMMAND... runs a command, and copies all it prints to the record.
sa_tee() {
	if [ /dev/fd/1 -ef /dev/fd/2 ]; then
		"$@" 2>&1 | tee -a "$sa_record/output"
	else
		{
			"$@" 2>&1 >&3 3>&- | tee -a "$sa_record/output" >&2 3>&-
			exit "${PIPESTATUS[0]}"
		} 3>&1 | tee -a "$sa_record/output"
	fi
	return "${PIPESTATUS[0]}"
}

# sa_exit CODE ends the record and the shim.
sa_exit() {
	echo "$1" >"$sa_record/exit"
	exit "$1"
} 2>/dev/null
