package environment

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/detect"
	"subagy/internal/fsutil"
)

// nodeInstall adds what is missing and removes what is not declared, from the cache where it can.
var nodeInstall = map[detect.NodeManager]string{
	detect.NPM:         "npm install --no-save --no-audit --no-fund --prefer-offline",
	detect.PNPM:        "CI=true pnpm install --no-frozen-lockfile --prefer-offline",
	detect.YarnClassic: "yarn install --check-files --prefer-offline --non-interactive",
	detect.YarnBerry:   "yarn install --no-immutable",
	detect.Bun:         "bun install",
}

// nodeInstalls returns the installs that changes to these files call for.
func (t *Tree) nodeInstalls(changed []string, dependencies *Dependencies) (installs []install) {
	files := os.DirFS(t.Files.Dir)
	add := func(dir, first string) {
		if root, manager := detect.NodeRoot(files, dir); manager != "" {
			installs = append(installs, install{Command: Command{nodeInstall[manager], root}, manager: manager.Program(), first: first})
		}
	}
	// Plug'n'Play's map holds paths that are right only where it was made.
	for _, dir := range dependencies.plugAndPlay {
		add(dir, "")
	}
	for _, file := range changed {
		dir, name := path.Dir(file), path.Base(file)
		if name == "package.json" || name == "pnpm-workspace.yaml" || slices.Contains(detect.NodeLocks, name) {
			add(dir, "")
		}
		for _, module := range t.staleModules(file) { // which a manager would take to be up to date
			owner, _, _ := strings.Cut("./"+module, "/"+nodeModules+"/")
			root, _ := detect.NodeRoot(files, path.Clean(owner))
			within, _ := filepath.Rel(root, module)
			add(root, "rm -rf -- "+detect.Quote(within))
		}
		if path.Ext(name) == ".prisma" { // its client is generated into node_modules
			for ; dir != "." && !fsutil.Exists(filepath.Join(t.Files.Dir, dir, "package.json")); dir = path.Dir(dir) {
			}
			if fsutil.Exists(filepath.Join(t.Files.Dir, dir, nodeModules, ".bin", "prisma")) {
				installs = append(installs, install{Command: Command{"node_modules/.bin/prisma generate", dir}, manager: "prisma"})
			}
		}
	}
	return installs
}

// staleModules lists the installed packages that a change to a file outdates:
// copies of the project's folders, and those that it patches.
func (t *Tree) staleModules(file string) (modules []string) {
	dependencies, err := t.Project.Dependencies()
	if err != nil {
		return nil
	}
	for module, source := range dependencies.localCopies() {
		if strings.HasPrefix(file+"/", source+"/") {
			modules = append(modules, module)
		}
	}
	if dir := path.Dir(file); path.Ext(file) == ".patch" && path.Base(dir) == "patches" {
		if installed := path.Join(path.Dir(dir), nodeModules); slices.Contains(dependencies.copies, installed) {
			modules = append(modules, path.Join(installed, patched(path.Base(file))))
		}
	}
	slices.Sort(modules)
	return modules
}

// patched returns the package that a patch is for, as patch-package and pnpm name their files.
func patched(patch string) string {
	name := strings.NewReplacer("+", "/", "__", "/", "%2F", "/").Replace(strings.TrimSuffix(patch, ".patch"))
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '@' })
	switch {
	case len(parts) == 0 || slices.Contains(parts, "..") || parts[0] == ".":
		return "unknown"
	case len(parts) > 1 && name[0] == '@':
		return "@" + parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// findLocalCopies maps each package in the checkout's node_modules that is a
// copy of one of its own files or folders, and no link, to what it was made from.
func (f *Dependencies) findLocalCopies() map[string]string {
	copies, files := map[string]string{}, os.DirFS(f.source)
	for _, installed := range f.copies {
		if path.Base(installed) != nodeModules {
			continue
		}
		p := detect.ReadPackage(files, path.Dir(installed))
		all := map[string]string{}
		maps.Copy(all, p.Dependencies)
		maps.Copy(all, p.DevDependencies)
		for name, version := range all {
			if real, _ := filepath.EvalSymlinks(filepath.Join(f.source, installed, name)); filepath.IsLocal(name) && !strings.HasPrefix(version, "file:") {
				if source := injectedFrom(real, files); source != "" {
					copies[path.Join(installed, name)] = source
				}
			}
			source, local := strings.CutPrefix(version, "file:")
			if source = path.Join(path.Dir(installed), source); !local && !strings.HasPrefix(version, "./") || !filepath.IsLocal(source) || !filepath.IsLocal(name) {
				continue
			}
			module := path.Join(installed, name)
			if real, _ := filepath.EvalSymlinks(filepath.Join(f.source, module)); real != filepath.Join(f.source, source) {
				copies[module] = source
			}
		}
	}
	return copies
}

// injectedFrom returns the workspace folder of which pnpm has put a copy at real, or "". It names the
// copy like .pnpm/lib@file+packages+lib_peer@1.0.0, and may cut that short, so the longest folder that exists is taken.
func injectedFrom(real string, files fs.FS) string {
	_, name, _ := strings.Cut(real, "/"+nodeModules+"/.pnpm/")
	name, _, _ = strings.Cut(name, "/")
	_, name, _ = strings.Cut("@"+name, "@file+")
	for source := strings.ReplaceAll(name, "+", "/"); source != ""; source = source[:max(0, strings.LastIndexAny(source, "/_"))] {
		if info, err := fs.Stat(files, source); err == nil && info.IsDir() {
			return source
		}
	}
	return ""
}
