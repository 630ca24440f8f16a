package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCompletionOffersWhatMayComeNext(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("[agents.mine]", `command = ["true"]`)
	id := w.start("Fix the \x1b[31mdate\x1b[0m picker")
	w.result(id)
	short := id[len(id)-4:]
	const title = "\tFix the date picker"

	for _, c := range []struct{ before, word, want string }{
		{"result", "", short + title},
		{"watch --strict", short[:2], short + title},
		{"cleanup --delete-branch", "j-", id + title},
		{"review --job", "", short + title},
		{"", "forec", "forecast\t" + forecastCommand().Usage},
		{"run", "--dry", "--dry-run\tshow how each plan is read, and start nothing"},
		{"list", "--js", "--json\tprint JSON (the default when piped)"},
		{"list --state", "d", "done"},
		{"run --agent", "m", "mine"},
		{"plugin install", "c", "claude\ncodex"},
		{"completion", "z", "zsh\tPrint the script for zsh"},
		{"run --plan", "", ""},
		{"result --cwd", "", ""},
		{"run '- an item' --model", "", ""},
		{"run -- text", "", ""},
	} {
		if got := w.sh(wordVariable + "=" + c.word + " sub-agy " + c.before + " " + completionFlag); got != c.want {
			t.Errorf("for %q after %q it offers %q, want %q", c.word, c.before, got, c.want)
		}
	}
	var jobs []struct{}
	if w.must(&jobs, "list"); len(jobs) != 1 {
		t.Errorf("completing left %d jobs", len(jobs))
	}
}

// Each script is run by its own shell, with the part that draws the menu replaced.
func TestCompletionScriptsOfferJobsAndRunNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const title = "Fix the picker: $(touch ran)"
	id := w.start(title)
	w.result(id)
	w.result(w.start("Another"))

	for shell, script := range map[string]string{
		"bash": `eval "$(sub-agy completion bash)"
			COMP_WORDS=(sub-agy run '"$(touch ran)"' '>' ran '') COMP_CWORD=5; _sub_agy
			COMP_WORDS=(sub-agy result j-) COMP_CWORD=2 COMP_TYPE=63; _sub_agy; echo "${COMPREPLY[@]}"`,
		"zsh": `compdef() { :; }; _files() { :; }; _describe() { print -rl -- $offers; }; source <(sub-agy completion zsh)
			words=(sub-agy run '"$(touch ran)"' '') CURRENT=4; _sub-agy
			words=(sub-agy result j- --json) CURRENT=3; _sub-agy`,
		"fish": `sub-agy completion fish | source; complete --do-complete 'sub-agy result j-'
			complete --do-complete 'sub-agy run --plan .gi' | string match -q '.git/*'`,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			out, err := w.command(shell, "-c", script).CombinedOutput()
			if err != nil || !strings.Contains(string(out), id) || !strings.Contains(string(out), title) || exists(w.repo+"/ran") {
				t.Errorf("%v:\n%s", err, out)
			}
		})
	}
}
