//go:build hosts

package hosts

import "testing"

func (b *box) codexExec(prompt string) *process {
	return b.start("codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt)
}

// finishedJob runs a job from outside any host, and leaves it unharvested.
func (b *box) finishedJob(name string, flags ...string) string {
	b.write(name+".md", planFor(name))
	b.release(name)
	return find(b.t, b.run(append([]string{"sub-agy", "run", "--wait", "--plan", b.dir + "/" + name + ".md"}, flags...)...), jobID)[0]
}

func TestCodexSandboxWithoutTheRule(t *testing.T) {
	b := newBox(t)
	contains(t, b.run("sub-agy", "plugin", "install", "codex"), "allow rule was not written")
	b.write("done.md", planFor("done"))
	id := find(t, b.run("sub-agy", "run", "--plan", b.dir+"/done.md", "--session", "another"), jobID)[0]
	codex := b.codexExec("$subagy:dispatch done.md")
	contains(t, b.hear(), "Delegate the work in the user's request")
	contains(t, b.shell("touch .git/probe"), "Read-only file system") // the sandbox is on

	// It sees a living job as living, though not its processes.
	find(t, b.shell("sub-agy status "+id), `"state": ?"(queued|running)"`)
	b.release("done")
	for _, read := range []struct{ command, want string }{
		{"watch " + id, `"pass"`},
		{"status", id},
		{"list", id},
		{"pending", id},
		{"diff " + id, "+made"},
		{"tail " + id, ""},
		{"timing " + id, "total_ms"},
		{"result " + id, "done.txt"},
	} {
		contains(t, b.shell("sub-agy "+read.command), "exited with code 0", read.want)
	}

	for _, start := range []string{"run --plan ../done.md", "run --no-worktree --plan ../done.md", "feedback " + id + " again", "ask why"} {
		contains(t, b.shell("sub-agy "+start), "exited with code 1\n", "sub-agy plugin install codex")
	}
	b.say("The sandbox is in the way.")
	codex.wait()
	if jobs := b.jobs(); len(jobs) != 1 || jobs[0].State.Active() {
		t.Errorf("a refused command started something: %v", jobs)
	}
}

func TestCodexRuleLetsOutOnlyJobCommands(t *testing.T) {
	b := newBox(t)
	b.run("sub-agy", "plugin", "install", "codex", "--yes")
	check := func(args ...string) string {
		return b.run(append([]string{"codex", "execpolicy", "check", "--resolve-host-executables", "--rules", b.home + "/.codex/rules/subagy.rules"}, args...)...)
	}
	for _, command := range []string{"run", "feedback", "retry", "sync", "cancel", "result", "forecast", "ask", "review", "adversarial-review", "rescue", "amend", "verify", "init"} {
		contains(t, check("sub-agy", command), `"allow"`)
	}
	for _, command := range []string{"plugin", "cleanup", "purge", "setup", "hook", "demo", "accept", "land"} {
		lacks(t, check("sub-agy", command), `"allow"`)
	}
	contains(t, check("sub-agy", "land", "--branch", "new", "j-1"), `"allow"`)
	lacks(t, check("sub-agy", "land", "j-1"), `"allow"`)
	lacks(t, check("./sub-agy", "run"), `"allow"`)

	// The job outlives both the call and Codex.
	b.write("late.md", planFor("late"))
	codex := b.codexExec("Start it.")
	b.hear()
	id := find(t, b.shell("sub-agy run --plan ../late.md"), jobID)[0]
	b.say("Started.")
	codex.wait()
	b.release("late")
	b.run("sub-agy", "watch", "--strict", id)
}
