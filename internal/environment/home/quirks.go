package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// This file holds what single tools need in order to work inside a sandbox.

// pyenvHook skips the rewriting of pyenv's shims, without which it fails every `pip install`.
const pyenvHook = "pyenv-rehash() { :; }\nexport -f pyenv-rehash\n"

func (h *Home) pyenvVariables() []string {
	hooks := filepath.Join(h.homes.sharedDir(), "pyenv")
	if !strings.Contains(h.homes.user.env.Get("PATH"), "pyenv") || update(filepath.Join(hooks, "exec", "rehash.bash"), pyenvHook) != nil {
		return nil
	}
	return []string{"PYENV_HOOK_PATH=" + hooks}
}

// miseVariables keep mise to the copy of the user's config. It would find the
// original in a folder above the tree, and refuse it as a project's that nobody trusts.
func (h *Home) miseVariables() []string {
	var originals []string
	for _, file := range h.homes.settings {
		if strings.HasPrefix(file.name, ".config/mise") {
			originals = append(originals, file.source)
		}
	}
	if len(originals) == 0 {
		return nil
	}
	return []string{"MISE_IGNORED_CONFIG_PATHS=" + strings.Join(originals, ":")}
}

// pnpmLocks is where pnpm 12 keeps its locks whatever TMPDIR says, which matters when /tmp is closed.
func (h *Home) pnpmLocks() []string {
	dir := fmt.Sprint("/tmp/pnpm-store-operation-locks-", os.Getuid())
	if !slices.Contains(h.tools, "pnpm") {
		return nil
	}
	_ = os.Mkdir(dir, 0o700) // it may be there
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	return []string{dir}
}

// rootsYarnCache is where Yarn 1 keeps the cache of root, unless XDG_CACHE_HOME is set.
const rootsYarnCache = "/usr/local/share/.cache/yarn"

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
