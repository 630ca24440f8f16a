package proc

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/dri", "/dev/dtracehelper",
}

// secrets are unreadable, relative to the home folder.
var secrets = []string{
	".ssh", ".aws", ".gnupg", ".azure", ".kube", ".docker/config.json", ".netrc", ".git-credentials",
	".config/git/credentials", ".config/gh", ".config/glab-cli", ".config/gcloud", ".config/op", ".password-store",
	".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".vault-token",
	".terraform.d/credentials.tfrc.json", ".pgpass", ".local/share/keyrings",
	".bash_history", ".zsh_history", ".mozilla", ".config/google-chrome", ".config/chromium",
	".gemini/.env", ".gemini/oauth_creds.json", ".gemini/antigravity-cli/antigravity-oauth-token", ".codex/auth.json", ".claude/.credentials.json",
}

// movers are the variables that put some of the secrets elsewhere, by the
// usual place that each one replaces.
var movers = [][2]string{
	{".config", "XDG_CONFIG_HOME"},
	{".local/share", "XDG_DATA_HOME"},
	{".config/gh", "GH_CONFIG_DIR"},
	{".config/gcloud", "CLOUDSDK_CONFIG"},
	{".cargo", "CARGO_HOME"},
	{".gnupg", "GNUPGHOME"},
	{".docker", "DOCKER_CONFIG"},
	{".aws", "AWS_SHARED_CREDENTIALS_FILE"},
	{".kube", "KUBECONFIG"},
	{".password-store", "PASSWORD_STORE_DIR"},
	{".codex", "CODEX_HOME"},
	{".claude", "CLAUDE_CONFIG_DIR"},
}

func secretPaths(home string) (paths []string) {
	for _, name := range secrets {
		paths = append(paths, filepath.Join(home, name))
		for _, mover := range movers {
			if to := os.Getenv(mover[1]); filepath.IsAbs(to) && Within(name, mover[0]) {
				paths = append(paths, filepath.Join(to, name[len(mover[0]):]))
			}
		}
	}
	// A tool is often switched off by pointing it at /dev/null.
	return slices.DeleteFunc(paths, func(path string) bool { return path == os.DevNull })
}

// BaseRules are what any command of a job may do: write devices, temporary
// folders, tool caches and extra, and read all but the usual secrets. Nothing
// in protected becomes writable, so a temporary folder that holds one of those
// paths, or the home folder, is left out.
func BaseRules(protected, extra []string) *Rules {
	home, _ := os.UserHomeDir()
	rules := &Rules{Writable: slices.Concat(devices, extra), Protected: protected}
	if home != "" {
		rules.Writable = append(rules.Writable, toolCaches(home)...)
		rules.Unreadable = secretPaths(home)
	}
	places := (&Rules{
		Writable:  []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"},
		Protected: append([]string{home}, protected...),
	}).resolved()
	for _, temp := range places.Writable {
		if !slices.ContainsFunc(places.Protected, func(p string) bool { return Within(p, temp) }) {
			rules.Writable = append(rules.Writable, temp)
		}
	}
	return rules
}

// toolCaches lists where build tools keep downloads and results, never their
// bin folders. It makes those of installed tools, since a rule needs its path
// to exist and a confined tool could not make it.
func toolCaches(home string) []string {
	under := func(variable, fallback string) string {
		return cmp.Or(os.Getenv(variable), filepath.Join(home, fallback))
	}
	gopath := filepath.SplitList(under("GOPATH", "go"))[0]
	cargo, data := under("CARGO_HOME", ".cargo"), under("XDG_DATA_HOME", ".local/share")
	userCache, _ := os.UserCacheDir()

	var paths []string
	for _, cache := range []struct {
		tool string // "" is always needed
		dirs []string
	}{
		{"", []string{userCache}},
		{"go", []string{filepath.Join(gopath, "pkg"), os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")}},
		{"npm", []string{cmp.Or(os.Getenv("npm_config_cache"), under("NPM_CONFIG_CACHE", ".npm"))}},
		{"pnpm", []string{filepath.Join(data, "pnpm/store"), filepath.Join(home, ".local/state/pnpm")}},
		{"yarn", []string{filepath.Join(home, ".yarn/berry"), os.Getenv("YARN_CACHE_FOLDER")}},
		{"bun", []string{filepath.Join(home, ".bun/install/cache")}},
		{"cargo", []string{filepath.Join(cargo, "registry"), filepath.Join(cargo, "git")}},
		{"python3", []string{os.Getenv("PIP_CACHE_DIR"), os.Getenv("UV_CACHE_DIR")}},
		{"mvn", []string{filepath.Join(home, ".m2/repository")}},
		{"dotnet", []string{under("NUGET_PACKAGES", ".nuget/packages")}},
	} {
		for _, dir := range cache.dirs {
			if !filepath.IsAbs(dir) {
				continue
			}
			paths = append(paths, dir)
			if _, err := os.Stat(dir); err != nil && installed(cache.tool) {
				_ = os.MkdirAll(dir, 0o755) // if we cannot, the tool could not either
			}
		}
	}
	gradle := under("GRADLE_USER_HOME", ".gradle")
	return append(paths,
		filepath.Join(home, ".cache"), filepath.Join(home, "Library/pnpm/store"), filepath.Join(home, ".ccache"),
		filepath.Join(cargo, ".package-cache"), filepath.Join(cargo, ".package-cache-mutate"), filepath.Join(cargo, ".global-cache"),
		filepath.Join(gradle, "caches"), filepath.Join(gradle, "daemon"), filepath.Join(gradle, "native"),
		filepath.Join(gradle, "wrapper"), filepath.Join(gradle, ".tmp"),
	)
}

func installed(tool string) bool {
	_, err := exec.LookPath(tool)
	return tool == "" || err == nil
}
