package home

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"subagy/internal/proc"
)

// A location is a place in a home folder that a variable can move. The variable
// tells where the user has it, and sends a job's tools to the private one.
type location struct {
	variable string
	name     string // relative to a private home
	set      when
}

// when says in which commands a location's variable is set, if the user has not set it.
type when int

const (
	withUserHome when = iota // where HOME does not already lead there
	always
	never
)

// locations lists outer places before those inside them.
var locations = []location{
	{"XDG_CACHE_HOME", ".cache", withUserHome},
	{"XDG_CONFIG_HOME", ".config", withUserHome},
	{"XDG_DATA_HOME", ".local/share", withUserHome},
	{"XDG_STATE_HOME", ".local/state", withUserHome},
	{"GIT_CONFIG_GLOBAL", ".gitconfig", never},

	// Always, since the copy of Go's settings may name the user's.
	{"GOENV", ".config/go/env", always},
	{"GOPATH", "go", always},
	{"GOMODCACHE", "go/pkg/mod", always},
	{"GOCACHE", ".cache/go-build", always},

	{"NPM_CONFIG_USERCONFIG", ".npmrc", never},
	{"npm_config_userconfig", ".npmrc", withUserHome},
	{"NPM_CONFIG_CACHE", ".npm", never},
	{"npm_config_cache", ".npm", always},
	{"PNPM_HOME", ".local/share/pnpm", never},
	{"pnpm_config_store_dir", pnpmStore, always},
	{"pnpm_config_cache_dir", ".cache/pnpm", withUserHome},
	{"COREPACK_HOME", ".cache/node/corepack", withUserHome},
	{"YARN_CACHE_FOLDER", ".cache/yarn", never},
	{"YARN_GLOBAL_FOLDER", ".yarn/berry", always},
	{"BUN_INSTALL", ".bun", never},
	{"BUN_INSTALL_CACHE_DIR", ".bun/install/cache", always},
	{"PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright", never},

	{"CARGO_HOME", ".cargo", withUserHome},

	{"PIP_CONFIG_FILE", ".config/pip/pip.conf", withUserHome},
	{"PIP_CACHE_DIR", ".cache/pip", always},
	{"UV_CONFIG_FILE", ".config/uv/uv.toml", never},
	{"UV_CACHE_DIR", ".cache/uv", always},
	{"POETRY_CONFIG_DIR", ".config/pypoetry", withUserHome},
	{"POETRY_CACHE_DIR", ".cache/pypoetry", always},
	{"CONDARC", ".condarc", never},
	{"CONDA_PKGS_DIRS", ".conda/pkgs", always},
	{"MISE_CACHE_DIR", ".cache/mise", withUserHome},

	// Java takes its home from the system, not from HOME.
	{"MAVEN_USER_HOME", ".m2", always},
	{"GRADLE_USER_HOME", ".gradle", always},
	{"NUGET_PACKAGES", ".nuget/packages", withUserHome},
	{"DOTNET_CLI_HOME", ".dotnet-home", withUserHome},
	{"CCACHE_DIR", ".cache/ccache", withUserHome},
}

const pnpmStore = ".local/share/pnpm/store"

// onMac gives the usual places on macOS, where they are not as on Linux.
var onMac = map[string]string{
	".config/go/env":        "Library/Application Support/go/env",
	".config/pypoetry":      "Library/Application Support/pypoetry",
	".config/pnpm":          "Library/Preferences/pnpm",
	".local/share/pnpm":     "Library/pnpm",
	".local/share/pypoetry": "Library/Application Support/pypoetry",
	".cache/go-build":       "Library/Caches/go-build",
	".cache/pnpm":           "Library/Caches/pnpm",
	".cache/yarn":           "Library/Caches/Yarn",
	".cache/ms-playwright":  "Library/Caches/ms-playwright",
	".cache/Cypress":        "Library/Caches/Cypress",
	".cache/node-gyp":       "Library/Caches/node-gyp",
	".cache/pip":            "Library/Caches/pip",
	".cache/pypoetry":       "Library/Caches/pypoetry",
}

// User knows where the user's tools keep their files.
type User struct {
	Home   string // "" if there is none
	env    proc.Env
	moved  map[string]string // by name in a private home
	shared []string          // folders in which many tools keep their files
}

// NewUser returns the user who has this environment.
func NewUser(env proc.Env) User {
	u := User{env: env, moved: map[string]string{}}
	if home := env.Get("HOME"); filepath.IsAbs(home) && filepath.Clean(home) != "/" {
		u.Home = filepath.Clean(home)
	}
	if runtime.GOOS == "darwin" && u.Home != "" {
		for name, usual := range onMac {
			u.moved[name] = filepath.Join(u.Home, usual)
		}
	}
	if runtime.GOOS == "linux" && os.Getuid() == 0 && env.Get("XDG_CACHE_HOME") == "" {
		u.moved[".cache/yarn"] = rootsYarnCache
	}
	var goEnv proc.Env
	for _, l := range locations {
		value := cmp.Or(env.Get(l.variable), goEnv.Get(l.variable))
		if first := strings.FieldsFunc(value, func(r rune) bool { return r == ':' || r == ',' }); len(first) > 0 && filepath.IsAbs(first[0]) {
			u.moved[l.name] = filepath.Clean(first[0])
		}
		if l.variable == "GOENV" {
			text, _ := os.ReadFile(u.path(l.name))
			goEnv = strings.Split(string(text), "\n")
		}
	}
	for _, name := range []string{".cache", ".config", ".local/share", ".local/state", ".cargo", ".m2", ".gradle", "go", "Library/Application Support"} {
		u.shared = append(u.shared, u.path(name))
	}
	return u
}

// path returns where the user has what a private home has under name, or "".
func (u User) path(name string) string {
	for at := name; at != "." && at != "/"; at = filepath.Dir(at) {
		if to, ok := u.moved[at]; ok {
			return to + name[len(at):]
		}
	}
	if u.Home == "" {
		return ""
	}
	return filepath.Join(u.Home, name)
}

// name is the reverse of path. It is "" for what has no place in a home.
func (u User) name(path string) string {
	best, name := "", ""
	if u.Home != "" && proc.Within(path, u.Home) {
		best, name = u.Home, "."
	}
	for at, to := range u.moved {
		if proc.Within(path, to) && len(to) > len(best) {
			best, name = to, at
		}
	}
	if best == "" {
		return ""
	}
	return filepath.Join(name, path[len(best):])
}
