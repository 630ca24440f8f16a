#!/usr/bin/env bash
# Installs the package managers that the `toolchains` tests run jobs with, and
# prints the folder that holds them. Needs npm and micromamba.
#
# The folder's bin/ has one version of each, and is meant for the end of PATH.
# Its pnpm10/ and yarn1/ have the older versions that are still in wide use.
set -euo pipefail
root=${XDG_CACHE_HOME:-$HOME/.cache}/sub-agy-ci/toolchains
mkdir -p "$root/bin" "$root/pnpm10" "$root/yarn1"

# once NAME COMMAND... runs the command in an empty folder, unless it has already succeeded there.
once() {
	local folder=$root/packages/$1
	shift
	[ "$(cat "$folder.stamp" 2>/dev/null)" != "$*" ] || return 0
	rm -rf "$folder"
	mkdir -p "$folder"
	(cd "$folder" && "$@" >&2)
	echo "$*" >"$folder.stamp"
}
from_npm() { npm install --prefix . --silent --no-audit --no-fund "$@"; }
from_conda() { micromamba create --quiet --yes --prefix "$PWD/env" --override-channels -c conda-forge "$@"; }

once node from_npm pnpm@12.31.0 @yarnpkg/cli-dist@4.19.0 bun@1.5.0
once older from_npm pnpm@10.34.11 yarn@1.22.22
once python from_conda uv=0.12.21 poetry=2.5.1 conda=26.7.3

ln -sf "$root"/packages/node/node_modules/.bin/{pnpm,yarn,bun} "$root"/packages/python/env/bin/{uv,poetry,conda} "$root/bin"
ln -sf "$root/packages/older/node_modules/.bin/pnpm" "$root/pnpm10"
ln -sf "$root/packages/older/node_modules/.bin/yarn" "$root/yarn1"
echo "$root"
