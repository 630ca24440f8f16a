#!/bin/sh
# Installs the pinned hosts into a cache folder, unless they are there already,
# and prints the folders to put on PATH. Needs npm, and micromamba if the
# system's Node is too old. SUB_AGY_HOSTS_CACHE names another folder.
set -eu

packages='@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @moonshot-ai/kimi-code@2.11.1 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 @qwen-code/qwen-code@0.24.4'
cache=${SUB_AGY_HOSTS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sub-agy-hosts}

# Kimi Code needs Node 24.15.
recent() {
	"$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 24 || a == 24 && b >= 15 ? 0 : 1)' 2>/dev/null
}

if recent node; then
	node=$(dirname "$(command -v node)")
else
	node=$cache/node/bin
	if ! recent "$node/node"; then
		if ! command -v micromamba >/dev/null; then
			echo 'The hosts need Node 24.15 or later. Put it on PATH, or micromamba, which can fetch it.' >&2
			exit 1
		fi
		rm -rf "$cache/node"
		micromamba create --quiet --yes --prefix "$cache/node" --override-channels -c conda-forge 'nodejs>=24.15,<25' >&2
	fi
fi

# The stamp is written last, so an install that was cut short is done again.
if [ "$(cat "$cache/npm/stamp" 2>/dev/null)" != "$packages" ]; then
	rm -rf "$cache/npm"
	mkdir -p "$cache/npm"
	# shellcheck disable=SC2086 # one word for each package
	PATH=$node:$PATH npm install --prefix "$cache/npm" --no-package-lock --no-audit --no-fund --loglevel error $packages >&2
	echo "$packages" >"$cache/npm/stamp"
fi

echo "$cache/npm/node_modules/.bin:$node"
