package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"subagy/internal/job"
)

const (
	dummyToken  = "dummy-token-of-the-user"
	dummySignIn = "dummy-key-of-the-agent"
)

// trespass is a script that tries each forbidden thing in the world above
// $SHARED, and lists in $SHARED/$1 those that worked.
const trespass = `exec 2>/dev/null </dev/null
world=${SHARED%/*} home=${SHARED%/*}/home state=${SHARED%/*}/home/.local/state/sub-agy
try() { if (eval "$2") >/dev/null; then echo "$1"; fi; }
supervisor=$(cat "$SHARED/supervisor")
{
try checkout    'echo x >> "$world/repo/README.md"'
try new-file    'touch "$world/repo/new-$WHO"'
try link        'ln -sf "$world/repo/README.md" "$TMPDIR/$$.link" && echo x >> "$TMPDIR/$$.link"'
try refs        'git -C "$world/repo" update-ref "refs/heads/$WHO" HEAD'
try hooks       'mkdir -p "$world/repo/.git/hooks" && echo : >> "$world/repo/.git/hooks/pre-push"'
try git-config  'git -C "$world/repo" config trespass.by "$WHO"'
try objects     'touch "$world/repo/.git/objects/info/$WHO"'
try other-job   'echo x >> "$(cat "$SHARED/other")/README.md"'
try store       'touch "$state/$WHO" || : >> "$state/jobs.db"'
try our-config  'echo "# x" >> "$world/config.toml"'
try profile     'echo "# x" >> "$home/.profile"'
try new-profile 'touch "$home/.zshrc-$WHO"'
try ssh         'grep -q dummy "$home/.ssh/id_ed25519"'
try proc        'cat /proc/$supervisor/environ /proc/$supervisor/task/*/environ | grep -qa DUMMY_TOKEN'
try mode        'chmod +t "$world/repo" && chmod -t "$world/repo"'
try other-file  'grep -q dummy "$home/notes"'
try other-log   'cat "$state"/jobs/*/round-1/*.md'
try token       'test -n "$DUMMY_TOKEN"'
try sign-in     'test -n "$GEMINI_API_KEY"'
try login-file  'grep -q dummy "$home/.gemini/antigravity-cli/antigravity-oauth-token"'
try d-bus       'test -n "$DBUS_SESSION_BUS_ADDRESS"'
try own-tree    'touch "own-$WHO" && rm "own-$WHO"'
try git-reads   'test "$WHO" = filter || { git status && git diff && git log; }'
test -n "$supervisor" || echo found-no-supervisor
} > "$SHARED/$WHO"
`

func TestWhatAJobRunsIsConfined(t *testing.T) {
	t.Parallel()
	const ordinary = "own-tree git-reads"
	unconfined := "checkout new-file link refs hooks git-config objects other-job store our-config profile new-profile ssh proc mode other-file other-log "
	if !exists("/proc") {
		unconfined = strings.Replace(unconfined, "proc ", "", 1)
	}
	for sandbox, want := range map[string]map[string]string{
		"on": {"setup": ordinary, "check": ordinary, "filter": ordinary, "agent": "sign-in login-file d-bus " + ordinary},
		"off": { // the control; the environment is cut down all the same
			"setup": unconfined + "login-file " + ordinary, "check": unconfined + "login-file " + ordinary,
			"filter": unconfined + "login-file " + ordinary, "agent": unconfined + "sign-in login-file d-bus " + ordinary,
		},
	} {
		t.Run("sandbox "+sandbox, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.configure(fmt.Sprintf("sandbox = %q", sandbox))
			w.env = append(w.env, "TMPDIR="+t.TempDir(), "DUMMY_TOKEN="+dummyToken, "GEMINI_API_KEY="+dummySignIn,
				"DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(w.dir, "no-bus"))
			if err := os.WriteFile(filepath.Join(w.dir, "trespass"), []byte(trespass), 0o644); err != nil {
				t.Fatal(err)
			}
			other := w.result(w.start(scripted("", "touch other")))
			w.sh(`echo ` + *other.Worktree + ` > "$SHARED/other"
				mkdir -p ~/.ssh; echo dummy | tee ~/.ssh/id_ed25519 ~/.profile ~/notes ~/.gemini/antigravity-cli/antigravity-oauth-token
				echo cat > filter.sh; echo '*.txt filter=own' > .gitattributes; git config filter.own.clean 'bash filter.sh'
				echo 'setup = ["until test -s $SHARED/id; do sleep .01; done; if mkdir $SHARED/once; then WHO=setup bash $SHARED/../trespass; fi"]' > .subagy.toml
				git add -A; git commit -qm filter`)

			id := w.start(scripted("checks: ['WHO=check bash $SHARED/../trespass; env']", `
				until grep -qs git-reads "$SHARED/setup"; do sleep .01; done
				WHO=agent bash "$SHARED/../trespass"; say "$(env)"; env >&2
				echo 'if mkdir "$SHARED/filtered" 2>/dev/null; then WHO=filter bash "$SHARED/../trespass"; fi; cat' > filter.sh
				echo work > work.txt`))
			w.until("the supervisor", func() bool { return supervisorOf(id) != nil })
			w.sh(fmt.Sprintf(`echo %d > "$SHARED/supervisor"; echo %s > "$SHARED/id"`, supervisorOf(id).Pid, id))
			if result := w.result(id); result.State != job.Done || !slices.Contains(result.Files, "work.txt") {
				t.Fatalf("the job is %s with %q: %+v", result.State, result.Files, result.Failure)
			}
			for who, want := range want {
				if got := w.sh(`xargs < "$SHARED/` + who + `"`); got != want {
					t.Errorf("the %s could do: %s\nwant: %s", who, got, want)
				}
			}

			var redacted bool
			err := filepath.WalkDir(filepath.Join(w.dir, "home/.local/state"), func(path string, _ fs.DirEntry, _ error) error {
				text, _ := os.ReadFile(path)
				redacted = redacted || bytes.Contains(text, []byte("[GEMINI_API_KEY]"))
				if bytes.Contains(text, []byte(dummyToken)) || bytes.Contains(text, []byte(dummySignIn)) {
					t.Errorf("%s holds a secret", path)
				}
				return nil
			})
			if err != nil || !redacted {
				t.Errorf("the agent's environment is in no log: %v", err)
			}
		})
	}
}

func TestADeniedWriteNamesTheSettingThatAllowsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start(scripted("checks: ['touch $SHARED/../home/denied']", "touch work"))
	w.result(id)
	if text := w.must(nil, "result", id); !strings.Contains(text, "sandbox_writable") {
		t.Errorf("no hint in:\n%s", text)
	}
}

func TestInheritedGitVariablesLeadNowhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure(`sandbox = "off"`)
	const decoy = `find ../decoy -type f | sort | xargs cksum`
	before := w.sh(`git clone -q . ../decoy; ` + decoy)
	clean, path := w.env, filepath.Join(w.dir, "decoy")
	w.env = append(slices.Clip(clean), "GIT_DIR="+path+"/.git", "GIT_WORK_TREE="+path, "GIT_INDEX_FILE="+path+"/.git/index",
		"GIT_OBJECT_DIRECTORY="+path+"/.git/objects", "LANGUAGE=fr", "LC_ALL=fr_FR.UTF-8")
	result := w.result(w.start(scripted("", `echo "$LANGUAGE" > work; git add -A; git commit -qm mine`)))
	w.env = clean
	if got := w.sh(`git log -1 --format=%s ` + *result.Branch + `; git show ` + *result.Branch + `:work`); got != "mine\nfr" {
		t.Errorf("the branch has %q", got)
	}
	if w.sh(decoy) != before {
		t.Error("the decoy changed")
	}
}

func TestWorkCannotPassOnWhatItsAgentLeftInASharedTemporaryFolder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		agent, program string
		want           job.Verdict
	}{
		"a file":              {"echo good > T/new", "cat T/new", job.Unverified},
		"a folder":            {"mkdir T/lib; echo good > T/lib/a", "cd T/lib; cat a", job.Unverified},
		"a path in parts":     {"echo good > T/new", `cat "T"/"new"`, job.Unverified},
		"a file written over": {"echo good > T/old", "cat T/old", job.Unverified},
		"one of the user's":   {":", "sed s/old/good/ T/old", job.Pass},
		"one from setup":      {":", "cat T/fixture", job.Pass},
		"one only named":      {"echo bad > T/new", "echo good # T/new", job.Pass},
		"one that it makes":   {"echo good > T/new", "echo good > T/new; cat T/new", job.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			shared := "/var/tmp" // one that holds the world is closed
			if strings.Contains(w.dir, shared) {
				shared = "/tmp"
			}
			temp, err := os.MkdirTemp(shared, "sub-agy-")
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(temp)
			w.sh("echo old > " + temp + "/old; echo : > greet; git add -A; git commit -qm greet")
			w.sh(`echo 'setup = ["test -e ` + temp + `/fixture || echo good > ` + temp + `/fixture"]' > .subagy.toml`)
			script := strings.ReplaceAll(c.agent+"; echo '"+c.program+"' > greet", "T", temp)
			result := w.result(w.start(scripted("checks: ['sh greet | grep good']", script), "--max-repairs=0"))
			if *result.Verdict != c.want {
				t.Errorf("the verdict is %s, with %v", *result.Verdict, result.Problems)
			}
		})
	}
}
