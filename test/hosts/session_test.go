//go:build hosts

package hosts

import (
	"io/fs"
	"testing"

	"subagy/plugins"
)

// A new session is shown the skill that plain words trigger, and the job that
// an earlier session left.
func TestNewSession(t *testing.T) {
	t.Parallel()
	const words = "Please delegate that."
	for name, open := range map[string]func(*box) string{
		"claude": func(b *box) string { b.start("claude", "-p", words); return b.hear() },
		"codex":  func(b *box) string { b.codexExec(words); return b.hear() },
		"kimi":   func(b *box) string { return b.openKimi().submit(words) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.run("sub-agy", "plugin", "install", name)
			id := b.finishedJob("left", "--session", "earlier")
			open(b)
			skill := "delegate this plan"
			if name == "codex" { // it lists skills by name alone
				skill = "subagy:delegate"
			}
			contains(t, b.open.body, id, skill)
			lacks(t, b.open.body, workersWords)
			b.stop("0") // it is not this session's job
		})
	}
}

// Kimi Code runs the start hook at every prompt.
func TestKimiIsToldOnce(t *testing.T) {
	b := newBox(t)
	b.run("sub-agy", "plugin", "install", "kimi")
	id := b.finishedJob("left", "--session", "earlier")
	s := b.openKimi()
	contains(t, s.submit("Good morning."), id)
	b.stop("0")
	lacks(t, s.submit("Anything else?"), id)
}

func TestEveryCommandExpands(t *testing.T) {
	b := newBox(t)
	b.run("sub-agy", "plugin", "install")
	kimi := b.openKimi()
	opening := func(file string) string {
		text, err := fs.ReadFile(plugins.Files(), file)
		must(t, err)
		return find(t, string(text), `\n---\n(.{40})`)[0]
	}
	answer := func(host *process, want string) {
		contains(t, b.hear(), want)
		b.say("Done.")
		host.wait()
	}
	for _, name := range []string{
		"dispatch", "harvest", "status", "feedback", "cancel", "quota", "doctor",
		"ask", "review", "adversarial-review", "rescue", "result", "timing", "setup",
	} {
		answer(b.start("claude", "-p", "/subagy:"+name), opening("claude/commands/"+name+".md"))
		answer(b.codexExec("$subagy:"+name), opening("codex/skills/"+name+"/SKILL.md"))
		contains(t, kimi.submit("/subagy:"+name+" now"), opening("kimi/commands/"+name+".md"))
		b.stop("0")
	}
}

// One model plays both parts: Claude Code plans, and Codex reviews from inside
// its Stop hook.
func TestReviewGateBlocksOnce(t *testing.T) {
	b := newBox(t)
	b.write("home/.config/sub-agy/config.toml", "default_agent = 'codex'\n")
	b.run("sub-agy", "plugin", "install", "claude")
	b.run("sub-agy", "setup", "--enable-review-gate")
	b.write("project/README.md", "A project about narwhals.\n")

	claude := b.start("claude", "-p", "Change the animal.")
	b.hear()
	b.say("I changed the animal.")
	contains(t, b.hear(), "+A project about narwhals.", "I changed the animal.")
	b.deliver(wrongAnimal)

	reason := b.hear()
	contains(t, reason, "review gate", "sub-agy result j-")
	lacks(t, reason, "Wrong animal")
	b.say("The change was asked for.")
	claude.wait()
}
