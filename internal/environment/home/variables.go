package home

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"subagy/internal/proc"
	"subagy/internal/secret"
)

// variables send tools to the private home. Few are set where HOME already leads
// there, since a test that moves HOME expects its tools to follow. The places
// that hold a file with credentials are those in the folder settings.
func (h *Home) variables(all bool, settings string) (env []string) {
	user, credentials := h.homes.user, h.homes.withCredentials()
	at := func(name string) string {
		if slices.ContainsFunc(credentials, func(f settingsFile) bool { return proc.Within(f.name, name) }) {
			return filepath.Join(settings, name)
		}
		return filepath.Join(h.Dir, name)
	}
	mac := runtime.GOOS == "darwin" // where tools' usual places are not those of a private home
	for _, l := range locations {
		own := user.env.Get(l.variable)
		switch {
		case own == "off" || own == "0" || own == os.DevNull: // the user has switched it off
		case own != "", l.set == always, l.set == withUserHome && all, mac && onMac[l.name] != "" && l.variable != "YARN_CACHE_FOLDER":
			env = append(env, l.variable+"="+at(l.name))
		}
	}
	// A hard link from a cache would let an edit in the tree change the cache.
	env = append(env, "UV_LINK_MODE=copy", "pnpm_config_package_import_method=copy")
	if mac {
		modules := at(".cache/clang")
		env = append(env, "CLANG_MODULE_CACHE_PATH="+modules, "SWIFTPM_MODULECACHE_OVERRIDE="+modules)
	}
	if !strings.ContainsAny(settings, " \t") { // Maven splits this at spaces
		options := user.env.Get("MAVEN_OPTS") + " -Duser.home=" + settings + " -Dmaven.repo.local=" + at(".m2/repository")
		env = append(env, "MAVEN_OPTS="+strings.TrimSpace(options))
	}
	return env
}

// toolVariables are those that only a project with a certain tool gets.
func (h *Home) toolVariables() (env []string) {
	user := h.homes.user
	if slices.Contains(h.tools, "pnpm") { // for version 10; npm warns of them
		env = append(env, "npm_config_store_dir="+filepath.Join(h.Dir, pnpmStore), "npm_config_package_import_method=copy")
	}
	if caches := user.path(".gradle/caches"); slices.Contains(h.tools, "gradle") && exists(filepath.Join(caches, "modules-2")) {
		env = append(env, "GRADLE_RO_DEP_CACHE="+caches)
	}
	if slices.Contains(h.tools, "conda") { // it reads from all of these, and writes to the first
		env = append(env, "CONDA_PKGS_DIRS="+strings.Join(append([]string{filepath.Join(h.Dir, ".conda/pkgs")}, user.condaCaches()...), ","))
	}
	if slices.Contains(h.tools, "yarn") && os.Getuid() == 0 { // see rootsYarnCache
		env = append(env, "XDG_CACHE_HOME="+filepath.Join(h.Dir, ".cache"))
	}
	return slices.Concat(env, h.pyenvVariables(), h.swiftVariables())
}

// registryCredentials are the variables in which package managers look for a registry's credentials.
var registryCredentials = strings.Fields(`
	NPM_TOKEN NODE_AUTH_TOKEN YARN_NPM_AUTH_* BUN_CONFIG_TOKEN COREPACK_NPM_* CARGO_REGISTRIES_* UV_INDEX_* POETRY_HTTP_BASIC_* BUNDLE_*`)

// registryAddresses may hold a password.
var registryAddresses = strings.Fields(`
	GOPROXY npm_config_registry NPM_CONFIG_REGISTRY pnpm_config_registry YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY COREPACK_NPM_REGISTRY
	PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_FIND_LINKS CONDA_CHANNELS CONDA_CHANNEL_ALIAS`)

// WithoutRegistryPasswords returns env with no password in a registry's address,
// but for the variables that kept names.
func WithoutRegistryPasswords(env proc.Env, kept []string) proc.Env {
	env = slices.Clone(env)
	for i, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(registryAddresses, name) && !proc.Matches(name, kept) {
			env[i], _ = secret.WithoutPasswords(name, entry)
		}
	}
	return env
}

// registryVariables are those that setup alone gets: the usual ones, and any
// that the settings of the user or of the checkout refer to.
func (h *Homes) registryVariables() []string {
	names := slices.Concat(registryCredentials, registryAddresses)
	texts := h.user.checkoutSettings(h.options.Repo.Root)
	for _, file := range h.settings {
		texts = append(texts, file.text)
	}
	os.Expand(strings.Join(texts, "\n"), func(reference string) string {
		name, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(reference, "env."), ":-", "-"), "-") // it may have a default
		if name = strings.TrimRight(name, "?*"); secret.Named(name) || strings.Contains(name, "REGISTRY") || strings.Contains(name, "_USER") {
			names = append(names, name)
		}
		return ""
	})
	return append(h.user.cargoTokens(), h.user.env.Only(names)...)
}

// cargoTokens gives the tokens of private registries as variables, which leaves out the one that publishes to crates.io.
func (u User) cargoTokens() (env []string) {
	var credentials struct {
		Registries map[string]struct{ Token string }
	}
	text, _ := os.ReadFile(u.path(".cargo/credentials.toml"))
	_ = toml.Unmarshal(text, &credentials) // Cargo will say that it has no token
	for name, registry := range credentials.Registries {
		env = append(env, "CARGO_REGISTRIES_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_TOKEN="+registry.Token)
	}
	return env
}
