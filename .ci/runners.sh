#!/usr/bin/env bash
# Lints the test hooks, and runs the adapters' tests on the real runners: once on
# current versions and once on older ones. Needs Go, cargo, make, npm and
# micromamba, and installs the rest into a cache folder.
#
# Usage: runners.sh [install | lint | current|older [GO TEST FLAGS...]]
set -euo pipefail
cd "$(dirname "$0")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sub-agy-ci/runners

# install NAME CONDA_SPECS NPM_SPECS fills a folder, unless it holds those already.
install() {
	local prefix=$cache/$1
	[ "$(cat "$prefix/stamp" 2>/dev/null)" != "$2 $3" ] || return 0
	rm -rf "$prefix"
	# shellcheck disable=SC2086 # both are lists
	micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge $2 >&2
	mkdir "$prefix/npm"
	# shellcheck disable=SC2086
	PATH=$prefix/bin:$PATH npm install --silent --no-audit --no-fund --legacy-peer-deps --prefix "$prefix/npm" $3 >&2
	echo "$2 $3" >"$prefix/stamp"
}

lint() (
	PATH=$cache/current/bin:$cache/current/npm/node_modules/.bin:$PATH
	cd acceptance/runner
	shellcheck --severity=warning --external-sources --source-path=hooks hooks/*.sh ../../.ci/runners.sh
	ruff check --no-cache --target-version py38 --select E,F,W,B,I,UP,ANN --ignore ANN401 --line-length 120 hooks
	ruff format --no-cache --line-length 120 --diff --quiet hooks
	mypy --strict --cache-dir=/dev/null hooks/*.py
	NODE_PATH=$cache/current/npm/node_modules eslint --max-warnings 0 hooks
	NODE_PATH=$cache/current/npm/node_modules eslint --max-warnings 0 --stdin --stdin-filename redirect.cjs <../../internal/environment/home/redirect.cjs
)

# check NAME FLAGS... runs the tests with that set of runners first on PATH.
check() {
	PATH=$cache/$1/bin:$cache/$1/npm/node_modules/.bin:$PATH go test -count=1 -tags toolchains "${@:2}" ./acceptance/runner
}

install current "python=3.13 pytest=9 pytest-xdist nodejs=24 ruff mypy shellcheck" \
	"vitest@5.1.2 vite@8 jest@30.5.2 mocha@12.0.3 tape@5.12.0 pnpm@10 bun@1.5.0 eslint@10.17.0 @eslint/js@10 globals@16"
install older "python=3.9 pytest=7 pytest-xdist nodejs=20" \
	"vitest@2.1.9 jest@29.7.0 mocha@10.8.2 tape@4.17.0 pnpm@9"
case ${1-} in
install) ;;
lint) lint ;;
current | older) check "$@" ;;
*) lint && check current && check older ;;
esac
