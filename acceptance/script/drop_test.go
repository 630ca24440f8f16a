package script

import (
	"testing"

	"subagy/internal/environment"
)

func TestDropPaths(t *testing.T) {
	gone, old := []string{"test/new.py", "test_mul.py", "tests/mul.rs", "new.js"}, []string{"test_add.py", "suite.sh", "tests/add.rs", "old.js"}
	for line, want := range map[string]string{
		"make test":                            "make test",
		"npm run test":                         "npm run test",
		"test -f a":                            "test -f a",
		"python -m unittest test.new.Case":     "",
		"python -m unittest test_add test_mul": "python -m unittest test_add ",
		"cargo test --test mul":                "",
		"cargo test --test=mul --test add":     "cargo test  --test add",
		"node --test 'new.js' old.js":          "node --test old.js",
		"pytest test":                          "",
		"pytest test_mul.py::test_a | tee log": "",
		"python test_mul.py > out; grep a out": "",
		"pytest test_add.py test_mul.py":       "pytest test_add.py ",
		"pytest test_mul.py && pytest -q":      "true && pytest -q",
		"python test/new.py; sh suite.sh":      "true; sh suite.sh",
	} {
		got, ok := DropPaths(environment.Command{Line: line}, gone, old, func(string) string { return "" })
		if ok != (want != "") || ok && got.Line != want {
			t.Errorf("%s becomes %q, %v", line, got.Line, ok)
		}
	}
}

func TestDropPathsInASubfolder(t *testing.T) {
	gone, old := []string{"svc/tests/test_new.py", "svc/tests/more/test_x.py"}, []string{"svc/tests/test_old.py"}
	for line, want := range map[string]string{
		"pytest":       "pytest",
		"pytest tests": "pytest tests",
		"pytest tests/test_old.py ./tests/test_new.py": "pytest tests/test_old.py ",
		"pytest 'tests/test_new.py::test_a'":           "",
		"pytest tests/more/":                           "",
	} {
		if got, ok := DropPaths(environment.Command{Line: line, Dir: "svc"}, gone, old, func(string) string { return "" }); ok != (want != "") || ok && got.Line != want {
			t.Errorf("%s became %q, %v", line, got.Line, ok)
		}
	}
}
