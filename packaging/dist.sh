#!/bin/sh
# Builds dist/: a static archive for each system, a .deb for each Linux one, and checksums.
set -eu
cd "$(dirname "$0")/.."
umask 022

commit=$(git rev-parse HEAD)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist

build() {
	CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.commit=$commit" -o "$1" ./cmd/sub-agy
}

build "$stage/sub-agy"
version=$("$stage/sub-agy" --version | cut -d ' ' -f 2)
mkdir "$stage/completions"
for shell in bash zsh fish; do
	"$stage/sub-agy" completion $shell >"$stage/completions/sub-agy.$shell"
done

# deb FOLDER ARCH packs the folder of a Linux archive.
deb() {
	root=$stage/deb-$2
	install -D "$1/sub-agy" "$root/usr/bin/sub-agy"
	install -D -m 644 "$1/completions/sub-agy.bash" "$root/usr/share/bash-completion/completions/sub-agy"
	install -D -m 644 "$1/completions/sub-agy.zsh" "$root/usr/share/zsh/vendor-completions/_sub-agy"
	install -D -m 644 "$1/completions/sub-agy.fish" "$root/usr/share/fish/vendor_completions.d/sub-agy.fish"
	mkdir -p "$root/usr/share/doc/sub-agy" "$root/DEBIAN"
	cp -R "$1/README.md" "$1/CHANGELOG.md" "$1/docs" "$1/schemas" "$root/usr/share/doc/sub-agy"
	cat >"$root/DEBIAN/control" <<-END
		Package: sub-agy
		Version: $version
		Architecture: $2
		Maintainer: sub-agy maintainers
		Depends: git (>= 1:2.38)
		Section: devel
		Priority: optional
		Description: hand plans to a worker agent, and check its work
	END
	dpkg-deb --root-owner-group -Zgzip --build "$root" "dist/sub-agy_${version}_$2.deb" >/dev/null
}

for os in linux darwin; do
	for arch in amd64 arm64; do
		name=sub-agy_${version}_${os}_$arch
		(export GOOS=$os GOARCH=$arch && build "$stage/$name/sub-agy")
		cp -R README.md CHANGELOG.md docs "$stage/completions" "$stage/$name"
		mkdir "$stage/$name/schemas"
		cp schemas/*.json "$stage/$name/schemas"
		tar -C "$stage" -czf "dist/$name.tar.gz" "$name"
		if [ $os = linux ]; then deb "$stage/$name" $arch; fi
	done
done
(cd dist && sha256sum sub-agy_* >checksums.txt)
ls dist
