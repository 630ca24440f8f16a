package home

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// swiftShim comes first on PATH, and calls the swift that follows it there.
const swiftShim = `#!/bin/sh
PATH=${PATH#*"${0%/*}":}
case $1 in
build | test | run | package)
	command=$1
	shift
	exec swift "$command" --disable-sandbox "$@"
	;;
esac
exec swift "$@"
`

// swiftVariables turn SwiftPM's own sandbox off, since on macOS one cannot start inside another.
func (h *Home) swiftVariables() []string {
	if runtime.GOOS != "darwin" || !slices.Contains(h.tools, "swift") {
		return nil
	}
	bin := filepath.Join(h.homes.sharedDir(), "bin")
	if shim := filepath.Join(bin, "swift"); update(shim, swiftShim) != nil || os.Chmod(shim, 0o700) != nil {
		return nil
	}
	return []string{"PATH=" + bin + ":" + h.homes.user.env.Get("PATH")}
}
