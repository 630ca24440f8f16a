package plugins

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// newInstaller gives a private HOME, with these scripts as the only programs.
// test/hosts installs into the real ones.
func newInstaller(t *testing.T, programs map[string]string) (*Installer, string) {
	t.Helper()
	home, bin := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin)
	for _, variable := range []string{"XDG_DATA_HOME", "CODEX_HOME", "KIMI_CODE_HOME"} {
		t.Setenv(variable, "")
	}
	for name, script := range programs {
		write(t, filepath.Join(bin, name), "#!/bin/sh\n"+script+"\n")
	}
	in, err := NewInstaller()
	if err != nil {
		t.Fatal(err)
	}
	return in, home
}

func read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

func TestInstallRepeatsAndUninstallUndoes(t *testing.T) {
	in, home := newInstaller(t, map[string]string{"kimi": ""})
	const theirs = `{"version": 1, "later": true, "plugins": [{"id": "other", "root": "/x", "github": {"ref": "main"}}]}`
	list := filepath.Join(home, ".kimi-code/plugins/installed.json")
	write(t, list, theirs)

	s := in.Install(t.Context(), "kimi")
	if !s.Installed || !s.Current || s.Error != "" {
		t.Fatalf("after install: %+v", s)
	}
	first := read(list)

	// What an older version left is replaced.
	write(t, filepath.Join(s.Path, "commands/gone.md"), "old")
	write(t, filepath.Join(s.Path, "commands/ask.md"), "old")
	if in.Status(t.Context(), "kimi").Current {
		t.Error("a changed file counts as current")
	}
	if again := in.Install(t.Context(), "kimi"); !again.Current || read(list) != first || read(filepath.Join(s.Path, "commands/gone.md")) != "" {
		t.Errorf("after a second install: %+v\n%s", again, read(list))
	}
	if self, _ := os.Executable(); !sameFile(filepath.Join(home, ".local/share/sub-agy/bin/sub-agy"), self) {
		t.Error("the launcher has no link to follow")
	}

	for range 2 {
		if s := in.Uninstall(t.Context(), "kimi"); s.Installed || s.Error != "" || !sameJSON(read(list), theirs) {
			t.Errorf("after uninstall: %+v\n%s", s, read(list))
		}
	}
	if left, _ := os.ReadDir(filepath.Join(home, ".local/share")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDamagedSettingsAreLeftAlone(t *testing.T) {
	for _, text := range []string{"{", "null", `{"plugins": 3}`, "[]"} {
		in, home := newInstaller(t, map[string]string{"kimi": ""})
		list := filepath.Join(home, ".kimi-code/plugins/installed.json")
		write(t, list, text)
		if s := in.Install(t.Context(), "kimi"); !strings.Contains(s.Error, list) || read(list) != text {
			t.Errorf("%s: %+v, and the file holds %s", text, s, read(list))
		}
	}
}

func TestHostTroubleIsReported(t *testing.T) {
	in, _ := newInstaller(t, map[string]string{"claude": "echo policy forbids it >&2; exit 1"})
	if s := in.Install(t.Context(), "claude"); s.Installed || !strings.Contains(s.Error, "policy forbids it") {
		t.Errorf("a refusing host: %+v", s)
	}
	if s := in.Install(t.Context(), "codex"); s.Found || !strings.Contains(s.Error, "not on PATH") {
		t.Errorf("a missing host: %+v", s)
	}
}

func TestAllowRuleNeedsConsent(t *testing.T) {
	const usersOwn, older = "# mine\n", ruleMark + "\n# fewer commands\n"
	tests := []struct {
		name, before     string
		agree, asked     bool
		after, uninstall string
	}{
		{name: "agreed", agree: true, asked: true, after: ruleText},
		{name: "declined", asked: true},
		{name: "agreed before", before: ruleText, after: ruleText},
		{name: "agreed to another text", before: older, asked: true, after: older},
		{name: "the user's own", before: usersOwn, agree: true, after: usersOwn, uninstall: usersOwn},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			in, home := newInstaller(t, map[string]string{"codex": "echo {}"})
			file := filepath.Join(home, ".codex/rules/subagy.rules")
			if test.before != "" {
				write(t, file, test.before)
			}
			asked := false
			in.Confirm = func(string) bool {
				asked = true
				return test.agree
			}
			s := in.Install(t.Context(), "codex")
			if asked != test.asked || read(file) != test.after || *s.AllowRule != (test.after != "") || !slices.Contains(s.Notes, trustNote) {
				t.Errorf("asked %v, rule %q, %+v", asked, read(file), s)
			}
			if in.Uninstall(t.Context(), "codex"); read(file) != test.uninstall {
				t.Errorf("after uninstall the rule is %q", read(file))
			}
		})
	}
}

func TestRuleIsExplainedInFull(t *testing.T) {
	_, rest, _ := strings.Cut(ruleText, `["sub-agy", [`)
	list, _, _ := strings.Cut(rest, "]]")
	words := func(s string) string {
		return strings.Join(strings.Fields(strings.NewReplacer(`"`, "", ",", "").Replace(s)), " ")
	}
	if !strings.Contains(words(RuleExplanation), "sub-agy "+words(list)+" sub-agy land --branch ") {
		t.Errorf("the explanation does not list exactly %s", words(list))
	}
}

func TestSkill(t *testing.T) {
	skill := Skill(filepath.Join(t.TempDir(), "skills/sub-agy"))
	for range 2 {
		if s := skill.Install(); !s.Current || !strings.Contains(read(s.Path), "sub-agy run --plan") {
			t.Fatalf("after install: %+v", s)
		}
	}
	if s := skill.Uninstall(); s.Installed || read(skill.file()) != "" {
		t.Errorf("after uninstall: %+v", s)
	}
	const theirs = "---\nname: other\n---\n"
	write(t, skill.file(), theirs)
	if s := skill.Install(); s.Error == "" {
		t.Errorf("over another skill: %+v", s)
	}
	if skill.Uninstall(); read(skill.file()) != theirs {
		t.Error("another skill was touched")
	}
}
