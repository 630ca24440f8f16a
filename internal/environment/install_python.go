package environment

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"subagy/internal/detect"
	"subagy/internal/environment/python"
	"subagy/internal/fsutil"
	"subagy/worktree"
)

// ownConda is the conda environment, in Tree.Overlay, of a commit that declares another than the user's.
const ownConda = "conda"

// pythonInstalls returns the installs that changes to manifests call for. They
// go into the tree's own environment, so there are none where the project has no environment.
func (t *Tree) pythonInstalls(ctx context.Context, changes []worktree.Change, dependencies *Dependencies) (installs []install) {
	for _, change := range changes {
		dir, name := path.Dir(change.Path), path.Base(change.Path)
		if change.New.Absent() {
			continue
		}
		if name == "environment.yml" || name == "environment.yaml" {
			installs = append(installs, t.condaInstalls(change.Path, dependencies)...)
			continue
		}
		if name != "pyproject.toml" && name != "uv.lock" && name != "poetry.lock" && !detect.IsRequirements(change.Path) {
			continue
		}
		venv, pip := t.virtualenvFor(dir, dependencies)
		added := python.Requirements(text(ctx, t.Files.Repo, change.New))
		had := python.Requirements(text(ctx, t.Files.Repo, change.Old))
		added = slices.DeleteFunc(added, func(requirement string) bool { return slices.Contains(had, requirement) })
		switch lock, root := t.nearest(dir, "uv.lock", "poetry.lock"); {
		case venv == "":
		case detect.IsRequirements(change.Path):
			if top, _, _ := strings.Cut(dir, "/"); lock == "" && top != "doc" && top != "docs" {
				installs = append(installs, install{Command: Command{pip + " --requirement " + detect.Quote("./"+change.Path), "."}, manager: "pip", needs: change.Path})
			}
		case name == "pyproject.toml" && len(added) == 0 && lock != "poetry.lock":
		case lock == "uv.lock":
			installs = append(installs, install{Command: Command{"uv sync --inexact", root}, manager: "uv"})
		case lock == "poetry.lock":
			installs = append(installs, install{Command: Command{"poetry install --no-root --no-interaction", root}, manager: "poetry"})
		default:
			for i := range added {
				added[i] = detect.Quote(added[i])
			}
			installs = append(installs, install{Command: Command{pip + " -- " + strings.Join(added, " "), "."}, manager: "pip", needs: dir})
		}
	}
	return installs
}

// nearest returns the first of names that is in dir or closest above it in the tree, and that folder.
func (t *Tree) nearest(dir string, names ...string) (name, folder string) {
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if fsutil.Exists(filepath.Join(t.Files.Dir, dir, name)) {
				return name, dir
			}
		}
		if dir == "." {
			return "", ""
		}
	}
}

// virtualenvFor returns the tree's virtualenv for the code in dir, or "", and the start of a line that installs into it.
func (t *Tree) virtualenvFor(dir string, dependencies *Dependencies) (venv, pip string) {
	if name, folder := t.nearest(dir, ".venv/pyvenv.cfg", "venv/pyvenv.cfg"); name != "" {
		venv = filepath.Join(t.Files.Dir, folder, path.Dir(name))
	} else if dependencies.active != "" {
		venv = t.activeOverlay(dependencies)
	}
	interpreter := detect.Quote(filepath.Join(venv, "bin", "python"))
	if python.MadeByUV(venv) || python.MadeByUV(dependencies.active) && !fsutil.Exists(venv) {
		return venv, "uv pip install --python " + interpreter
	}
	return venv, interpreter + " -m pip install --disable-pip-version-check"
}

// condaInstalls makes the tree an environment of its own, in place of the one that it borrows.
func (t *Tree) condaInstalls(file string, dependencies *Dependencies) []install {
	prefix, first := filepath.Join(t.Overlay, ownConda), ""
	if len(dependencies.condas) > 0 {
		prefix = filepath.Join(t.Files.Dir, dependencies.condas[0])
		first = "rm -f -- " + detect.Quote(prefix) // a link
	} else if active := os.Getenv("CONDA_PREFIX"); active == "" || os.Getenv("CONDA_DEFAULT_ENV") == "base" {
		return nil
	}
	program := cmp.Or(os.Getenv("CONDA_EXE"), os.Getenv("MAMBA_EXE"))
	for _, name := range []string{"conda", "mamba", "micromamba"} {
		if found, _ := exec.LookPath(name); program == "" {
			program = found
		}
	}
	line := detect.Quote(cmp.Or(program, "conda")) + " env create --quiet --yes --prefix " + detect.Quote(prefix) + " --file " + detect.Quote("./"+file)
	return []install{{Command: Command{line, "."}, manager: "conda", first: first}}
}
