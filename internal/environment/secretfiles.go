package environment

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"subagy/internal/secret"
)

// secretFiles lists the checkout's ignored files that hold secrets, going by
// their names or, for settings, by what they say. Outside git, any file may.
func (p *Project) secretFiles() (files []string, err error) {
	ignored := []string{"."}
	if !p.Plain {
		if ignored, err = p.Repo.IgnoredPaths(context.Background()); err != nil {
			return nil, err
		}
	}
	// Breadth first, so that a large folder of build output cannot crowd out the rest.
	const mostEntries = 20_000
	for i := 0; i < len(ignored); i++ {
		name := path.Clean(ignored[i])
		full := filepath.Join(p.Repo.Root, name)
		info, err := os.Lstat(full)
		switch {
		case err != nil || info.Mode()&fs.ModeSymlink != 0:
		case info.IsDir() && (path.Base(name) == nodeModules || path.Base(name) == "__pycache__" || isVirtualenv(full)):
		case name != "." && secret.File(name) && !(p.Plain && isProgram(name, info)), info.Mode().IsRegular() && holdsSecret(full, info):
			files = append(files, full)
		case info.IsDir() && len(ignored) < mostEntries:
			entries, _ := os.ReadDir(full)
			for _, entry := range entries {
				ignored = append(ignored, path.Join(name, entry.Name()))
			}
		}
	}
	return files, nil
}

var settingsExtensions = []string{".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml", ".local", ".txt", ".plist", ""}

// isProgram tells auth/ and tokens.go, which are source, from auth.json and server.key.
func isProgram(name string, info fs.FileInfo) bool {
	return info.IsDir() || !slices.Contains(settingsExtensions, path.Ext(name)) && !secret.File("x"+path.Ext(name)) && !secret.EnvFile(name)
}

func holdsSecret(file string, info fs.FileInfo) bool {
	base := path.Base(file)
	isSettings := slices.Contains(settingsExtensions, path.Ext(base[1:])) || slices.ContainsFunc([]string{"*local*", "*settings*", "*config*"}, func(pattern string) bool {
		matched, _ := path.Match(pattern, base)
		return matched
	})
	if !isSettings || info.Size() > 64<<10 {
		return false
	}
	text, _ := os.ReadFile(file)
	_, found := secret.Scrub(string(text))
	return !secret.NewSet(found...).Empty()
}
