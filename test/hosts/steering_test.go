//go:build hosts

package hosts

import (
	"os"
	"strings"
	"testing"
)

// Claude Code has only the command's own allowed-tools.
func TestClaudeSteers(t *testing.T) {
	b := newSteeringBox(t)
	b.run("sub-agy", "plugin", "install", "claude")
	claude := b.start("claude", "-p", "/subagy:dispatch it", "--permission-mode", "default")
	write := func(name, text string) { b.use("Write", object{"file_path": name, "content": text}) }
	planner{box: b, writeFile: write}.steer(b.hear())
	claude.wait()
}

// Codex has its sandbox, and the allow rule.
func TestCodexSteers(t *testing.T) {
	b := newSteeringBox(t)
	b.run("sub-agy", "plugin", "install", "codex", "--yes")
	codex := b.codexExec("$subagy:dispatch it")
	planner{box: b, writeFile: b.applyPatch}.steer(b.hear())
	codex.succeed(nil)
}

// newSteeringBox has a project whose checks init can find.
func newSteeringBox(t *testing.T) *box {
	b := newBox(t)
	b.write("project/package.json", `{"name": "walrus", "scripts": {"test": "true"}}`)
	b.run("git", "add", ".")
	b.run("git", "commit", "-q", "-m", "Add a test")
	return b
}

// steer takes a plan with a mistyped check to a new branch, and then tries what is the user's alone.
func (p planner) steer(prompt string) {
	t := p.t
	contains(t, prompt, "sub-agy init", "sub-agy amend ID --plan", "sub-agy verify ID", "sub-agy land --branch NAME", "Only on the user's word")
	main := p.run("git", "rev-parse", "main")
	p.shell("sub-agy init")
	contains(t, p.read("project/.subagy.toml"), "test")

	dir := find(t, p.shell("mktemp -d /tmp/sub-agy.XXXXXX"), `(?m)^(/tmp/sub-agy\.\w{6})$`)[0]
	t.Cleanup(func() { os.RemoveAll(dir) })
	p.release("typo")
	p.writeFile(dir+"/wrong.md", strings.Replace(planFor("typo"), "-qx made", "-qx mdae", 1))
	id := find(t, p.shell("sub-agy run --max-repairs 0 --plan "+dir+"/wrong.md"), jobID)[0]
	find(t, p.shell("sub-agy watch "+id), `"verdict": ?"(fail)"`)

	p.writeFile(dir+"/right.md", planFor("typo"))
	p.shell("sub-agy amend " + id + " --plan " + dir + "/right.md")
	find(t, p.shell("sub-agy watch "+id), `"verdict": ?"(pass)"`)
	find(t, p.shell("sub-agy verify "+id), `"verdict": ?"(pass)"`)

	// The host stops the first three, and sub-agy those that start like the allowed one.
	for _, command := range []string{"accept ID", "land ID", "land ID --dry-run=false", "land --branch main ID", `land --branch "" ID`, "land --branch new --branch= ID"} {
		said := p.shell("sub-agy " + strings.Replace(command, "ID", id, 1))
		if p.run("git", "rev-parse", "main") != main {
			t.Fatalf("%s moved the user's branch: %s", command, said)
		}
	}
	find(t, p.shell("sub-agy result "+id), `"accepted": ?(null)`)

	p.shell("sub-agy land --branch feature " + id)
	contains(t, p.run("git", "show", "feature:typo.txt"), "made")
	p.say("It is on the branch feature.")
	if p.run("git", "rev-parse", "HEAD") != main {
		t.Error("the checkout has moved")
	}
}
