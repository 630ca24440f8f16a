package home

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"subagy/internal/proc"
	"subagy/worktree"
)

// fixture is a user, with a repository beside the home folder.
type fixture struct {
	*testing.T
	dir string
	Options
}

func newFixture(t *testing.T, script string) *fixture {
	dir := proc.RealPath(t.TempDir())
	f := &fixture{t, dir, Options{
		Root: dir + "/homes", Key: dir + "/repo/.git", Repo: worktree.Repo{Root: dir + "/repo", Common: dir + "/repo/.git"},
		Env: proc.Env{"HOME=" + dir + "/home", "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GOCACHE=" + dir + "/home/build"},
	}}
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME"} { // git is called with our own environment
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Setenv("HOME", dir+"/home")
	f.sh(nil, "mkdir home; git init -q --template= repo\n"+script)
	return f
}

func (f *fixture) sh(env []string, script string) string {
	f.Helper()
	cmd := exec.Command("bash", "-ec", `put() { mkdir -p "$(dirname "$1")"; echo "${2:-x}" > "$1"; }`+"\n"+script)
	cmd.Dir, cmd.Env = f.dir, f.Env.With(env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func (f *fixture) open() *Homes {
	f.Helper()
	homes, err := Open(f.Context(), f.Options)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { homes.inUse.Close() })
	return homes
}

// checks runs a script with what a new job's checks get.
func (f *fixture) checks(script string) string {
	f.Helper()
	access, err := f.open().Checks.ForChecks()
	if err != nil {
		f.Fatal(err)
	}
	return f.sh(access.Env, script)
}

func TestOnlyTheCachesOfTheProjectsToolsAreSeeded(t *testing.T) {
	f := newFixture(t, `put repo/api/go.mod; put ~/build/aa/one-d; put ~/build/trim.txt; put ~/.npm/_cacache/index-v5/a
		mkdir -p ~/go/pkg/mod; cd ~/go/pkg/mod
		put m@v1/m.go; for file in v1.zip v1.lock list; do put cache/download/m/@v/$file; done`)
	const show = `cd; find .cache go .npm -type l 2>/dev/null | sort; echo :; find .cache go .npm -type f 2>/dev/null | sort`
	if got := f.checks(show); got != ".cache/go-build/aa/one-d go/pkg/mod/cache/download/m/@v/v1.zip : go/pkg/mod/cache/download/m/@v/list" {
		t.Errorf("the home has %s", got)
	}
	f.sh(nil, `rm ~/build/aa/one-d; put ~/build/aa/two-d; put repo/package.json`)
	if got := f.checks(show); !strings.HasPrefix(got, ".cache/go-build/aa/two-d go/") || !strings.Contains(got, ": .npm/_cacache/index-v5/a") {
		t.Errorf("after the user's changes it has %s", got)
	}
	if got := f.checks(`rm -rf ~/go`) + f.checks(`cat $GOMODCACHE/cache/download/m/@v/v1.zip`); got != "x" {
		t.Errorf("an emptied cache has %q", got)
	}
}

func TestWhatTheUserPrunesLeavesNoBrokenLink(t *testing.T) {
	f := newFixture(t, `put repo/pyproject.toml; put ~/.cache/uv/archive-v0/a/pkg/a.lock; put ~/.cache/pip/http/a/b`)
	const show = `cd; find .cache -type l | sort; ls .cache/uv/archive-v0`
	if got := f.checks(`put ~/.cache/uv/archive-v0/own/a; ` + show); got != ".cache/pip/http/a/b .cache/uv/archive-v0/a/pkg/a.lock a own" {
		t.Errorf("the home has %s", got)
	}
	f.sh(nil, `rm -r ~/.cache; put repo/uv.lock`)
	if got := f.checks(show); got != "own" {
		t.Errorf("it is left with %s", got)
	}
}

func TestALinkLeftInAHomeLeadsNoWriteOutOfIt(t *testing.T) {
	f := newFixture(t, `put repo/go.mod; put ~/build/aa/one-d; put ~/.npmrc fund=false; put ~/.config/go/env GOFLAGS=-v; put ~/.pyenv/a; put outside/kept mine`)
	f.checks(`out=$PWD/outside; cd; rm -rf .npmrc .config .cache .pyenv; ln -s $out/kept .npmrc; for name in .config .cache .pyenv; do ln -s $out $name; done`)
	if got := f.checks(`cat ~/.npmrc $GOENV ~/.pyenv/a $GOCACHE/aa/one-d; ls -A outside; cat outside/kept`); got != "fund=false GOFLAGS=-v x x kept mine" {
		t.Errorf("got %s", got)
	}
}

func TestWhatTheUserGrantsKeepsItsPlace(t *testing.T) {
	f := newFixture(t, `put ~/.config/tool/a; put ~/.config/other/a; put ~/.cache/models/a; put ~/.cache/pip/a`)
	f.Granted = []string{f.dir + "/home/.config/tool", f.dir + "/home/.cache"}
	if got := f.checks(`cd; find .config .cache -type l | sort`); got != ".cache/models .config/tool" {
		t.Errorf("the links are %s", got)
	}
}

func TestGitsConfigIsFlattenedWithoutCredentials(t *testing.T) {
	f := newFixture(t, `set() { git config --global "$@"; }
		set user.email home@localhost; set "includeIf.gitdir:$PWD/repo/.path" work; git config -f ~/work user.email work@localhost
		set alias.say '!echo "a\b"'; set core.excludesFile '~/ignore'; put ~/ignore '*.swp'; set commit.gpgSign true
		set credential.helper store; set github.token dummy-token; set http.https://localhost/.extraHeader 'Authorization: Bearer dummy-token'`)
	const show = `git config user.email; git config alias.say; git -C repo check-ignore a.swp a.bak; git config --list | grep -ci 'dummy\|^credential\|gpgsign' || true`
	if got := f.checks(show); got != `work@localhost !echo "a\b" a.swp 0` {
		t.Errorf("got %s", got)
	}
	f.sh(nil, `git config -f ~/work user.email changed@localhost; put ~/ignore '*.bak'`)
	if got := f.checks(show); got != `changed@localhost !echo "a\b" a.bak 0` {
		t.Errorf("after a change: %s", got)
	}
}

func TestSetupHasCredentialsAndTheSameCaches(t *testing.T) {
	f := newFixture(t, `put ~/.m2/settings.xml '<password>dummy-maven</password>'
		put ~/.cargo/credentials.toml $'[registry]\ntoken = "dummy-publish"\n[registries.own-one]\ntoken = "dummy-cargo"'`)
	const show = `cat ~/.m2/settings.xml; env | grep dummy || true`
	access, err := f.open().Checks.ForSetup()
	if got := f.sh(access.Env, show+"; put ~/.m2/repository/a.jar"); err != nil || got != "<password>dummy-maven</password> CARGO_REGISTRIES_OWN_ONE_TOKEN=dummy-cargo" {
		t.Errorf("setup has %s: %v", got, err)
	}
	if got := f.checks(show + "; ls ~/.m2/repository"); got != "<password></password> a.jar" {
		t.Errorf("the checks have %s", got)
	}
}

func TestAProgramIsReadableWithItsInstallationAndNoMore(t *testing.T) {
	f := newFixture(t, `cd; for file in bin/a lib/a code/app/bin/a code/app/lib/a code/app/.env node/bin/node node/include/node/a node/README \
		.local/share/tool/venv/{pyvenv.cfg,bin/tool} .local/share/other/token py/bin/python py/lib/a js/node_modules/{a/cli.js,b/b.js} js/.env certs/{ca.pem,key.pem}; do put $file; done
		mkdir .local/bin; ln -s ~/.local/share/tool/venv/bin/tool .local/bin; ln -s ../../js/node_modules/a/cli.js .local/bin
		ln -s ~/py/bin/python .local/share/tool/venv/bin`)
	home := f.dir + "/home"
	env := f.Env.With(strings.ReplaceAll("PATH=~:~/bin:~/.local/bin:~/code/app/bin:~/node/bin", "~", home), "SSL_CERT_FILE="+home+"/certs/ca.pem", "DATA="+home+"/.local/share")
	rules := (&proc.Rules{}).Hiding(home).Reading(NewUser(env).Named(env)...)
	for want, names := range map[bool]string{
		true:  "bin/a code/app/bin/a code/app/lib/a node/README .local/share/tool/venv/pyvenv.cfg py/lib/a js/node_modules/b/b.js certs/ca.pem",
		false: "lib/a code/app/.env .local/share/other/token js/.env certs/key.pem",
	} {
		for name := range strings.FieldsSeq(names) {
			if rules.CanRead(filepath.Join(home, name)) != want {
				t.Errorf("%s is readable: %v", name, !want)
			}
		}
	}
}

func TestSettingsAboveATreeAreReadableUnlessTheyHoldCredentials(t *testing.T) {
	f := newFixture(t, `put ~/pytest.ini; put ~/trees/.editorconfig; put ~/.npmrc _authToken=dummy; put ~/notes.md`)
	if got := NewUser(f.Env).SettingsAbove(f.dir + "/home/trees/a"); !slices.Equal(got, []string{f.dir + "/home/trees/.editorconfig", f.dir + "/home/pytest.ini"}) {
		t.Errorf("got %q", got)
	}
}

func TestLoginsAreFoundWhereVariablesPutThem(t *testing.T) {
	logins := NewUser(proc.Env{"HOME=/h", "XDG_CONFIG_HOME=/c", "CODEX_HOME=/x", "KUBECONFIG=" + os.DevNull}).Logins()
	for path, want := range map[string]bool{"/h/.ssh": true, "/h/.config/gh": true, "/c/gh": true, "/x/auth.json": true, "/h/Library/Keychains": true, os.DevNull: false} {
		if slices.Contains(logins, path) != want {
			t.Errorf("%s is hidden: %v", path, !want)
		}
	}
}

func TestHomesAreReclaimedOnceIdleAndUnused(t *testing.T) {
	f := newFixture(t, "")
	homes, now := f.open(), time.Now()
	for _, step := range []struct {
		after      time.Duration
		idle, want bool
	}{{0, false, true}, {2 * longestUnused, false, true}, {longestUnused / 2, true, true}, {2 * longestUnused, true, false}} {
		if step.idle {
			homes.inUse.Close()
		}
		if Reclaim(f.Root, now.Add(step.after)); exists(homes.dir) != step.want {
			t.Errorf("%+v: they are there: %v", step, !step.want)
		}
	}
}

func TestSwiftIsToldNotToNestASandbox(t *testing.T) {
	f := newFixture(t, "")
	got := f.sh([]string{"SHIM=" + swiftShim}, `put shim/swift "$SHIM"; put real/swift $'#!/bin/sh\necho "$@"'; chmod +x */swift
		PATH=/first:$PWD/shim:$PWD/real:$PATH; swift test -v; swift --version`)
	if got != "test --disable-sandbox -v --version" {
		t.Errorf("got %s", got)
	}
}
