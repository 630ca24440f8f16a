package home

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"subagy/internal/proc"
)

// A job's commands write their home, and may leave links in it. So every change
// that we make there goes through an os.Root, which follows none that leads out.

// fill brings the home up to date with the user's settings, toolchains and caches.
func (h *Home) fill() error {
	root, err := openRoot(h.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	lock, err := proc.Acquire(h.Dir + ".lock")
	if err != nil {
		return err
	}
	defer lock.Release()

	copies := map[string]string{".gitconfig": h.homes.git.text}
	for _, file := range h.homes.settings {
		copies[file.name] = file.clean
	}
	// Where pnpm has no store that it can write, it makes one in the project.
	copies[".config/pnpm/rc"] += "\nstore-dir=" + filepath.Join(h.Dir, pnpmStore) + "\npackage-import-method=copy\n"
	for _, name := range slices.Concat([]string{".gitconfig"}, searchedSettings, otherSettings) {
		if text, ok := copies[name]; ok {
			err = errors.Join(err, put(root, name, text))
		} else {
			_ = root.Remove(name) // a job's, or one that the user has since removed
		}
	}
	if err != nil {
		return err
	}
	h.seed(root)
	return h.linkAll(slices.Concat(h.homes.user.toolchains(), h.homes.options.Granted))
}

func openRoot(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// makeFolder makes a folder and those above it, in place of whatever else is there.
func makeFolder(root *os.Root, name string) error {
	if name == "." {
		return nil
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	if err := makeFolder(root, filepath.Dir(name)); err != nil {
		return err
	}
	_ = root.Remove(name) // if there is anything
	return root.MkdirAll(name, 0o700)
}

// put writes a file, unless it already has this text.
func put(root *os.Root, name, text string) error {
	if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(text)) {
		if old, _ := root.ReadFile(name); string(old) == text {
			return nil
		}
	}
	if err := makeFolder(root, filepath.Dir(name)); err != nil {
		return err
	}
	return errors.Join(root.RemoveAll(name), root.WriteFile(name, []byte(text), 0o600))
}

// update replaces a file that no job can write, unless it already has this text.
func update(path, text string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // there is nothing left once it is renamed
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	return os.Rename(file.Name(), path) // with no sync: it is made again if it is lost
}

// link makes name a link to target, in place of whatever is there.
func link(root *os.Root, name, target string) error {
	if old, _ := root.Readlink(name); old == target {
		return nil
	}
	if err := errors.Join(makeFolder(root, filepath.Dir(name)), root.RemoveAll(name)); err != nil {
		return err
	}
	if err := root.Symlink(target, name); !errors.Is(err, os.ErrExist) { // another job has just made it
		return err
	}
	return nil
}

// linkAll gives the user's paths their places in the home. Of a folder that
// holds a private cache or settings file, it links the other entries.
func (h *Home) linkAll(paths []string) error {
	root, err := os.OpenRoot(h.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	private := privateNames()
	var linked []string
	for paths = slices.Sorted(slices.Values(paths)); len(paths) > 0; paths = paths[1:] {
		path, name := paths[0], h.homes.user.name(paths[0])
		if _, err := root.Lstat(filepath.Dir(name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			continue // it is behind a link already
		}
		switch {
		case name == "" || slices.Contains(private, name) || proc.Within(path, h.homes.options.Root) || !exists(path):
		case slices.ContainsFunc(linked, func(outer string) bool { return proc.Within(name, outer) }):
		case name == "." || slices.ContainsFunc(private, func(inner string) bool { return proc.Within(inner, name) }):
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		default:
			linked, err = append(linked, name), errors.Join(err, link(root, name, path))
		}
	}
	return err
}

// privateNames are the places in a home that are never links to the user's.
func privateNames() []string {
	names := slices.Concat([]string{".gitconfig"}, searchedSettings, otherSettings)
	for _, c := range caches {
		names = append(names, c.name)
	}
	return names
}

// setupDir is HOME for setup, if any settings hold credentials. It is the home
// seen through links, but with the user's own file in place of each such copy.
func (h *Home) setupDir() string { return h.Dir + "-setup" }

func (h *Home) fillForSetup() error {
	root, err := openRoot(h.setupDir())
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range []string{".cache", ".local", ".config", ".m2/repository", ".gradle/caches", ".gradle/wrapper"} {
		if home, err := os.OpenRoot(h.Dir); err == nil { // what setup makes in these is for the checks too
			_ = makeFolder(home, name)
			home.Close()
		}
	}
	return h.mirror(root, ".", h.homes.withCredentials())
}

func (h *Home) mirror(root *os.Root, dir string, originals []settingsFile) error {
	entries, err := os.ReadDir(filepath.Join(h.Dir, dir))
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch i := slices.IndexFunc(originals, func(f settingsFile) bool { return strings.HasPrefix(f.name+"/", name+"/") }); {
		case i < 0:
			err = errors.Join(err, link(root, name, filepath.Join(h.Dir, name)))
		case originals[i].name == name:
			err = errors.Join(err, link(root, name, originals[i].source))
		default:
			err = errors.Join(err, makeFolder(root, name), h.mirror(root, name, originals))
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
