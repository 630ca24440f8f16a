#!/bin/sh
# Runs the host suite: the real Claude Code, Codex, Kimi Code, Gemini CLI,
# OpenCode and Qwen Code against a mock model. Arguments go to the test binary,
# as in -test.run Kimi. Needs Linux, npm, tmux, unshare and ip.
set -eu
cd "$(dirname "$0")"

PATH=$(./install.sh):$PATH:/usr/sbin:/sbin
for tool in tmux unshare ip; do
	command -v $tool >/dev/null || { echo "The host suite needs $tool." >&2; exit 1; }
done

# Not under /tmp, which Codex's sandbox leaves writable.
SUB_AGY_HOSTS_DIR=$(mktemp -d /var/tmp/hosts.XXXXXX)
export SUB_AGY_HOSTS_DIR
trap 'rm -rf "$SUB_AGY_HOSTS_DIR"' EXIT
trap 'exit 130' INT TERM
go build -o "$SUB_AGY_HOSTS_DIR/sub-agy" ../../cmd/sub-agy
go test -tags hosts -c -o "$SUB_AGY_HOSTS_DIR/suite" .

# A network of its own keeps the hosts to loopback. A process table of its own
# ends whatever they leave running.
user=
[ "$(id -u)" = 0 ] || user=--map-root-user
unshare $user --net --pid --mount-proc --fork --kill-child sh -c \
	'ip link set lo up && "$0" -test.v -test.parallel 2 -test.timeout 20m "$@"; exit' "$SUB_AGY_HOSTS_DIR/suite" "$@"
