package environment

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"subagy/internal/fsutil"
	"subagy/internal/proc"
	"subagy/worktree"
)

func isVirtualenv(dir string) bool { return fsutil.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// overlayVirtualenv makes a small virtualenv at to that borrows every package
// of the one at from, but whose editable installs point into tree instead of
// checkout. What gets installed goes into the overlay; the original is only read.
func overlayVirtualenv(from, to, checkout, tree string) error {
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
	moved := replacer(to, from, real)
	toOverlay := func(text []byte) []byte { return runnable(moved(text), to) }
	for _, program := range programs {
		old, next := filepath.Join(from, "bin", program.Name()), filepath.Join(to, "bin", program.Name())
		info, err := program.Info()
		switch target, notLink := os.Readlink(old); {
		case err != nil || program.IsDir():
		case notLink == nil:
			errs = append(errs, os.Symlink(rebase(target, from, to), next))
		case strings.HasPrefix(program.Name(), "python"): // it finds its virtualenv from where it lies
			errs = append(errs, fsutil.CopyFile(old, next))
		case info.Size() > 1<<20:
			errs = append(errs, os.Symlink(old, next))
		default:
			errs = append(errs, rewrite(old, next, toOverlay))
		}
	}

	toTree := replacer(tree, checkout)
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
				errs = append(errs, rewrite(filepath.Join(from, site, name), filepath.Join(to, site, name), toTree))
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

// replacer rewrites the old paths of a folder wherever one stands whole in a text.
func replacer(next string, old ...string) func([]byte) []byte {
	for i := range old {
		old[i] = regexp.QuoteMeta(old[i])
	}
	pattern := regexp.MustCompile(`(?:` + strings.Join(old, "|") + `)(/|["'\s]|$)`)
	return func(text []byte) []byte {
		return pattern.ReplaceAll(text, []byte(strings.ReplaceAll(next, "$", "$$")+"${1}"))
	}
}

func rewrite(from, to string, replace func([]byte) []byte) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if !bytes.Contains(text, []byte{0}) {
		text = replace(text)
	}
	return os.WriteFile(to, text, 0o755)
}

// searchPaths are the variables through which a command could reach the checkout's code.
var searchPaths = []string{"PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"}

// redirect returns env as it should be inside the tree: whatever pointed into
// the checkout points into the tree, and an active virtualenv that lies
// elsewhere is replaced by an overlay in the folder spare.
func redirect(t *worktree.Tree, env proc.Env, spare string) (proc.Env, error) {
	if t.Dir == t.Root {
		return env, nil
	}
	active, overlay := "", filepath.Join(spare, "venv")
	bins := append([]string{filepath.Join(env.Get("VIRTUAL_ENV"), "bin")}, filepath.SplitList(env.Get("PATH"))...)
	if i := slices.IndexFunc(bins, func(bin string) bool { return filepath.IsAbs(bin) && isVirtualenv(filepath.Dir(bin)) }); i >= 0 {
		active = filepath.Dir(bins[i])
	}
	if real, err := filepath.EvalSymlinks(active); active != "" && err == nil {
		if proc.Within(real, t.Root) && isVirtualenv(rebase(real, t.Root, t.Dir)) {
			overlay = rebase(real, t.Root, t.Dir)
		} else if err := overlayVirtualenv(active, overlay, t.Root, t.Dir); err != nil {
			return nil, err
		}
	}

	for _, name := range searchPaths {
		var entries []string
		for _, entry := range filepath.SplitList(env.Get(name)) {
			switch moved := rebase(entry, t.Root, t.Dir); {
			case active != "" && proc.Within(filepath.Clean(entry), active):
				entries = append(entries, rebase(entry, active, overlay))
			case moved == entry || fsutil.Exists(moved):
				entries = append(entries, moved)
			case name == "VIRTUAL_ENV":
				entries = append(entries, entry)
			default: // the command may yet build it, or else it holds the checkout's own tools
				entries = append(entries, moved, entry)
			}
		}
		if len(entries) > 0 {
			env = env.With(name + "=" + strings.Join(entries, ":"))
		}
	}
	return env, nil
}
