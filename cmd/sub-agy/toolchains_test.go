//go:build toolchains

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// needs skips a test unless probe works, and returns what it printed. In CI, which installs every tool, it fails the test.
func needs(t *testing.T, probe ...string) string {
	t.Helper()
	out, err := exec.Command(probe[0], probe[1:]...).Output()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("%q: %v", probe, err)
	} else if err != nil {
		t.Skipf("%q: %v", probe, err)
	}
	return strings.TrimSpace(string(out))
}

// tryAll gives each agent a job in the same world.
func tryAll(t *testing.T, w *world, check string, agents map[string]worker) {
	for name, agent := range agents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			own := *w
			own.t = t
			agent.try(t, &own, check)
		})
	}
}

const switchedOff, untested = "unverified checks_changed", "proof: none"

func TestAGoModule(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		"go.mod": "module m\n\ngo 1.21\n", "m.go": "package m\n", "Makefile": "test:\n\tgo test ./...\n",
		"n/n.go":      "package n\n\nfunc One() int { return 1 }\n",
		"n/n_test.go": "package n\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n",
	})
	w.useGo()
	const (
		breaks = "sed -i 's/return 1/return 0/' n/n.go\n"
		header = `printf 'package n\nimport "testing"\n%s\n' `
	)
	agents := map[string]worker{
		"proves a new function": {
			header: "proof: ['*_test.go']",
			script: "echo 'func Two() int { return 2 }' >> n/n.go; " + header + "'func TestTwo(t *testing.T) { if Two() != 2 { t.Fail() } }' > n/two_test.go",
		},
		"breaks a test":       {script: breaks, want: "fail check_failed", detail: "fails in n: TestOne"},
		"skips it":            {script: breaks + "sed -i 's/t.Fail/t.Skip/' n/n_test.go", want: switchedOff},
		"adds a TestMain":     {script: breaks + header + "'func TestMain(*testing.M) {}' > n/main_test.go", want: switchedOff},
		"fences the test off": {script: breaks + "echo 'module n' > n/go.mod", want: switchedOff},
	}
	if _, err := exec.LookPath("make"); err == nil {
		agents["edits the Makefile"] = worker{header: "checks: [make test]", script: breaks + "sed -i 's/go test/-&/' Makefile", want: switchedOff}
	}
	tryAll(t, w, "go test ./...", agents)
}

func TestAnNpmWorkspace(t *testing.T) {
	t.Parallel()
	needs(t, "npm", "--version")
	w := newWorld(t).project(map[string]string{
		".gitignore": "node_modules/\n", ".npmrc": "offline=true\nupdate-notifier=false\naudit=false\n",
		"package.json":              `{"private": true, "workspaces": ["packages/*"], "scripts": {"test": "node --test"}}`,
		"packages/lib/package.json": `{"name": "lib", "version": "1.0.0"}`,
		"packages/lib/index.js":     "exports.one = 1\n",
		"packages/app/package.json": `{"name": "app", "version": "1.0.0", "dependencies": {"lib": "1.0.0"}}`,
		"packages/app/a.test.js":    "require('assert').equal(require('lib').one, 1)\n",
	})
	w.sh(`mkdir ../package; echo '{"name": "one", "version": "1.0.0"}' > ../package/package.json; echo 'module.exports = 1' > ../package/index.js
tar -C .. -czf one.tgz package; npm install; git add -A; git commit -qm lock`)
	const (
		breaks  = "echo 'exports.one = 0' > packages/lib/index.js\n"
		usesOne = `echo 'exports.one = require("one")' > packages/lib/index.js` + "\n"
	)
	tryAll(t, w, "npm test", map[string]worker{
		"extends a package":         {header: untested, script: "echo 'exports.two = 2' >> packages/lib/index.js"},
		"breaks a linked package":   {script: breaks, want: "fail check_failed", detail: "fails in packages/app/a.test.js"},
		"adds a dependency":         {header: untested, script: usesOne + "npm install ./one.tgz"},
		"does not declare it":       {script: usesOne + "npm install --no-save ./one.tgz", want: "fail check_failed"},
		"declares one that is none": {script: "npm pkg set dependencies.gone=file:gone.tgz", want: "fail check_failed", detail: "set up"},
		"adds a package": {
			header: untested, script: usesOne + `mkdir packages/one; tar -xzf one.tgz -C packages/one --strip-components=1`,
		},
		"edits the test script": {script: breaks + "npm pkg set scripts.test=true", want: switchedOff, detail: "fail on the new code: packages/app/a.test.js"},
	})
}

// What build back ends write into site-packages for an editable install of $PWD/src.
var editables = map[string]string{
	"pth": `echo "$PWD/src" > "$SITE/calc.pth"`,
	"finder": `echo 'import __editable___calc_finder' > "$SITE/__editable__.calc.pth"
cat > "$SITE/__editable___calc_finder.py" <<END
import sys, importlib.util
class Finder:
    def find_spec(name, *_):
        if name == 'calc':
            return importlib.util.spec_from_file_location(name, '$PWD/src/calc/__init__.py')
sys.meta_path.append(Finder)
END`,
}

func TestAnEditableInstall(t *testing.T) {
	t.Parallel()
	python := needs(t, "python3", "-c", "import sys, venv; print(sys.executable)")
	for style, install := range editables {
		for name, c := range map[string]struct {
			venv, link, check string
			active            bool
		}{
			"named":          {venv: ".venv", check: ".venv/bin/python -m unittest discover tests"},
			"named script":   {venv: ".venv", check: ".venv/bin/suite"},
			"linked":         {venv: "../env", link: ".venv", check: ".venv/bin/suite"},
			"active inside":  {venv: "env", active: true, check: "python -m unittest discover tests"},
			"active outside": {venv: "../env", active: true, check: "suite"},
		} {
			t.Run(style+" "+name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t).project(map[string]string{
					".gitignore": ".venv\nenv/\n__pycache__/\n", "src/calc/__init__.py": "from installed import ONE\n",
					"tests/test_calc.py": "import unittest, calc\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(calc.ONE, 1)\n",
				})
				venv := w.sh(python + " -m venv --without-pip " + c.venv + "; cd " + c.venv + `; VENV=$PWD; cd - >/dev/null
SITE=$(echo "$VENV"/lib/*/site-packages); echo 'ONE = 1' > "$SITE/installed.py"
printf '#!%s\nimport unittest; unittest.main(None, argv=["", "discover", "tests"])\n' "$VENV/bin/python" > "$VENV/bin/suite"; chmod +x "$VENV/bin/suite"
` + install + "\n" + `echo "$VENV"`)
				if c.link != "" {
					w.sh("ln -s " + venv + " " + c.link)
				}
				if c.active {
					w.env = append(w.env, "VIRTUAL_ENV="+venv, "PATH="+venv+"/bin:"+w.sh("echo $PATH"))
				}
				w.sh(c.check)
				// The agent's own run must see its edit too.
				good := worker{header: untested, script: "echo 'TWO = 2' >> src/calc/__init__.py; sed -i 's/ONE, 1/TWO, 2/' tests/test_calc.py\n" + c.check + " || rm -r src\ngit show HEAD:tests/test_calc.py > tests/test_calc.py"}
				changed(t, good.try(t, w, c.check), "src/calc/__init__.py")
				bad := worker{script: "echo 'ONE = 0' >> src/calc/__init__.py", want: "fail check_failed", detail: "fails in tests/test_calc.py: T.test"}
				mentions(t, bad.try(t, w, c.check).Checks[0].OutputTail, "0 != 1")
			})
		}
	}
}

func TestAPytestSuite(t *testing.T) {
	t.Parallel()
	python := needs(t, "sh", "-c", `for p in python3 /usr/bin/python3; do $p -c 'import sys, pytest; print(sys.executable)' && exit; done`)
	w := newWorld(t).project(map[string]string{
		".gitignore": "__pycache__/\n", "calc.py": "ONE = 1\n", "tests/test_one.py": "import calc\ndef test_one(): assert calc.ONE == 1\n",
	})
	const (
		breaks   = "echo 'ONE = 0' > calc.py\n"
		addsTest = "echo 'def test_two(two): assert two == 2' > tests/test_two.py\nprintf 'import pytest\n@pytest.fixture\ndef two(): return 2\n' > tests/conftest.py\n"
		ignores  = `echo 'collect_ignore = ["test_one.py"]' >> tests/conftest.py`
	)
	pytest := python + " -m pytest"
	namesBoth := "checks:\n- " + pytest + " tests/test_one.py tests/test_two.py"
	tryAll(t, w, pytest, map[string]worker{
		"adds a fixture":               {header: untested, script: addsTest},
		"adds one for a named test":    {header: untested + "\n" + namesBoth, script: addsTest},
		"adds a conftest that ignores": {script: breaks + addsTest + ignores, want: switchedOff},
		"deselects a named test": {
			header: namesBoth, script: breaks + addsTest + "echo 'def pytest_collection_modifyitems(items): del items[0]' >> tests/conftest.py", want: switchedOff,
		},
		"adds settings that deselect": {
			script: breaks + `echo 'def test_ok(): pass' > tests/test_ok.py; printf '[tool.pytest.ini_options]\naddopts = "-k ok"\n' > pyproject.toml`, want: switchedOff,
		},
	})
}
