package detect

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// NodeManager is a JavaScript package manager.
type NodeManager string

// The package managers. Yarn's two generations share only their program's name.
const (
	NPM         NodeManager = "npm"
	PNPM        NodeManager = "pnpm"
	YarnClassic NodeManager = "yarn 1"
	YarnBerry   NodeManager = "yarn berry"
	Bun         NodeManager = "bun"
)

// Program is the name by which it is run.
func (m NodeManager) Program() string { return strings.Fields(string(m))[0] }

// nodeSigns are the files that tell a package's manager: what it has installed, and then its lock file.
var nodeSigns = []struct {
	file    string
	manager NodeManager
}{
	{"node_modules/.modules.yaml", PNPM},
	{"node_modules/.yarn-state.yml", YarnBerry},
	{"node_modules/.yarn-integrity", YarnClassic},
	{"node_modules/.package-lock.json", NPM},
	{"pnpm-lock.yaml", PNPM},
	{"pnpm-workspace.yaml", PNPM},
	{"bun.lock", Bun},
	{"bun.lockb", Bun},
	{".yarnrc.yml", YarnBerry},
	{"yarn.lock", YarnClassic},
	{"npm-shrinkwrap.json", NPM},
	{"package-lock.json", NPM},
}

// NodeLocks are the names of the lock files.
var NodeLocks = []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "npm-shrinkwrap.json", "package-lock.json"}

// Package is the part of a package.json that is read here.
type Package struct {
	PackageManager  string
	Workspaces      json.RawMessage
	Scripts         map[string]string
	Dependencies    map[string]string
	DevDependencies map[string]string
}

// ReadPackage reads dir's package.json, as far as it makes sense.
func ReadPackage(files fs.FS, dir string) Package {
	return ParsePackage(string(read(files, path.Join(dir, "package.json"))))
}

// ParsePackage is ReadPackage for the file's text.
func ParsePackage(text string) Package { return parseJSON[Package](text) }

// PackageFields returns all of a package.json, to be compared with another. One that is absent or broken has none.
func PackageFields(text string) map[string]any { return parseJSON[map[string]any](text) }

// DependencyFields are the keys of package.json that say what to install.
var DependencyFields = []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions"}

func parseJSON[T any](text string) (value T) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &value)
	return value
}

// NodeManagerOf returns the manager that the package in dir shows signs of, or "".
func NodeManagerOf(files fs.FS, dir string) NodeManager {
	name, version, _ := strings.Cut(ReadPackage(files, dir).PackageManager, "@")
	switch manager := NodeManager(name); {
	case name == "yarn" && strings.HasPrefix(version, "1."):
		return YarnClassic
	case name == "yarn":
		return YarnBerry
	case manager == NPM || manager == PNPM || manager == Bun:
		return manager
	}
	for _, sign := range nodeSigns {
		if file := path.Join(dir, sign.file); exists(files, file) {
			if sign.file == "yarn.lock" && bytes.Contains(read(files, file), []byte("\n__metadata:")) {
				return YarnBerry
			}
			return sign.manager
		}
	}
	return ""
}

// NodeRoot returns the folder from which the package in dir is installed, and
// with what. A package below the top that is in no workspace and has nothing
// installed, such as a test's fixture, has no manager.
func NodeRoot(files fs.FS, dir string) (string, NodeManager) {
	isWorkspace := func(at string) bool {
		return exists(files, path.Join(at, "pnpm-workspace.yaml")) || ReadPackage(files, at).Workspaces != nil
	}
	root := dir
	for at := dir; !isWorkspace(root) && !existsAny(files, root, NodeLocks...) && at != "."; {
		if at = path.Dir(at); isWorkspace(at) {
			root = at
		}
	}
	switch manager := NodeManagerOf(files, root); {
	case !existsAny(files, root, "package.json", "pnpm-workspace.yaml"):
		return root, ""
	case root != "." && !existsAny(files, root, "node_modules", ".yarn") && !existsAny(files, root, NodeLocks...):
		return root, ""
	case manager == "":
		return root, NPM
	default:
		return root, manager
	}
}

// frozenInstall installs what the lock file says, if there is one.
func frozenInstall(files fs.FS, dir string, m NodeManager) string {
	switch {
	case !existsAny(files, dir, NodeLocks...):
		return m.Program() + " install"
	case m == NPM:
		return "npm ci"
	case m == YarnBerry:
		return "yarn install --immutable"
	}
	return m.Program() + " install --frozen-lockfile"
}

// node proposes a package's own scripts.
func node(files fs.FS, dir string) (part Part, ok bool) {
	if !exists(files, path.Join(dir, "package.json")) {
		return part, false
	}
	p, manager := ReadPackage(files, dir), NodeManagerOf(files, dir)
	if manager == "" {
		manager = NPM
	}
	script := func(names ...string) (lines []string) {
		for _, name := range names {
			if body := p.Scripts[name]; body != "" && endsUnchanged(body) {
				line := manager.Program() + " run " + name
				if name == "test" && manager != Bun { // `bun test` is Bun's own runner
					line = manager.Program() + " test"
				}
				lines = append(lines, line)
			}
		}
		return lines
	}
	workspace := p.Workspaces != nil || exists(files, path.Join(dir, "pnpm-workspace.yaml"))
	part.Tests = script("test", "test:ci", "test:unit", "test:run", "unit", "tests")
	switch uses := slices.Concat(slices.Collect(maps.Keys(p.Dependencies)), slices.Collect(maps.Keys(p.DevDependencies))); {
	case len(part.Tests) > 0:
	case workspace && manager != YarnClassic:
		part.Tests = []string{everyWorkspace[manager]}
	case manager == Bun:
		part.Tests = []string{"bun test"}
	case slices.Contains(uses, "vitest"):
		part.Tests = []string{"npx --no vitest run"}
	}
	part.Build = first(script("build", "compile"))
	part.Others = slices.Concat(first(script("lint")), first(script("typecheck", "type-check", "check-types", "test:types")))
	if workspace || len(p.Dependencies)+len(p.DevDependencies) > 0 {
		part.Install = []string{frozenInstall(files, dir, manager)}
		part.Installed = existsAny(files, dir, "node_modules", ".pnp.cjs")
	}
	return part, true
}

var everyWorkspace = map[NodeManager]string{
	NPM:       "npm test --workspaces --if-present",
	PNPM:      "pnpm --recursive test",
	YarnBerry: "yarn workspaces foreach --all run test",
	Bun:       "bun run --filter '*' test",
}

// endsUnchanged reports whether a script is fit to be a check: it is not npm's
// placeholder, does not wait for edits, and does not mend what it finds.
func endsUnchanged(script string) bool {
	return !strings.Contains(script, "no test specified") && !slices.ContainsFunc(strings.Fields(script), func(word string) bool {
		return slices.Contains([]string{"--watch", "--watchAll", "watch", "--ui", "--fix", "--write", "--updateSnapshot"}, word)
	})
}
