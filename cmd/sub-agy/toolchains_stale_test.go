//go:build toolchains

package main

import (
	"testing"
)

// In each of these tests, something that is kept or borrowed would pass broken code if it were used as it is.

func TestCargosKeptTargetIsWarmAndNeverStale(t *testing.T) {
	t.Parallel()
	w := cargoWorld(t).project(map[string]string{
		".gitignore": "target/\n", "Cargo.toml": crate("app", "[dependencies]\nslow.path = 'slow'\n"),
		"slow/Cargo.toml": crate("slow", ""), "slow/src/lib.rs": "",
		"slow/build.rs": `fn main() { use std::io::Write; std::fs::File::options().append(true).create(true).open(concat!(env!("SHARED"), "/builds")).unwrap().write_all(b"x").unwrap() }`,
		// It does not tell Cargo that it reads n.txt.
		"build.rs": `fn main() { println!("cargo:rerun-if-changed=build.rs\ncargo:rustc-env=N={}", std::fs::read_to_string("n.txt").unwrap()) }`,
		"n.txt":    "1", "src/main.rs": `fn main() { assert_eq!(env!("N"), "1") }`, "src/bin/tool.rs": "fn main() {}",
	})
	w.sh("cargo generate-lockfile --offline; git add -A; git commit -qm lock")
	const check = "cargo build --offline && target/debug/app && target/debug/tool"
	for _, script := range []string{"rm src/bin/tool.rs", "printf 2 > n.txt", "echo 'fn main() { panic!() }' > src/main.rs; touch -t 200001010000 src/main.rs"} {
		harmless(check).try(t, w, "")
		breaking(check, script).try(t, w, "")
	}
	if builds := w.sh("cat $SHARED/builds"); builds != "x" {
		t.Errorf("the dependency was built %d times", len(builds))
	}
}

func TestGosTestCacheAnswersForNoCheck(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{
		"go.mod": "module m\n\ngo 1.22\n", "tool.sh": "exit 0\n",
		"m_test.go": "package m\n\nimport (\n\t\"os/exec\"\n\t\"testing\"\n)\n\nfunc TestTool(t *testing.T) {\n\tif exec.Command(\"sh\", \"tool.sh\").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n",
	})
	w.useGo()
	check := needs(t, "go", "env", "GOROOT") + "/bin/go test ./..." // which no shim on PATH sees
	harmless(check).try(t, w, "")
	breaking(check, "echo 'exit 1' > tool.sh").try(t, w, "")
}

func TestAPythonInstallOutsideAVirtualenvLeadsToTheJobsCode(t *testing.T) {
	t.Parallel()
	python := needs(t, "python3", "-c", "import sys; print(sys.executable)")
	installs := map[string]string{"copy": `cp -R src/calc "$SITE"; mkdir "$SITE/calc-1.dist-info"; echo 'calc/__init__.py,,' > "$SITE/calc-1.dist-info/RECORD"
echo '{"url": "file://'$PWD'", "dir_info": {}}' > "$SITE/calc-1.dist-info/direct_url.json"`, "pth": editables["pth"], "finder": `mkdir -p "$SITE"
echo 'import __editable___calc_finder' > "$SITE/__editable__.calc.pth"
cat > "$SITE/__editable___calc_finder.py" <<END
import sys, importlib.util
MAPPING = {'calc': '$PWD/src/calc'}
class Finder:
    def find_spec(name, *_):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
END`}
	for style, install := range installs {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(map[string]string{".gitignore": "__pycache__/\n", "pyproject.toml": "", "src/calc/__init__.py": "ONE = 1\n"})
			w.configure(`sandbox_readable = ["` + w.repo + `"]`) // so that only the right path can catch it
			check := python + " -c 'import calc; assert calc.ONE == 1'"
			w.sh("SITE=$(" + python + ` -m site --user-site); mkdir -p "$SITE"` + "\n" + install + "\n" + check)
			worker{header: "checks:\n- " + python + " -c 'from calc import TWO'", script: "echo 'TWO = 2' >> src/calc/__init__.py"}.try(t, w, "")
			mentions(t, breaking(check, "echo 'ONE = 0' > src/calc/__init__.py").try(t, w, "").Checks[1].OutputTail, "AssertionError")
		})
	}
}

func TestACopyOfALocalPackageFollowsItsSource(t *testing.T) {
	t.Parallel()
	for program, install := range map[string]string{"yarn1/yarn": "yarn install --offline", "bin/pnpm": "pnpm install --offline"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(map[string]string{
				".gitignore": "node_modules/\n", "package.json": `{"private": true, "dependencies": {"lib": "file:./lib"}}`,
				"../home/.yarnrc": "disable-self-update-check true\n", "../home/.npmrc": "update-notifier=false\n",
				"lib/package.json": `{"name": "lib", "version": "1.0.0"}`, "lib/index.js": "exports.n = 1\n",
			})
			w.use(t, program)
			w.sh(install + "; git add -A; git commit -qm lock")
			const check = `node -e 'require("assert").equal(require("lib").n, 1)'`
			mentions(t, breaking(check, "echo 'exports.n = 0' > lib/index.js").try(t, w, "").Checks[1].OutputTail, "AssertionError")
			harmless(check).try(t, w, "")
		})
	}
}

func TestAnInjectedWorkspacePackageFollowsItsSource(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"pnpm10/pnpm", "bin/pnpm"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).project(map[string]string{
				".gitignore": "node_modules/\n", "pnpm-workspace.yaml": "packages: [parts/*]\ndedupeInjectedDeps: false\n", "../home/.npmrc": "update-notifier=false\n",
				"package.json":           `{"private": true, "dependencies": {"lib": "workspace:*"}, "dependenciesMeta": {"lib": {"injected": true}}}`,
				"parts/lib/package.json": `{"name": "lib", "version": "1.0.0"}`, "parts/lib/index.js": "exports.n = 1\n",
			})
			w.use(t, program)
			mentions(t, w.sh("pnpm install --offline >&2; git add -A; git commit -qm lock; readlink node_modules/lib"), ".pnpm/")
			const check = `node -e 'require("assert").equal(require("lib").n, 1)'`
			mentions(t, breaking(check, "echo 'exports.n = 0' > parts/lib/index.js").try(t, w, "").Checks[1].OutputTail, "AssertionError")
			harmless(check).try(t, w, "")
		})
	}
}

func TestAnUnlockedGitCryptCarriesAJob(t *testing.T) {
	t.Parallel()
	needs(t, "git-crypt", "--version")
	w := newWorld(t)
	w.sh("git-crypt init")
	w.project(map[string]string{".gitattributes": "vault* filter=git-crypt diff=git-crypt\n", "vault": "made up\n"})
	r := w.result(w.start(both("grep -q 'made up' vault; echo more > vault2")))
	judged(t, r, "pass")
	changed(t, r, "seen", "vault2")
	w.sh("git cat-file blob " + *r.Branch + ":vault2 | head -c 10 | grep -qa GITCRYPT")
}
