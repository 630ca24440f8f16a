//go:build toolchains

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// newToolWorld is a world with a fresh HOME in which probe works, or else it skips the test.
func newToolWorld(t *testing.T, probe string) *world {
	w := newWorld(t)
	home, _ := os.UserHomeDir()
	for name, usual := range map[string]string{"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"} { // where the tools themselves are
		w.env = append(w.env, name+"="+cmp.Or(os.Getenv(name), filepath.Join(home, usual)))
	}
	try := exec.Command("bash", "-ec", probe)
	try.Dir, try.Env = t.TempDir(), append(w.env, "HOME="+t.TempDir())
	if out, err := try.CombinedOutput(); err != nil {
		t.Skipf("%s: %v\n%s", probe, err, out)
	}
	return w
}

func TestOrdinaryWorkGoesOnInsideTheSandbox(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ probe, project, command string }{
		"go": {
			"go version",
			`printf 'module m\ngo 1.21\n' > go.mod
			printf 'package m\nimport ("os"; "testing")\nfunc TestTemp(t *testing.T) { if os.Mkdir(t.TempDir()+"/d", 0o700) != nil { t.Fail() } }\n' > m_test.go`,
			"go test ./...",
		},
		"npm": {
			"npm --version",
			`mkdir dep; echo '{"name":"dep","version":"1.0.0"}' > dep/package.json; echo 'module.exports = 2' > dep/index.js
			tar czf dep.tgz dep; rm -r dep; printf 'node_modules\npackage-lock.json\n' > .gitignore
			echo '{"dependencies":{"dep":"file:dep.tgz"},"scripts":{"test":"node t.js"}}' > package.json
			echo 'require("assert").equal(require("dep"), 2)' > t.js`,
			"npm install --offline --no-audit && npm test",
		},
		"cargo": {
			"cargo --version",
			`mkdir src; printf '[package]\nname = "m"\nversion = "0.1.0"\n' > Cargo.toml; printf 'target\nCargo.lock\n' > .gitignore
			echo '#[test] fn adds() { assert_eq!(1 + 1, 2) }' > src/lib.rs`,
			"cargo test --offline",
		},
		"python": {"python3 -c 'import ensurepip'", "echo .venv > .gitignore", "python3 -m venv .venv && .venv/bin/pip --version"},
		"make": {
			"make --version; cc --version",
			`echo 'int main(void) { return 0; }' > m.c; printf 'test: m\n\t./m > /dev/stderr\n' > Makefile; echo /m > .gitignore`,
			"make -j2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newToolWorld(t, c.probe)
			w.sh(c.project + "\ngit add -A; git commit -qm project")
			id := w.start(scripted("", c.command+" && touch worked"), "--check="+c.command, "--proof=none", "--max-repairs=0")
			w.must(nil, "watch", id) // a cold cache can outlast our patience
			w.passes(id, "worked")
			w.must(nil, "cleanup", id)
		})
	}
}

func TestLayoutsThatNeedMoreThanAPlainGitCarryAJob(t *testing.T) {
	t.Parallel()
	const lfs = "git lfs install --skip-repo; git lfs track 'in/*' 'out/*'; git add --renormalize .; git add -A; git commit -qm lfs"
	for name, l := range map[string]layout{
		"reftable": {make: "rm -rf .git; git init -q --ref-format=reftable; git add -A; git commit -qm start"},
		"LFS":      {make: lfs, check: "grep -qx old out/b", then: "git show $BRANCH:in/a | grep '^oid sha256'"},
		"LFS with no file yet": {
			make: "git lfs install --skip-repo; git lfs track in/a; git rm -q --cached in/a; git add .gitattributes; git commit -qm lfs; rm -rf .git/lfs",
			work: `test -e in/a || { mkdir in; echo new old > in/a; }`, then: "git show $BRANCH:in/a | grep '^oid sha256'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			probe := "git init --ref-format=reftable"
			if strings.HasPrefix(name, "LFS") {
				probe = "git lfs version"
			}
			l.carriesAJob(newToolWorld(t, probe))
		})
	}
}
