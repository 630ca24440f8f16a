#!/bin/sh
# Tries each way to install that runs on this Linux machine, with an empty home
# and away from the checkout. Run dist.sh first.
set -eu
cd "$(dirname "$0")/.."

commit=$(git rev-parse HEAD | cut -c 1-12)
arch=$(go env GOARCH)
hosts=$(test/hosts/install.sh)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

(cd dist && sha256sum --quiet --check checksums.txt)
tar -C "$work" -xzf dist/sub-agy_*_linux_"$arch".tar.gz
dpkg-deb --extract dist/sub-agy_*_"$arch".deb "$work/deb"
GOBIN=$work/go go install -buildvcs=true ./cmd/sub-agy

for program in "$work"/sub-agy_*/sub-agy "$work/deb/usr/bin/sub-agy" "$work/go/sub-agy"; do
	home=$(mktemp -d "$work/home.XXXXXX")
	run() { (cd "$home" && env -i HOME="$home" PATH="$hosts:$(dirname "$(command -v git)"):/usr/bin:/bin" "$program" "$@"); }
	run --version | grep "($commit"
	[ "$(run demo --pretty | grep -c -e ': pass$' -e ': fail$')" = 3 ]
	run plugin install kimi --pretty # the one host that is set up without running it
	grep -q subagy "$home/.kimi-code/plugins/installed.json"
done
