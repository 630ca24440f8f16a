package environment

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/environment/stamp"
	"subagy/internal/fsutil"
	"subagy/internal/proc"
)

// The crates that Cargo has fetched and compiled for one agent go to the next,
// whose first build is then of the project's own crates alone. No check sees them.

const (
	// targetFile holds the name of the tree's target folder, if the commit has nothing there.
	targetFile   = "cargo-target"
	buildsFolder = "builds"
	cacheTag     = "CACHEDIR.TAG"
)

// spareBuilds has a place for each agent that may work at once.
func (p *Project) spareBuilds() (dirs []string) {
	for i := range max(p.Config.MaxConcurrent, 1) {
		dirs = append(dirs, numbered(filepath.Join(Kept(proc.RealPath(p.Trees)), buildsFolder), i))
	}
	return dirs
}

// bringBuild gives a new worktree of a Cargo project a spare build, if there is one.
func (t *Tree) bringBuild() {
	top, found := t.cargoTop()
	target := path.Join(top, "target")
	if t.Use == AgentWorktree && found && !fsutil.Exists(filepath.Join(t.Files.Dir, target)) &&
		os.WriteFile(filepath.Join(t.Files.Private, targetFile), []byte(target), 0o600) == nil {
		t.takeBuild()
	}
}

// target is the tree's folder for Cargo's builds, or "" if it has none that may be moved.
func (t *Tree) target() string {
	name, err := os.ReadFile(filepath.Join(t.Files.Private, targetFile))
	if err != nil || !stamp.Inside(t.Files.Dir, string(name)) {
		return ""
	}
	return filepath.Join(t.Files.Dir, string(name))
}

// takeBuild moves a spare build into the tree. Without one the agent only builds more.
func (t *Tree) takeBuild() {
	target := t.target()
	if _, err := os.Lstat(target); target == "" || !t.ownsParent() || err == nil && !IsCargoTarget(target) {
		return
	}
	t.Project.awaitReleases()
	if built, _ := fs.Glob(os.DirFS(target), "*/.fingerprint"); len(built) > 0 {
		return
	}
	taken := filepath.Join(filepath.Dir(t.Files.Dir), ".build")
	defer fsutil.RemoveAll(taken) //nolint:errcheck // it goes with the folder that holds it
	if slices.ContainsFunc(t.Project.spareBuilds(), func(spare string) bool { return os.Rename(spare, taken) == nil }) {
		moveBuilds(taken, target)
	}
}

// giveUpBuild makes the tree's compiled dependencies a spare. The programs that were built stay.
func (t *Tree) giveUpBuild() {
	target := t.target()
	if target == "" || !IsCargoTarget(target) {
		return
	}
	draft := filepath.Join(Kept(proc.RealPath(t.Project.Trees)), draftPrefix+buildsFolder+t.Project.Owner)
	defer fsutil.RemoveAll(draft) //nolint:errcheck // DiscardSpare gets what stays
	profiles := moveBuilds(target, draft)
	fetched := fetchedCrates(filepath.Join(filepath.Dir(target), "Cargo.lock"))
	for _, profile := range profiles {
		if keepOnly(profile, fetched, t.Files.Dir) != nil {
			return
		}
	}
	for _, spare := range t.Project.spareBuilds() {
		if len(profiles) == 0 || len(fetched) == 0 || os.MkdirAll(filepath.Dir(spare), 0o700) != nil || os.Rename(draft, spare) == nil {
			return
		}
	}
}

// moveBuilds moves the compiled crates of each profile that the target folder to
// has not built, and returns those profiles there. It follows no link.
func moveBuilds(from, to string) (profiles []string) {
	for _, pattern := range []string{"*/.fingerprint", "*/*/.fingerprint"} { // the second is for another platform
		marks, _ := fs.Glob(os.DirFS(from), pattern)
		for _, mark := range marks {
			profile := path.Dir(mark)
			if !stamp.Inside(from, mark) || fsutil.Exists(filepath.Join(to, mark)) || !makeProfile(to, profile) {
				continue
			}
			for _, name := range CargoProfileFolders {
				if stamp.Inside(from, path.Join(profile, name, "x")) {
					_ = os.Rename(filepath.Join(from, profile, name), filepath.Join(to, profile, name)) // Cargo builds what is missing
				}
			}
			profiles = append(profiles, filepath.Join(to, profile))
		}
	}
	if len(profiles) > 0 && !IsCargoTarget(to) { // Cargo tags only a folder that it makes
		_ = fsutil.CopyFile(filepath.Join(from, cacheTag), filepath.Join(to, cacheTag))
	}
	return profiles
}

func makeProfile(target, profile string) bool {
	if os.MkdirAll(target, 0o755) != nil {
		return false
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return false
	}
	defer root.Close()
	return root.MkdirAll(profile, 0o755) == nil
}

// fetchedCrates names the crates that come only from a registry or a repository,
// whose sources are the same in every tree.
func fetchedCrates(lockFile string) map[string]bool {
	var lock struct {
		Package []struct{ Name, Source string }
	}
	fsutil.ReadTOML(lockFile, &lock)
	fetched := map[string]bool{}
	for _, crate := range lock.Package {
		fetched[crate.Name] = true
	}
	for _, crate := range lock.Package {
		if crate.Source == "" {
			delete(fetched, crate.Name)
		}
	}
	return fetched
}

// keepOnly has Cargo forget all but the fetched crates of a profile that was
// built in tree. It judges the others by their files' times, so it could take
// one job's build of them for another's.
func keepOnly(profile string, fetched map[string]bool, tree string) error {
	for _, folder := range []string{".fingerprint", "build"} {
		units, _ := os.ReadDir(filepath.Join(profile, folder))
		for _, unit := range units { // each is NAME-HASH
			crate := unit.Name()[:max(strings.LastIndex(unit.Name(), "-"), 0)]
			if fetched[crate] && !namesTree(profile, unit.Name(), tree) {
				continue
			}
			if err := fsutil.RemoveAll(filepath.Join(profile, folder, unit.Name())); err != nil {
				return err
			}
		}
	}
	return fsutil.RemoveAll(filepath.Join(profile, "incremental"))
}

// namesTree reports whether a build script has passed on a path in tree, other
// than one to link or include from. Cargo mends those, but not what was made from the others.
func namesTree(profile, unit, tree string) bool {
	output := filepath.Join(profile, "build", unit, "output")
	if info, err := os.Lstat(output); err != nil || !info.Mode().IsRegular() {
		return err == nil
	}
	text, _ := os.ReadFile(output)
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimPrefix(strings.Replace(line, "cargo::", "cargo:", 1), "cargo:"), "=")
		if strings.HasPrefix(line, "cargo:") && strings.Contains(value, tree) && !slices.Contains([]string{"rustc-link-search", "root", "include", "lib", "lib_dir", "warning"}, key) {
			return true
		}
	}
	return false
}
