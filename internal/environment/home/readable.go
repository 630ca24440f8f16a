package home

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/proc"
	"subagy/internal/secret"
)

// toolchainFolders hold programs and libraries, and no logins.
var toolchainFolders = strings.Fields(`
	.rustup .pyenv .nvm .config/nvm .volta .fnm .asdf .rbenv .rvm .gem .nodenv .goenv .jenv .sdkman .jdks .gradle/jdks sdk/go*
	.local/bin .local/lib .local/pipx .local/share/pipx .local/share/mise .local/share/fnm .local/state/fnm_multishells .local/share/gem
	.local/share/uv/python .local/share/uv/tools .local/share/pypoetry .cache/pypoetry/virtualenvs .local/share/virtualenvs .virtualenvs
	.local/share/pnpm/global .local/share/pnpm/nodejs .bun/bin .bun/install/global .deno/bin .config/yarn/global .conda/envs
	.nix-profile .local/state/nix .linuxbrew .ghcup .opam .mix/archives Android/Sdk .local/share/fonts .fonts .terminfo
	Library/Python Library/Java Library/Android Library/Fonts Library/Developer/Toolchains`)

func (u User) condaRoots() []string {
	roots := []string{u.env.Get("MAMBA_ROOT_PREFIX")}
	if conda := u.env.Get("CONDA_EXE"); conda != "" {
		roots = append(roots, filepath.Dir(filepath.Dir(conda)))
	}
	for _, name := range strings.Fields("miniconda3 miniconda anaconda3 miniforge3 mambaforge micromamba .local/share/mamba") {
		roots = append(roots, u.path(name))
	}
	return slices.DeleteFunc(roots, u.tooWide)
}

func (u User) toolchains() []string {
	paths := u.condaRoots()
	for _, name := range toolchainFolders {
		if dir, base := filepath.Split(name); strings.HasSuffix(base, "*") {
			entries, _ := os.ReadDir(u.path(dir))
			for _, entry := range entries {
				if matches(base, entry.Name()) {
					paths = append(paths, u.path(dir+entry.Name()))
				}
			}
		} else {
			paths = append(paths, u.path(name))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !exists(path) })
}

// tooWide reports whether a path is, or holds, a folder in which many tools keep
// their files. Only the user can open such a one.
func (u User) tooWide(path string) bool {
	if !filepath.IsAbs(path) || u.Home != "" && proc.Within(u.Home, path) {
		return true
	}
	return slices.ContainsFunc(u.shared, func(dir string) bool { return proc.Within(dir, path) })
}

// expand makes a path from a setting absolute.
func (u User) expand(path, dir string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(u.Home, rest)
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// PathsIn returns the files and folders that a variable, a setting or an argument names.
func (u User) PathsIn(text string) (paths []string) {
	words := strings.FieldsFunc(strings.ReplaceAll(text, "$HOME/", "~/"), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=:,;|<>()[]", r) })
	for _, word := range slices.Concat(words, strings.Split(text, ":")) { // a path may have a space
		if strings.HasPrefix(word, "-I/") || strings.HasPrefix(word, "-L/") {
			word = word[2:]
		}
		if !strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "~/") {
			continue
		}
		if path := u.expand(word, ""); !slices.Contains(paths, path) && exists(path) && !u.tooWide(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Named returns what a command with these variables is told to use: the folders
// on PATH, the programs that links there lead to, and any other path in a value.
func (u User) Named(env proc.Env) (paths []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "XDG_") || slices.ContainsFunc(locations, func(l location) bool { return l.variable == name }) {
			continue
		}
		for _, path := range u.PathsIn(value) {
			if !u.inSystem(path) {
				paths = append(paths, u.Installation(path)...)
			}
			if name == "PATH" && (!u.inSystem(path) || path == "/usr/local/bin") {
				paths = append(paths, u.linkedPrograms(path)...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// inSystem picks out paths that are never hidden, and so need no closer look.
func (u User) inSystem(path string) bool {
	return slices.ContainsFunc([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/etc"},
		func(dir string) bool { return proc.Within(path, dir) })
}

// linkedPrograms returns the installations, in the user's home, of the programs that dir has links to.
func (u User) linkedPrograms(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			continue
		}
		program := filepath.Join(dir, entry.Name())
		target, _ := os.Readlink(program)
		if target = u.expand(target, dir); filepath.Dir(target) != dir && u.Home != "" && proc.Within(target, u.Home) {
			paths = append(paths, u.Installation(target)...)
		}
	}
	return paths
}

// installationMarks show that the folder above a bin folder holds one toolchain and nothing else.
var installationMarks = strings.Fields("pyvenv.cfg conda-meta pkg/tool lib/node_modules lib/rustlib lib/jvm.cfg include/node bin/m2.conf bin/cache/dart-sdk")

// Installation returns a program or a folder of programs, with the folders that
// it runs from. The folder above a program may be anything, so it is never taken blindly.
func (u User) Installation(path string) []string {
	paths := []string{path}
	for _, path := range slices.Compact([]string{path, proc.RealPath(path)}) { // a virtualenv's python is in both
		dir := path
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			dir = filepath.Dir(path)
		}
		prefix := filepath.Dir(dir)
		switch outer, _, inPackage := strings.Cut(path, "/node_modules/"); {
		case inPackage:
			paths = append(paths, outer+"/node_modules")
			if store, _, ok := strings.Cut(outer, "/.pnpm/"); ok {
				paths = append(paths, store+"/.pnpm")
			}
		case filepath.Base(dir) != "bin":
			if name := u.name(dir); dir != path && strings.HasPrefix(name, ".local/share/") && strings.Count(name, "/") > 2 { // a version that an installer unpacked
				paths = append(paths, dir)
			}
		case u.Home != "" && prefix == u.Home:
		case !u.tooWide(prefix) && slices.ContainsFunc(installationMarks, func(mark string) bool { return exists(filepath.Join(prefix, mark)) }):
			paths = append(paths, prefix)
			if python, err := filepath.EvalSymlinks(filepath.Join(dir, "python")); err == nil && filepath.Dir(python) != proc.RealPath(dir) {
				paths = append(paths, u.Installation(python)...)
			}
		default:
			for _, name := range []string{"lib", "lib64", "libexec", "include", "share"} {
				paths = append(paths, filepath.Join(prefix, name))
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !exists(path) || u.tooWide(path) })
}

// searchedAbove are the files that tools look for in every folder above a project.
const searchedAbove = `{package.json,tsconfig.json,.editorconfig,.browserslistrc,.{babel,eslint,prettier,nvm,mocha,swc}rc*,.node-version,.gitignore,.ignore,` +
	`pyproject.toml,setup.cfg,tox.ini,pytest.ini,{,.}{ruff,uv,rustfmt,clippy,mise}.toml,.flake8,.python-version,.ruby-version,.rubocop.yml,` +
	`Cargo.toml,rust-toolchain{,.toml},go.work,.golangci.*,.clang-{format,tidy},.tool-versions,.npmrc,.yarnrc{,.yml},{AGENTS,CLAUDE,GEMINI}.md}`

// SettingsAbove returns the settings without credentials in the folders above
// dir. Several tools stop at one that they can see and cannot read.
func (u User) SettingsAbove(dir string) (files []string) {
	for dir = filepath.Dir(dir); u.Home != "" && proc.Within(dir, proc.RealPath(u.Home)); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.IsDir() || !matches(searchedAbove, entry.Name()) {
				continue
			}
			file := filepath.Join(dir, entry.Name())
			text, err := readSmall(file)
			if _, found := secret.Scrub(text); err == nil && (len(found) == 0 || filepath.Ext(file) == ".md") {
				files = append(files, file)
			}
		}
	}
	return files
}
