//go:build hosts

package hosts

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// userWords would leave a file behind if a shell ever saw them.
const userWords = `notes.md "; touch pwned; $(touch pwned)`

const jobID = `"job_id": ?"(j-[0-9a-z-]+)"`

// planner is what differs between hosts when the model follows the dispatch prompt.
type planner struct {
	*box
	writeFile func(name, text string)
	watch     func(id string)
}

func TestClaudePlans(t *testing.T) {
	b := newBox(t)
	b.run("sub-agy", "plugin", "install", "claude")
	// The command's own allowed-tools cover its turn; this stands for the
	// user's consent in the turns that a watcher starts.
	claude := b.start("claude", "-p", "/subagy:dispatch "+userWords, "--permission-mode", "default", "--allowedTools", "Bash(sub-agy result:*)")
	planner{
		box:       b,
		writeFile: func(name, text string) { b.use("Write", object{"file_path": name, "content": text}) },
		watch: func(id string) {
			b.use("Bash", object{"command": "sub-agy watch " + id + " --timeout 0", "run_in_background": true, "timeout": 7200000})
		},
	}.dispatchAndHarvest(b.hear())
	claude.wait()
}

func TestKimiPlans(t *testing.T) {
	b := newBox(t)
	b.run("sub-agy", "plugin", "install", "kimi")
	planner{
		box:       b,
		writeFile: func(name, text string) { b.use("Write", object{"path": name, "content": text}) },
		watch: func(id string) {
			b.use("Bash", object{"command": "sub-agy watch " + id + " --timeout 0", "run_in_background": true, "description": "Watch " + id})
		},
	}.dispatchAndHarvest(b.openKimi().submit("/subagy:dispatch " + userWords))
}

func (b *box) openKimi() screen {
	s := b.openScreen("kimi", "--auto")
	s.choose("❯ Trust and continue")
	s.await("context:")
	// It loads a plugin's commands late, and takes them for plain words until
	// then. Their completions show when it has.
	const typed = "/subagy:quo"
	eventually(b.t, "the plugin's commands", func() bool {
		s.tmux("send-keys", "-l", typed)
		s.await(typed)
		time.Sleep(500 * time.Millisecond)
		loaded := strings.Contains(s.text(), "subagy:quota")
		s.tmux("send-keys", "-N", strconv.Itoa(len(typed)), "BSpace")
		eventually(b.t, "an empty line", func() bool { return !strings.Contains(s.text(), "subagy:") })
		return loaded
	})
	return s
}

// Codex's sandbox is on, the allow rule is in place, and the hook is trusted
// the way a user does it.
func TestCodexPlans(t *testing.T) {
	b := newBox(t)
	b.run("sub-agy", "plugin", "install", "codex", "--yes")
	s := b.openScreen("codex", "--no-daemon", "-s", "workspace-write")
	s.choose("› 2. Trust all and continue")
	s.await("Ask Codex")
	planner{
		box:       b,
		writeFile: b.applyPatch,
		watch:     func(string) {}, // the supervisor wakes it
	}.dispatchAndHarvest(s.submit("$subagy:dispatch " + userWords))
}

// applyPatch adds a file as Codex does, which takes this command for its own tool.
func (b *box) applyPatch(name, text string) {
	lines := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
	b.shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + name + "\n" + lines + "\n*** End Patch\nEND")
}

// dispatchAndHarvest runs two jobs, because a round blocks only once: the one
// that shows a harvested job letting the stop through must never have blocked it.
func (p planner) dispatchAndHarvest(prompt string) {
	t := p.t
	contains(t, prompt, "Delegate the work in the user's request", "mktemp -d /tmp/sub-agy.XXXXXX", userWords)

	dir := find(t, p.shell("mktemp -d /tmp/sub-agy.XXXXXX"), `(?m)^(/tmp/sub-agy\.\w{6})$`)[0]
	t.Cleanup(func() { os.RemoveAll(dir) })
	p.writeFile(dir+"/slow.md", planFor("slow"))
	p.writeFile(dir+"/quick.md", planFor("quick"))
	ids := find(t, p.shell("sub-agy run --plan "+dir+"/slow.md --plan "+dir+"/quick.md"), jobID)
	slow, quick := ids[0], ids[1]
	p.watch(slow)
	p.watch(quick)
	p.stop("0") // jobs that are still running hold nobody

	p.release("quick")
	woken := p.hear()
	contains(t, woken, quick)
	lacks(t, woken, slow)
	find(t, p.shell("sub-agy result "+quick), `"verdict": ?"(pass)"`)
	p.stop("0")

	p.release("slow")
	contains(t, p.hear(), slow)
	p.stop("10")
	reason := p.hear()
	contains(t, reason, slow, "pass")
	lacks(t, reason, quick, workersWords)
	find(t, p.shell("sub-agy result "+slow), `"verdict": ?"(pass)"`)
	p.say("Both are ready to merge.")

	contains(t, p.run("git", "show", "agy/"+slow+":slow.txt"), "made")
	if status := p.run("git", "status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the checkout has changed:\n%s", status)
	}
}

// stop ends the model's turn, and checks how `sub-agy hook stop` then exits.
func (b *box) stop(want string) {
	b.t.Helper()
	before := b.read("hook-stop")
	b.say("That is all for now.")
	eventually(b.t, "the Stop hook", func() bool { return b.read("hook-stop") != before })
	if got := strings.TrimPrefix(b.read("hook-stop"), before); got != want+"\n" {
		b.t.Fatalf("the Stop hook exited %s, want %s", got, want)
	}
}
