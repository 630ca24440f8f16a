// Package python makes the Python environments of a checkout serve a copy of
// it, without running Python or writing to them.
package python

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"subagy/internal/fsutil"
)

// IsVirtualenv reports whether dir is one.
func IsVirtualenv(dir string) bool { return fsutil.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// MadeByUV reports whether uv made the virtualenv at dir, which then has no pip.
func MadeByUV(dir string) bool {
	settings, _ := os.ReadFile(filepath.Join(dir, "pyvenv.cfg"))
	return bytes.Contains(settings, []byte("\nuv = "))
}

// Overlay makes a small virtualenv at to that borrows every package
// of the one at from, but whose editable installs point into tree instead of
// checkout. What gets installed goes into the overlay; the original is only read.
func Overlay(from, to, checkout, tree string) error {
	config := filepath.Join(to, "pyvenv.cfg")
	if info, err := os.Lstat(to); fsutil.Exists(config) || err == nil && !info.IsDir() {
		return nil
	}
	if err := errors.Join(fsutil.RemoveAll(to), os.MkdirAll(filepath.Join(to, "bin"), 0o755)); err != nil {
		return err
	}
	errs := []error{os.WriteFile(filepath.Join(to, ".gitignore"), []byte("*\n"), 0o644)}

	programs, _ := os.ReadDir(filepath.Join(from, "bin"))
	real, err := filepath.EvalSymlinks(from) // its scripts may name it either way
	if err != nil {
		return err
	}
	moved := fsutil.PathReplacer(to, from, real)
	toOverlay := func(text []byte) []byte { return runnable(moved(text), to) }
	for _, program := range programs {
		old, next := filepath.Join(from, "bin", program.Name()), filepath.Join(to, "bin", program.Name())
		info, err := program.Info()
		switch target, notLink := os.Readlink(old); {
		case err != nil || program.IsDir():
		case notLink == nil:
			errs = append(errs, os.Symlink(fsutil.Rebase(target, from, to), next))
		case strings.HasPrefix(program.Name(), "python"): // it finds its virtualenv from where it lies
			errs = append(errs, fsutil.CopyFile(old, next))
		case info.Size() > 1<<20:
			errs = append(errs, os.Symlink(old, next))
		default:
			errs = append(errs, fsutil.Rewrite(old, next, toOverlay))
		}
	}

	toTree := fsutil.PathReplacer(tree, checkout)
	byUV := MadeByUV(from)
	libraries, _ := os.ReadDir(filepath.Join(from, "lib"))
	for _, library := range libraries {
		site := filepath.Join("lib", library.Name(), "site-packages")
		entries, err := os.ReadDir(filepath.Join(from, site))
		if err != nil {
			continue
		}
		// Python reads these files in order of name, and the others may import what this one adds.
		errs = append(errs, os.MkdirAll(filepath.Join(to, site), 0o755),
			os.WriteFile(filepath.Join(to, site, "0-borrowed.pth"), []byte(filepath.Join(from, site)+"\n"), 0o644))
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && pointsElsewhere(name) {
				errs = append(errs, fsutil.Rewrite(filepath.Join(from, site, name), filepath.Join(to, site, name), toTree))
			} else if byUV && entry.IsDir() && filepath.Ext(name) == ".dist-info" {
				errs = append(errs, copyRecord(filepath.Join(from, site, name), filepath.Join(to, site, name), toTree))
			}
		}
	}
	if fsutil.Exists(filepath.Join(from, "lib64")) {
		errs = append(errs, os.Symlink("lib", filepath.Join(to, "lib64")))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return fsutil.CopyFile(filepath.Join(from, "pyvenv.cfg"), config) // last, as the sign that it is whole
}

// pointsElsewhere reports whether a file in site-packages is of a kind that
// build back ends use for editable installs.
func pointsElsewhere(name string) bool {
	ext := filepath.Ext(name)
	return ext == ".pth" || ext == ".egg-link" || ext == ".py" && strings.Contains(name, "editable")
}

// runnable mends a Python script whose #! line the kernel would misread, since
// the virtualenv's path is long or has a space. Both sh and Python read the new lines.
func runnable(script []byte, venv string) []byte {
	line, rest, _ := strings.Cut(string(script), "\n")
	program, ours := strings.CutPrefix(line, "#!"+venv+"/")
	if !ours || len(line) < 128 && !strings.Contains(venv, " ") {
		return script
	}
	return []byte("#!/bin/sh\n" + `'''exec' "` + venv + `"/` + program + ` "$0" "$@"` + "\n' '''\n" + rest)
}

// copyRecord copies a package's .dist-info folder. uv looks for installed
// packages in the virtualenv's own folder alone, and would fetch them all again.
func copyRecord(from, to string, replace func([]byte) []byte) error {
	err := os.Mkdir(to, 0o755)
	files, _ := os.ReadDir(from)
	for _, file := range files {
		if err == nil && !file.IsDir() {
			err = fsutil.Rewrite(filepath.Join(from, file.Name()), filepath.Join(to, file.Name()), replace)
		}
	}
	return err
}
