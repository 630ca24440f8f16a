//go:build toolchains

package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// managed is a project whose member app checks that its member lib, which uses the package first, gives 1.
type managed struct {
	check   string
	breaks  string // lib
	uses    string // makes lib need the package second too
	adds    string // declares and installs that
	changed string // the files that both change, in order
}

// tryJobs takes such a project, installed in its checkout, through the jobs that every package manager must carry.
func (m managed) tryJobs(t *testing.T, w *world, r *registry) {
	w.sh("git add -A; git commit -qm installed --allow-empty; " + m.check)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("the agents printed:\n", w.sh("grep -hv '^--- ' ~/.local/state/sub-agy/jobs/*/stderr.log | tail -n 40 || true"))
		}
	})
	header := "checks:\n- test -f seen\n- |\n  " + m.check
	// The agent runs the check too, and leaves its mark only if that goes as it should.
	succeeds := func(script string) string { return "(set -e\n" + script + "\n" + m.check + "\ntouch seen)" }

	r.closed.Store(true)
	changed(t, worker{header: header, script: succeeds("")}.try(t, w, ""), "seen")
	broken := worker{header: header, script: m.breaks + "\n(" + m.check + ") || touch seen", want: "fail check_failed", detail: "passes on the base"}.try(t, w, "")
	if !broken.Checks[0].Passed {
		t.Error("the agent's own run did not test its edit")
	}

	r.closed.Store(false)
	changed(t, worker{header: header, script: succeeds(m.adds + "\n" + m.uses)}.try(t, w, ""), strings.Fields(m.changed)...)
	// The checks' tree has just had second installed, and the agent's may have it too.
	worker{header: header, script: m.uses + "\ntouch seen", want: "fail check_failed", detail: "passes on the base"}.try(t, w, "")

	r.closed.Store(true)
	if status := w.sh(m.check + " >/dev/null 2>&1; git status --porcelain; " + m.uses + "\nif (" + m.check + ") >/dev/null 2>&1; then echo has second; fi"); status != "" {
		t.Errorf("the checkout has changed: %s", status)
	}
}

func TestJavaScriptPackageManagers(t *testing.T) {
	t.Parallel()
	const pnpm = "packages: ['packages/*']\n"
	for name, c := range map[string]struct {
		program, link, add, test, lock string
		files                          map[string]string
	}{
		"npm":     {"", "1.0.0", "npm install second", "npm test --workspace app", "package-lock.json", nil},
		"pnpm":    {"bin/pnpm", "workspace:*", "pnpm add second", "pnpm --recursive test", "pnpm-lock.yaml", map[string]string{"pnpm-workspace.yaml": pnpm}},
		"pnpm 10": {"pnpm10/pnpm", "workspace:*", "pnpm add second", "pnpm --recursive test", "pnpm-lock.yaml", map[string]string{"pnpm-workspace.yaml": pnpm}},
		"yarn 1":  {"yarn1/yarn", "1.0.0", "yarn add second", "yarn workspace app test", "yarn.lock", nil},
		"yarn with Plug'n'Play": {
			"bin/yarn", "workspace:*", "yarn add second", "yarn workspace app test", "yarn.lock", map[string]string{".yarnrc.yml": "enableTelemetry: false\n"},
		},
		"yarn with node_modules": {
			"bin/yarn", "workspace:*", "yarn add second", "yarn workspace app test", "yarn.lock", map[string]string{".yarnrc.yml": "enableTelemetry: false\nnodeLinker: node-modules\n"},
		},
		"bun": {"bin/bun", "workspace:*", "bun add second", "bun run --filter app test", "bun.lock", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, w := newRegistry(t), newWorld(t)
			if needs(t, "npm", "--version"); c.program != "" {
				w.use(t, c.program)
			}
			files := map[string]string{
				".gitignore":                "node_modules/\n.yarn/\n.pnp.*\n",
				"../home/.npmrc":            "registry=" + r.url + "/npm/\nupdate-notifier=false\naudit=false\nfund=false\n",
				"../home/.yarnrc":           fmt.Sprintf("registry %q\ndisable-self-update-check true\n", r.url+"/npm/"),
				"../home/.yarnrc.yml":       "npmRegistryServer: " + r.url + "/npm\nunsafeHttpWhitelist: [127.0.0.1]\n",
				"package.json":              `{"name": "top", "private": true, "workspaces": ["packages/*"]}`,
				"packages/lib/package.json": `{"name": "lib", "version": "1.0.0", "dependencies": {"first": "1.0.0"}}`,
				"packages/lib/index.js":     "exports.n = require('first')\n",
				"packages/app/package.json": `{"name": "app", "version": "1.0.0", "scripts": {"test": "first && node main.js"}, "dependencies": {"first": "1.0.0", "lib": "` + c.link + `"}}`,
				"packages/app/main.js":      "require('assert').equal(require('lib').n, 1)\n",
			}
			maps.Copy(files, c.files)
			w.project(files).sh(strings.Fields(c.add)[0] + " install")
			all := []string{"packages/lib/index.js", "packages/lib/package.json", "seen", c.lock}
			slices.Sort(all)
			managed{
				check: c.test, breaks: "echo 'exports.n = 0' > packages/lib/index.js", uses: `echo 'require("second")' >> packages/lib/index.js`,
				adds: "(cd packages/lib; " + c.add + ")", changed: strings.Join(all, " "),
			}.tryJobs(t, w, r)
		})
	}
}

const (
	pythonBreaks = "echo 'N = 0' > lib/src/lib/__init__.py"
	pythonUses   = "echo 'import second' >> lib/src/lib/__init__.py"
)

func pythonProject(t *testing.T, files map[string]string) *world {
	w := newWorld(t)
	python := needs(t, "python3", "-c", "import sys; print(sys.executable)")
	w.env = append(w.env, "PATH="+filepath.Dir(python)+":"+w.sh("echo $PATH"))
	maps.Copy(files, map[string]string{
		".gitignore": ".venv\n__pycache__/\n", "lib/src/lib/__init__.py": "from first import N\n", "main.py": "import lib\nassert lib.N == 1\n",
	})
	return w.project(files)
}

func TestAUvWorkspace(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	w := pythonProject(t, map[string]string{
		"../home/.config/uv/uv.toml": "python-downloads = 'never'\n[[index]]\nurl = '" + r.url + "/simple'\ndefault = true\n",
		"pyproject.toml": "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['lib']\n" +
			"[tool.uv.workspace]\nmembers = ['lib']\n[tool.uv.sources]\nlib = { workspace = true }\n",
		"lib/pyproject.toml": "[project]\nname = 'lib'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['first']\n" +
			"[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n",
	})
	w.use(t, "bin/uv")
	w.sh("uv sync; rm -r ~/.cache/uv") // so that only what is installed can serve
	managed{
		check: "uv run python main.py", breaks: pythonBreaks, uses: pythonUses, adds: "uv add --package lib second",
		changed: "lib/pyproject.toml lib/src/lib/__init__.py seen uv.lock",
	}.tryJobs(t, w, r)
}

func TestAPoetryProject(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	w := pythonProject(t, map[string]string{
		"../home/.config/pypoetry/config.toml": "[keyring]\nenabled = false\n",
		"pyproject.toml": "[project]\nname = 'lib'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['first']\n" +
			"[tool.poetry]\npackages = [{ include = 'lib', from = 'lib/src' }]\n[[tool.poetry.source]]\nname = 'local'\nurl = '" + r.url + "/simple'\n",
	})
	w.use(t, "bin/poetry")
	w.sh("poetry install")
	managed{
		check: "poetry run python main.py", breaks: pythonBreaks, uses: pythonUses, adds: "poetry add second",
		changed: "lib/src/lib/__init__.py poetry.lock pyproject.toml seen",
	}.tryJobs(t, w, r)
	if all := w.sh("find ~ -name pyvenv.cfg -path '*/pypoetry/*' | wc -l"); all != "1" {
		t.Errorf("Poetry has %s virtualenvs", all)
	}
}

func TestPipInAVirtualenv(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	w := pythonProject(t, map[string]string{"requirements.txt": "first\n"})
	w.env = append(w.env, "PIP_INDEX_URL="+r.url+"/simple")
	w.sh(`python3 -m venv .venv; .venv/bin/pip install -r requirements.txt; echo "$PWD/lib/src" > "$(echo .venv/lib/*/site-packages)/lib.pth"`)
	managed{
		check: ".venv/bin/python main.py", breaks: pythonBreaks, uses: pythonUses, adds: "echo second >> requirements.txt; .venv/bin/pip install second",
		changed: "lib/src/lib/__init__.py requirements.txt seen",
	}.tryJobs(t, w, r)
}

func TestACondaEnvironment(t *testing.T) {
	t.Parallel()
	for name, prefix := range map[string]string{"active": "../home/envs/app", "in the checkout": "env"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, w := newRegistry(t), newWorld(t)
			w.use(t, "bin/conda")
			r.addConda(t)
			w.project(map[string]string{
				".gitignore": "/env\n", "../home/.condarc": "channel_alias: " + r.url + "\ndefault_channels: [conda]\nchannels: [conda]\nnotify_outdated_conda: false\nnumber_channel_notices: 0\npkgs_dirs: [~/.conda/pkgs]\n",
				"environment.yml": "channels: [" + r.url + "/conda]\ndependencies:\n- first\n", "lib.sh": "n=$(first)\n", "main.sh": "set -e\n. ./lib.sh\ntest $n = 1\n",
			}).sh("conda env create --quiet --yes --prefix ./" + prefix + " --file environment.yml")
			check := "PATH=$PWD/env/bin:$PATH bash main.sh"
			if full := filepath.Join(w.repo, prefix); name == "active" {
				w.env, check = append(w.env, "CONDA_PREFIX="+full, "PATH="+full+"/bin:"+w.sh("echo $PATH")), "bash main.sh"
			}
			managed{
				check: check, breaks: "echo n=0 > lib.sh", uses: "echo second >> lib.sh", changed: "environment.yml lib.sh seen",
				adds: "echo '- second' >> environment.yml; conda env create --quiet --yes --prefix $TMPDIR/own --file environment.yml; PATH=$TMPDIR/own/bin:$PATH",
			}.tryJobs(t, w, r)
		})
	}
}

func TestAGoWorkspace(t *testing.T) {
	t.Parallel()
	r := newRegistry(t)
	w := newWorld(t).project(map[string]string{
		"go.work": "go 1.22\n\nuse (\n\t./app\n\t./lib\n)\n", "app/go.mod": "module app\n\ngo 1.22\n", "lib/go.mod": "module lib\n\ngo 1.22\n",
		"lib/lib.go":  "package lib\n\nimport \"example.com/first\"\n\nconst N = first.N\n",
		"app/main.go": "package main\n\nimport (\n\t\"lib\"\n\t\"os\"\n)\n\nfunc main() { os.Exit(1 - lib.N) }\n",
	})
	w.env = append(w.env, "GOPROXY="+r.url+"/go", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOFLAGS=-modcacherw")
	w.sh("cd lib; go get example.com/first")
	managed{
		check: "go run ./app", breaks: `printf 'package lib\nconst N = 0\n' > lib/lib.go`, uses: `printf 'package lib\nimport _ "example.com/second"\n' > lib/more.go`,
		adds: "(cd lib; go get example.com/second)", changed: "lib/go.mod lib/go.sum lib/more.go seen",
	}.tryJobs(t, w, r)
}

func cargoWorld(t *testing.T) *world {
	w := newWorld(t)
	w.env = append(w.env, "PATH="+filepath.Join(needs(t, "rustc", "--print", "sysroot"), "bin")+":"+w.sh("echo $PATH"))
	return w
}

func crate(name, more string) string {
	return "[package]\nname = '" + name + "'\nversion = '0.1.0'\nedition = '2021'\n" + more
}

func TestACargoWorkspaceWithASharedTargetFolder(t *testing.T) {
	t.Parallel()
	r, w := newRegistry(t), cargoWorld(t)
	w.project(map[string]string{
		"../home/.cargo/config.toml": fmt.Sprintf("build.target-dir = '%s/shared/target'\n[source]\ncrates-io.replace-with = 'local'\nlocal.registry = 'sparse+%s/index/'\n", w.dir, r.url),
		"Cargo.toml":                 "[workspace]\nmembers = ['app', 'lib']\nresolver = '2'\n",
		"lib/Cargo.toml":             crate("lib", "[dependencies]\nfirst = '1'\n"), "lib/src/lib.rs": "pub const N: u8 = first::N;\n",
		"app/Cargo.toml": crate("app", "[dependencies]\nlib.path = '../lib'\n"), "app/src/main.rs": "fn main() { assert_eq!(lib::N, 1) }\n",
	}).sh("cargo build")
	managed{
		check: "cargo run --quiet", breaks: "echo 'pub const N: u8 = 0;' > lib/src/lib.rs", uses: "echo 'pub use second;' >> lib/src/lib.rs",
		adds: "cargo add --package lib second@1", changed: "Cargo.lock lib/Cargo.toml lib/src/lib.rs seen",
	}.tryJobs(t, w, r)
}
