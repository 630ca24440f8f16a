package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/config"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/store"
	"subagy/worktree"
)

// RefuseInPlace says why an agent may not have the whole of a checkout's folder, or nil.
// What it wrote in a folder of settings or programs would later run outside the sandbox.
func RefuseInPlace(checkout *worktree.Checkout, state store.Home) error {
	home, _ := os.UserHomeDir()
	real := func(paths ...string) []string {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
		for i := range paths {
			paths[i] = proc.RealPath(paths[i])
		}
		return paths
	}
	places := sensitivePlaces{
		home: proc.RealPath(home), own: real(home, string(state)), programs: real(filepath.SplitList(os.Getenv("PATH"))...),
		settings: real("/etc", config.Path(), os.Getenv("XDG_CONFIG_HOME"), os.Getenv("CODEX_HOME"), os.Getenv("CLAUDE_CONFIG_DIR")),
	}
	// A setting may be a link into a folder of dotfiles.
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") && entry.Type() == fs.ModeSymlink {
			places.settings = append(places.settings, proc.RealPath(filepath.Join(home, entry.Name())))
		}
	}
	places.programs = slices.DeleteFunc(places.programs, func(dir string) bool { // a project's own
		return strings.HasSuffix(dir, "/node_modules/.bin") || fsutil.Exists(filepath.Join(dir, "..", "pyvenv.cfg"))
	})
	if why := places.danger(checkout.Root, checkout.Plain); why != "" {
		return job.Errorf(job.ExitFailure, "will not run an agent in place in %s, which %s", checkout.Root, why).
			Hintf("Go to the project's own folder, or name it with --cwd. In a repository, leave out --no-worktree.")
	}
	return nil
}

type sensitivePlaces struct {
	home                    string
	own, settings, programs []string
}

// danger says what makes root unfit for an agent to write, or "".
func (p sensitivePlaces) danger(root string, plain bool) string {
	holds := func(dir string) bool { return proc.Within(dir, root) }
	meets := func(dir string) bool { return holds(dir) || proc.Within(root, dir) }
	inHome, _ := strings.CutPrefix(root, p.home+"/")
	switch {
	case slices.ContainsFunc(p.own, holds):
		return "holds your home or state folder"
	case slices.ContainsFunc(p.programs, holds):
		return "holds programs on your PATH"
	case !plain && strings.Contains(root, "/worktrees/"): // where some hosts keep their own checkouts
		return ""
	case strings.HasPrefix(inHome, "."), slices.ContainsFunc(p.settings, meets),
		proc.Within(inHome, "Library") && !strings.HasPrefix(inHome, "Library/Mobile Documents/") && !strings.HasPrefix(inHome, "Library/CloudStorage/"):
		return "holds settings or programs"
	}
	return ""
}
