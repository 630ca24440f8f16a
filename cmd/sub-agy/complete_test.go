package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCompletionOffersJobsWithTitles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.start("Fix the \x1b[31mdate\x1b[0m picker: $(touch pwned)")
	w.result(id)
	const title = "Fix the date picker: $(touch pwned)"

	for _, before := range [][]string{{"result"}, {"watch", "--strict"}, {"cleanup", "--delete-branch"}} {
		if got := w.must(nil, append(before, "--generate-shell-completion")...); got != id+":"+title+"\n" {
			t.Errorf("after %q it offers %q", before, got)
		}
	}
	if got := w.must(nil, "watch", "--st", "--generate-shell-completion"); !strings.HasPrefix(got, "--strict") {
		t.Errorf("for a flag it offers %q", got)
	}

	// Each script is run by its own shell, with the part that draws the menu replaced.
	for shell, script := range map[string]string{
		"bash": `_comp_initialize() { :; }; source <(sub-agy completion bash)
			COMP_WORDS=(sub-agy result j-) COMP_CWORD=2 COMP_TYPE=63; __sub-agy_bash_autocomplete; echo "${COMPREPLY[@]}"`,
		"zsh": `compdef() { :; }; _describe() { print -rl -- $opts; }; source <(sub-agy completion zsh)
			words=(sub-agy result j-); _sub-agy`,
		"fish": `sub-agy completion fish | source; complete --do-complete 'sub-agy result j-'`,
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			out, err := w.command(shell, "-c", script).CombinedOutput()
			if err != nil || !strings.Contains(string(out), id) || !strings.Contains(string(out), title) || exists(w.repo+"/pwned") {
				t.Errorf("%v:\n%s", err, out)
			}
		})
	}
}
