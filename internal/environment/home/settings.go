package home

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"subagy/internal/proc"
	"subagy/internal/secret"
)

var (
	// searchedSettings are also looked for in the folders above a tree, or under the user's HOME whatever a variable says.
	searchedSettings = strings.Fields(`
		.npmrc .yarnrc .yarnrc.yml .bunfig.toml .cargo/config.toml .cargo/config .condarc .mambarc .conda/.condarc
		.tool-versions .config/mise/config.toml .config/mise.toml .asdfrc`)
	otherSettings = strings.Fields(`
		.config/go/env .config/pnpm/rc .config/pnpm/config.yaml .config/pnpm/auth.ini .config/.bunfig.toml
		.config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/pypoetry/config.toml .config/pypoetry/auth.toml
		.m2/settings.xml .m2/settings-security.xml .m2/toolchains.xml .gradle/gradle.properties .gradle/init.gradle .gradle/init.gradle.kts
		.gemrc .bundle/config .nuget/NuGet/NuGet.Config .config/composer/auth.json`)
)

// settingsFile is one of the user's, of which a private home has a copy.
type settingsFile struct {
	name, source string
	text, clean  string
	secrets      []secret.Secret // that clean lacks
	searched     bool
}

// readSettings leaves the credentials in a file that the user has granted.
func (u User) readSettings(granted []string) (files []settingsFile) {
	for i, name := range slices.Concat(searchedSettings, otherSettings) {
		source := u.path(name)
		text, err := readSmall(source)
		if err != nil {
			continue
		}
		file := settingsFile{name: name, source: source, text: text, clean: text, searched: i < len(searchedSettings)}
		if !slices.ContainsFunc(granted, func(path string) bool { return proc.Within(source, path) }) {
			file.clean, file.secrets = secret.Scrub(text)
		}
		files = append(files, file)
	}
	return files
}

// readSmall reads a regular file of the size that settings have.
func readSmall(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return "", os.ErrInvalid
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// checkoutSettings returns the texts in which a project names its registries.
func (User) checkoutSettings(root string) (texts []string) {
	for _, name := range []string{".npmrc", ".yarnrc.yml", "bunfig.toml", "requirements.txt", ".mvn/settings.xml"} {
		if text, err := readSmall(filepath.Join(root, name)); err == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

// withCredentials lists the files that setup reads in the original.
func (h *Homes) withCredentials() []settingsFile {
	files := slices.DeleteFunc(slices.Clone(h.settings), func(f settingsFile) bool { return len(f.secrets) == 0 })
	if len(h.git.secrets) > 0 {
		files = append(files, settingsFile{name: ".gitconfig", source: h.git.setupConfig(), secrets: h.git.secrets})
	}
	return files
}

// pathsInSettings returns the certificates and local registries that settings name.
func (u User) pathsInSettings(text string) (paths []string) {
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc([]string{"cafile", "cainfo", "cert", "ssl_verify", "find-links", "file://", "registry", "directory", "offline-mirror"},
			func(word string) bool { return strings.Contains(lower, word) }) {
			paths = append(paths, u.PathsIn(line)...)
		}
	}
	return paths
}

//go:embed redirect.cjs
var redirectScript string

// yarnVariables make Yarn read the copies of the user's settings that hold
// credentials. It looks in every folder above a project, and stops at a file
// that it cannot read.
func (h *Home) yarnVariables() []string {
	copies := map[string]string{}
	for _, file := range h.homes.withCredentials() {
		if file.name == ".npmrc" || strings.HasPrefix(file.name, ".yarnrc") {
			copies[file.source] = filepath.Join(h.Dir, file.name)
			copies[filepath.Join(proc.RealPath(filepath.Dir(file.source)), filepath.Base(file.source))] = copies[file.source]
		}
	}
	if len(copies) == 0 || !slices.Contains(h.tools, "yarn") {
		return nil
	}
	script := filepath.Join(h.homes.sharedDir(), "redirect.cjs")
	table, _ := json.Marshal(copies) // strings always can be
	if update(script, redirectScript) != nil {
		return nil // Yarn's error names the file, and the hint the setting
	}
	options := h.homes.user.env.Get("NODE_OPTIONS") + " --require " + strconv.Quote(script)
	return []string{"NODE_OPTIONS=" + strings.TrimSpace(options), "SUB_AGY_COPIES=" + string(table)}
}
