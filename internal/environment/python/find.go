package python

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// Active returns the virtualenv that env has activated, or "".
func Active(env proc.Env) string {
	bins := append([]string{filepath.Join(env.Get("VIRTUAL_ENV"), "bin")}, filepath.SplitList(env.Get("PATH"))...)
	if i := slices.IndexFunc(bins, func(bin string) bool { return filepath.IsAbs(bin) && IsVirtualenv(filepath.Dir(bin)) }); i >= 0 {
		return filepath.Dir(bins[i])
	}
	return ""
}

// IsCondaPrefix reports whether dir is a conda environment.
func IsCondaPrefix(dir string) bool {
	return fsutil.Exists(filepath.Join(dir, "conda-meta", "history"))
}

// Managed returns the virtualenv that Poetry or Pipenv keeps elsewhere for the
// project in dir, or "". They go by its path, so in a copy they would make an empty one.
func Managed(env proc.Env, dir string) string {
	home := env.Get("HOME")
	if fsutil.Exists(filepath.Join(dir, "Pipfile")) {
		all := cmp.Or(env.Get("WORKON_HOME"), filepath.Join(cmp.Or(env.Get("XDG_DATA_HOME"), home+"/.local/share"), "virtualenvs"))
		for _, venv := range inside(all) {
			if project, _ := os.ReadFile(filepath.Join(venv, ".project")); strings.TrimSpace(string(project)) == dir {
				return venv
			}
		}
	}
	if !fsutil.Exists(filepath.Join(dir, "pyproject.toml")) {
		return ""
	}
	sum := sha256.Sum256([]byte(dir))
	mark := "-" + base64.URLEncoding.EncodeToString(sum[:])[:8] + "-py"
	all := poetryVirtualenvs(env)
	found := slices.DeleteFunc(inside(all), func(venv string) bool { return !strings.Contains(filepath.Base(venv), mark) || !IsVirtualenv(venv) })
	if len(found) == 0 {
		return ""
	}
	var chosen map[string]struct{ Minor string } // by `poetry env use`
	fsutil.ReadTOML(filepath.Join(all, "envs.toml"), &chosen)
	for name, python := range chosen {
		if venv := filepath.Join(all, name+"-py"+python.Minor); slices.Contains(found, venv) {
			return venv
		}
	}
	return found[len(found)-1]
}

func poetryVirtualenvs(env proc.Env) string {
	var settings struct {
		CacheDir    string `toml:"cache-dir"`
		Virtualenvs struct{ Path string }
	}
	config, _ := os.UserConfigDir()
	cache, _ := os.UserCacheDir()
	fsutil.ReadTOML(filepath.Join(cmp.Or(env.Get("POETRY_CONFIG_DIR"), filepath.Join(config, "pypoetry")), "config.toml"), &settings)
	cache = cmp.Or(env.Get("POETRY_CACHE_DIR"), settings.CacheDir, filepath.Join(cache, "pypoetry"))
	path := cmp.Or(env.Get("POETRY_VIRTUALENVS_PATH"), settings.Virtualenvs.Path, "{cache-dir}/virtualenvs")
	return fsutil.Rebase(strings.ReplaceAll(path, "{cache-dir}", cache), "~", env.Get("HOME"))
}

// inside lists the paths of what dir holds.
func inside(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// SitePackages lists the folders of installed packages under a prefix, such as a virtualenv.
func SitePackages(prefix string) (dirs []string) {
	for _, library := range inside(filepath.Join(prefix, "lib")) {
		if name := filepath.Base(library); !strings.HasPrefix(name, "python") && !strings.HasPrefix(name, "pypy") {
			continue
		}
		for _, name := range []string{"site-packages", "dist-packages"} {
			if dir := filepath.Join(library, name); fsutil.Exists(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// SharedSites lists the folders of installed packages that are in no
// virtualenv: the user's own, and those of the Pythons that env could run.
func SharedSites(env proc.Env) (dirs []string) {
	home := env.Get("HOME")
	prefixes := slices.Concat([]string{env.Get("CONDA_PREFIX"), cmp.Or(env.Get("PYTHONUSERBASE"), home+"/.local"), "/usr/local"},
		inside(home+"/Library/Python"), inside(home+"/.conda/envs"))
	for _, bin := range filepath.SplitList(env.Get("PATH")) {
		switch prefix := filepath.Dir(bin); {
		case filepath.Base(bin) == "shims": // of pyenv, asdf or mise
			prefixes = slices.Concat(prefixes, inside(prefix+"/versions"), inside(prefix+"/installs/python"))
		case filepath.Base(bin) == "condabin":
			prefixes = append(prefixes, inside(prefix+"/envs")...)
		case prefix != "/usr" && prefix != "/" && fsutil.Exists(filepath.Join(bin, "python3")): // pip installs nothing in the system's
			prefixes = append(prefixes, prefix, filepath.Dir(filepath.Dir(proc.RealPath(filepath.Join(bin, "python3")))))
		}
	}
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
		if filepath.IsAbs(prefix) && prefix != "/usr" && !IsVirtualenv(prefix) {
			dirs = append(dirs, SitePackages(prefix)...)
		}
	}
	return dirs
}
