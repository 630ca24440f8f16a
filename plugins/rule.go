package plugins

import (
	"bytes"
	"os"
)

const ruleMark = "# Written by `sub-agy plugin install codex`."

// Without the host_executable line, Codex would apply the rule to any file
// named sub-agy, such as one that the model had just written.
const ruleText = ruleMark + `
# It lets sub-agy's job commands run outside Codex's sandbox, unasked.
prefix_rule(
    pattern = ["sub-agy", [
        "run", "execute", "feedback", "retry", "sync", "cancel", "result", "forecast",
        "ask", "review", "adversarial-review", "rescue", "task", "amend", "verify", "init",
    ]],
    decision = "allow",
)

# Only onto a new branch. Landing on yours, and accept, are yours to approve.
prefix_rule(pattern = ["sub-agy", "land", "--branch"], decision = "allow")

# Only the sub-agy on PATH, not another file of that name.
host_executable(name = "sub-agy", paths = [])
`

// RuleExplanation tells the user what agreeing to Codex's allow rule means.
const RuleExplanation = `Codex's sandbox kills background processes and forbids writing .git, so no job
can start inside it. An allow rule lets Codex run these outside it, unasked:

  sub-agy run, execute, feedback, retry, sync, cancel, result, forecast,
          ask, review, adversarial-review, rescue, task, amend, verify, init
  sub-agy land --branch NAME, which makes a new branch and leaves yours alone

Workers and a plan's checks then run in sub-agy's sandbox instead. That leaves
the network open and most of your files readable, and a job started with
--no-worktree may write the folder it is given. Codex chooses the plan, its
checks and the folder, so the rule lets it run any command on those terms.
With sub-agy's sandbox off or unavailable, nothing confines them.

Without the rule, Codex has to ask you each time.`

// rule is the path of Codex's allow rule.
type rule string

func (r rule) present() bool {
	_, err := os.Stat(string(r))
	return err == nil
}

// offer writes the rule if the user agrees, and says how things stand. Consent
// to one text does not carry over to another.
func (r rule) offer(confirm func(string) bool) (string, error) {
	old, err := os.ReadFile(string(r))
	switch {
	case err == nil && !bytes.HasPrefix(old, []byte(ruleMark)):
		return "Your own rules in " + string(r) + " are left as they are.", nil
	case string(old) == ruleText || confirm(RuleExplanation):
	case err == nil:
		return "The older allow rule in " + string(r) + " still holds, and lacks the newer commands. `sub-agy plugin install codex --yes` replaces it.", nil
	default:
		return "The allow rule was not written. Without it Codex has to ask before it starts each job. `sub-agy plugin install codex --yes` agrees to it.", nil
	}
	return "The allow rule in " + string(r) + " lets job commands, and so their workers and checks, run outside Codex's sandbox, with the network open.",
		WriteFile(string(r), []byte(ruleText))
}

// remove deletes the rule, unless the user wrote it.
func (r rule) remove() error {
	if old, _ := os.ReadFile(string(r)); !bytes.HasPrefix(old, []byte(ruleMark)) {
		return nil
	}
	return os.Remove(string(r))
}
