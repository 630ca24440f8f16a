package python

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/lazy"
	"subagy/internal/proc"
)

// Imports are the ways in which installed packages lead to a checkout's code, or to a copy of it.
type Imports struct {
	Folders []string          // that are on sys.path
	Modules map[string]string // the file or folder of each top-level module
}

// mapped finds a module and its path, in the import hooks of setuptools and of Hatch.
var mapped = lazy.Regexp(`['"](\w+)['"]\s*[:,]\s*['"](/[^'"]+)['"]`)

// AddEditable notes the editable installs of the checkout in a folder of installed packages.
func (im *Imports) AddEditable(site, checkout string) {
	for _, file := range inside(site) {
		if !pointsElsewhere(filepath.Base(file)) {
			continue
		}
		text, _ := os.ReadFile(file) // Python passes over it too
		for line := range strings.Lines(string(text)) {
			if dir := strings.TrimSpace(line); filepath.IsAbs(dir) {
				if dir = proc.RealPath(dir); proc.Within(dir, checkout) && !slices.Contains(im.Folders, dir) {
					im.Folders = append(im.Folders, dir)
				}
			}
			for _, match := range mapped().FindAllStringSubmatch(line, -1) {
				if path := proc.RealPath(strings.TrimSuffix(match[2], "/__init__.py")); proc.Within(path, checkout) {
					im.add(match[1], path)
				}
			}
		}
	}
}

// AddCopies notes the packages that were installed from the checkout as copies, which hold its code as it once was.
func (im *Imports) AddCopies(site, checkout string) {
	for _, record := range inside(site) {
		if filepath.Ext(record) != ".dist-info" {
			continue
		}
		var origin struct {
			URL     string
			DirInfo *struct{ Editable bool } `json:"dir_info"`
		}
		text, _ := os.ReadFile(filepath.Join(record, "direct_url.json"))
		if json.Unmarshal(text, &origin) != nil || origin.DirInfo == nil || origin.DirInfo.Editable {
			continue
		}
		address, err := url.Parse(origin.URL)
		if err != nil || !proc.Within(proc.RealPath(address.Path), checkout) {
			continue
		}
		files, _ := os.ReadFile(filepath.Join(record, "RECORD"))
		for line := range strings.Lines(string(files)) {
			file, _, _ := strings.Cut(line, ",")
			top, _, _ := strings.Cut(file, "/")
			for _, layout := range []string{"src", "lib", "."} {
				if source := filepath.Join(proc.RealPath(address.Path), layout); filepath.Ext(file) == ".py" && top != ".." && fsutil.Exists(filepath.Join(source, file)) {
					im.add(strings.TrimSuffix(top, ".py"), filepath.Join(source, top))
					break
				}
			}
		}
	}
}

func (im *Imports) add(module, path string) {
	if im.Modules == nil {
		im.Modules = map[string]string{}
	}
	if !fsutil.Exists(path) { // setuptools names a module without its extension
		path += ".py"
	}
	im.Modules[module] = path
}

// SearchPath returns entries for PYTHONPATH that lead the same imports to the
// code in tree. It keeps links to the modules in the folder links.
func (im *Imports) SearchPath(checkout, tree, links string) (dirs []string, err error) {
	for _, dir := range im.Folders {
		dirs = append(dirs, fsutil.Rebase(dir, checkout, tree))
	}
	if len(im.Modules) == 0 {
		return dirs, nil
	}
	// Commands can write the folder above, so no link in it is followed.
	root, err := os.OpenRoot(filepath.Dir(links))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = root.MkdirAll(filepath.Base(links), 0o755)
	for _, module := range slices.Sorted(maps.Keys(im.Modules)) {
		path := im.Modules[module]
		if filepath.Ext(path) == ".py" {
			module += ".py"
		}
		if failed := root.Symlink(fsutil.Rebase(path, checkout, tree), filepath.Join(filepath.Base(links), module)); !errors.Is(failed, os.ErrExist) {
			err = errors.Join(err, failed)
		}
	}
	return append(dirs, links), err
}
