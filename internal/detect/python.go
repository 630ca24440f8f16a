package detect

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
)

// python proposes pytest or unittest, in the environment that the project keeps.
func python(files fs.FS, dir string) (part Part, ok bool) {
	has := func(names ...string) bool { return existsAny(files, dir, names...) }
	folder := "."
	for _, name := range []string{"tests", "test"} {
		if found, _ := fs.Glob(files, path.Join(dir, name, "*.py")); len(found) > 0 && folder == "." {
			folder = name
		}
	}
	loose, _ := fs.Glob(files, path.Join(dir, "test_*.py"))
	declared := has("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "pytest.ini", "tox.ini")
	if !declared && (dir != "." || folder == "." && len(loose) == 0) {
		return part, false
	}

	interpreter := "python3"
	switch {
	case has("uv.lock"): // which installs as it runs
		interpreter = "uv run python"
	case has("poetry.lock") || bytes.Contains(read(files, path.Join(dir, "pyproject.toml")), []byte("[tool.poetry")):
		interpreter, part.Install, part.Installed = "poetry run python", []string{"poetry install --no-interaction"}, true
	case has("Pipfile"):
		interpreter, part.Install, part.Installed = "pipenv run python", []string{"pipenv install --dev"}, true
	case has(".venv/pyvenv.cfg"):
		interpreter = ".venv/bin/python"
	case has("venv/pyvenv.cfg"):
		interpreter = "venv/bin/python"
	}
	interpreters := slices.Compact([]string{interpreter, "python3"})
	if has("src") {
		interpreters = append(interpreters, "PYTHONPATH=src python3")
	}
	for _, interpreter := range interpreters {
		part.Tests = append(part.Tests, interpreter+" -m pytest")
		if folder == "." || has(folder+"/__init__.py") {
			part.Tests = append(part.Tests, interpreter+" -m unittest")
		} else {
			part.Tests = append(part.Tests, interpreter+" -m unittest discover -s "+folder)
		}
	}
	return part, true
}
