package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ordinary lists the variables that every command of a job gets. A prefix
// stands only where no tool keeps a credential under it.
var ordinary = strings.Fields(`
	HOME PATH USER LOGNAME SHELL TZ LANG LANGUAGE LC_* TERM COLORTERM NO_COLOR CI
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_DATA_DIRS XDG_CONFIG_DIRS
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO NIX_SSL_CERT_FILE
	GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_EXEC_PATH
	GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB GOINSECURE
	GOTOOLCHAIN GOENV GOOS GOARCH GOAMD64 GOEXPERIMENT GODEBUG CGO_*
	CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
	CMAKE_PREFIX_PATH SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET HOMEBREW_PREFIX NIX_CFLAGS_COMPILE NIX_LDFLAGS
	NODE_OPTIONS NODE_PATH NODE_ENV NVM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL COREPACK_HOME COREPACK_NPM_REGISTRY YARN_CACHE_FOLDER
	npm_config_registry NPM_CONFIG_REGISTRY npm_config_cache NPM_CONFIG_CACHE npm_config_cafile NPM_CONFIG_CAFILE
	npm_config_userconfig NPM_CONFIG_USERCONFIG pnpm_config_registry YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY
	FNM_DIR COREPACK_INTEGRITY_KEYS COREPACK_ENABLE_* PLAYWRIGHT_BROWSERS_PATH PUPPETEER_EXECUTABLE_PATH CYPRESS_CACHE_FOLDER CHROME_BIN
	VIRTUAL_ENV PYTHONPATH PYTHONHOME PYTHONUTF8 PYTHONIOENCODING PYTHONDONTWRITEBYTECODE PYENV_ROOT PYENV_VERSION
	CONDA_PREFIX CONDA_DEFAULT_ENV PIP_INDEX_URL PIP_CACHE_DIR PIP_CERT PIP_CONFIG_FILE PIP_FIND_LINKS UV_CACHE_DIR UV_DEFAULT_INDEX
	PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_NATIVE_TLS UV_PYTHON_INSTALL_DIR
	CONDARC CONDA_EXE CONDA_CHANNELS CONDA_CHANNEL_ALIAS CONDA_ENVS_PATH MAMBA_ROOT_PREFIX MAMBA_EXE
	CARGO_HOME CARGO_NET_OFFLINE CARGO_HTTP_CAINFO RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS
	JAVA_HOME MAVEN_HOME MAVEN_OPTS GRADLE_OPTS GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT NUGET_PACKAGES
	GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
`)

// Env is an environment, as NAME=value entries.
type Env []string

// AllowedEnv returns the part of our environment that a job's command may
// see: the ordinary variables and those in extra, each a name or PREFIX_*.
func AllowedEnv(extra ...[]string) Env {
	return Env(os.Environ()).Only(slices.Concat(slices.Concat(extra...), ordinary))
}

// Only returns the entries whose names match one of the patterns.
func (e Env) Only(patterns []string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !Matches(name, patterns)
	})
}

// Matches reports whether a variable's name is among patterns, each a name or PREFIX_*.
func Matches(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	prefix := name + "="
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, prefix); ok {
			return value
		}
	}
	return ""
}

// With returns a copy of e with more entries, which override those before them.
func (e Env) With(entries ...string) Env { return slices.Concat(e, entries) }

// Innermost returns, of the named variables, the one that was set by our
// nearest ancestor, or "" if none is set. Hosts pass on each other's variables,
// so that tells which of them called us. Without /proc the first name wins.
func Innermost(names ...string) string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return os.Getenv(name) == "" })
	for pid := os.Getppid(); len(names) > 1 && pid > 1; pid = parentOf(pid) {
		environ, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
		if err != nil {
			break
		}
		theirs := Env(strings.Split(string(environ), "\x00"))
		if i := slices.IndexFunc(names, func(name string) bool { return theirs.Get(name) != os.Getenv(name) }); i >= 0 {
			return names[i]
		}
	}
	return append(names, "")[0]
}

func parentOf(pid int) int {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}
