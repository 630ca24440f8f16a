package environment

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/environment/python"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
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
	budget := int64(1 << 20) // of bytes to look through
	spend := func(size int64) bool {
		if size > min(budget, 32<<10) {
			return false
		}
		budget -= size
		return true
	}
	for i := 0; i < len(ignored); i++ {
		name := path.Clean(ignored[i])
		full := filepath.Join(p.Repo.Root, name)
		info, err := os.Lstat(full)
		switch {
		case err != nil || info.Mode()&fs.ModeSymlink != 0:
		case info.IsDir() && (path.Base(name) == nodeModules || path.Base(name) == "__pycache__" || python.IsVirtualenv(full)):
		case name != "." && secret.File(name) && (!p.Plain || !holdsCode(name, info)), info.Mode().IsRegular() && isSettings(name) && spend(info.Size()) && holdsSecret(full):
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

// holdsCode tells auth/ and tokens.go, which are source, from auth.json and server.key.
func holdsCode(name string, info fs.FileInfo) bool {
	return info.IsDir() || !slices.Contains(settingsExtensions, path.Ext(name)) && !secret.File("x"+path.Ext(name)) && !secret.EnvFile(name)
}

// isSettings goes by a file's name.
func isSettings(file string) bool {
	base := path.Base(file)
	return slices.Contains(settingsExtensions, path.Ext(base[1:])) ||
		slices.ContainsFunc([]string{"local", "settings", "config"}, func(word string) bool { return strings.Contains(base, word) })
}

func holdsSecret(file string) bool {
	_, found := secret.Scrub(readSettings(file))
	return !secret.NewSet(nil, found...).Empty()
}

// envFilesIn lists the files of variables at the top of a folder.
func envFilesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && secret.EnvFile(entry.Name()) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// neighboursSecrets lists the .env files of the checkouts beside a project that lies outside the home folder, where they are not hidden anyway.
func (p *Project) neighboursSecrets() (files []string) {
	const most = 500
	parent := filepath.Dir(p.Repo.Root)
	if proc.Within(parent, proc.RealPath(p.base.user.Home)) {
		return nil
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries[:min(len(entries), most)] {
		if dir := filepath.Join(parent, entry.Name()); dir != p.Repo.Root && fsutil.Exists(filepath.Join(dir, ".git")) {
			files = append(files, envFilesIn(dir)...)
		}
	}
	return files
}
