package main

import (
	"testing"

	"subagy/internal/reply"
)

func TestATreeFindsWhatLiesAroundItsCheckout(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("mkdir -p ../home/work; mv ../repo ../home/work/app; mkdir ../repo")
	w.repo = w.dir + "/home/work/app"
	w.project(map[string]string{
		".gitignore": "GEMINI.md\n.claude/\nnode_modules/\n", "GEMINI.md": "tabs", ".claude/rules/a.md": "rule", ".claude/settings.local.json": "{}",
		"svc/go.mod": "replace lib => ../../lib\n", "../lib/go.mod": "replace deep => ../deep\n", "../deep/file": "deep", "../lib/.env": "secret",
		"../other/file": "other", "../linked/i": "linked", "../.editorconfig": "root = true", "../.npmrc": "//host/:_authToken=made-up-token\nfund=false\n",
		"node_modules/.keep": "",
	})
	w.sh("ln -s ../../linked node_modules/linked")
	judged(t, w.result(w.start(both(`cat ../lib/go.mod ../deep/file ../.editorconfig node_modules/linked/i; grep fund ../.npmrc
if grep made-up ../.npmrc || cat ../lib/.env || cat ../other/file || touch ../lib/new; then exit 1; fi`))), "pass")
	changed(t, worker{header: harmless("test ! -e GEMINI.md").header, script: "cat GEMINI.md .claude/rules/a.md && test ! -e .claude/settings.local.json && touch seen"}.try(t, w, ""), "seen")
}

func TestAnInstallScriptMaySetUpHooks(t *testing.T) {
	t.Parallel()
	const hooks = "git config core.hooksPath .githooks; echo false > .git/hooks/pre-commit; git describe --always --dirty"
	w := newWorld(t).project(map[string]string{".subagy.toml": `setup = ["` + hooks + `"]`})
	harmless(hooks).try(t, w, "")
	w.sh("if git config core.hooksPath; then exit 1; fi; test ! -e .git/hooks/pre-commit")
}

func TestOneProjectCanHaveVariablesOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = append(w.env, "OURS=1", "THEIRS=1")
	w.configure(`[projects."`+w.repo+`"]`, `env_pass = ["OURS"]`, `[projects."~"]`, `env_pass = ["THEIRS"]`)
	judged(t, w.result(w.start(both(`test "$OURS.$THEIRS" = 1. -a -n "$SHARED"`))), "pass")
}

func TestMiseTrustsATreeOnlyIfItTrustsTheCheckout(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"mise.toml": ""})
	harmless(`test -z "$MISE_TRUSTED_CONFIG_PATHS"`).try(t, w, "")
	w.sh(`mkdir -p ~/.local/state/mise/trusted-configs; ln -s "$PWD" ~/.local/state/mise/trusted-configs/repo`)
	harmless(`test "$MISE_TRUSTED_CONFIG_PATHS" -ef ..`).try(t, w, "")
}

func TestCachesAndDependenciesAreNeverCommitted(t *testing.T) {
	t.Parallel()
	w := newWorld(t).project(map[string]string{"action/node_modules/.package-lock.json": ""})
	r := worker{header: harmless("true").header, script: `touch seen
for file in node_modules/a/i .pnpm-store/v10/x web/node_modules/{.modules.yaml,a/i} env/{pyvenv.cfg,bin/python} out/{CACHEDIR.TAG,debug/x} a.egg-info/x \
	src/__pycache__/a.pyc a.tsbuildinfo action/node_modules/new/i fixtures/node_modules/a/i; do mkdir -p $(dirname $file); touch $file; done`}.try(t, w, "")
	changed(t, r, "action/node_modules/new/i", "fixtures/node_modules/a/i", "seen")
}

func TestInit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fails := func(parts ...string) {
		t.Helper()
		r := w.try("init")
		if mentions(t, r.stdout, parts...); r.code != 1 {
			t.Errorf("init exited %d", r.code)
		}
	}
	fails("found no way to check")

	w.project(map[string]string{".gitignore": "suite.local\n", "justfile": "test:\n", "suite.local": "#!/bin/sh\n", "../shared/just": "#!/bin/sh\n./suite.local\n"})
	w.env = append(w.env, "PATH="+w.dir+"/shared:"+w.sh("echo $PATH"))
	fails("suite.local", ".worktreeinclude")
	w.sh("test ! -e .subagy.toml; echo suite.local > .worktreeinclude")

	var found reply.Init
	if w.must(&found, "init"); !found.Written {
		t.Errorf("%+v", found)
	}
	mentions(t, w.must(nil, "run", "--dry-run", "--text=Do it."), "just test")

	w.sh(`echo 'checks = ["exit 3"]' > .subagy.toml`)
	fails(`"existed":true`, "exit 3")
	w.sh("grep 'exit 3' .subagy.toml")
}
