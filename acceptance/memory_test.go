package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"subagy/acceptance/runner"
	"subagy/internal/environment"
	"subagy/internal/job"
	"subagy/internal/store"
)

func TestABasesAnswerIsForTheCommandsBeforeItToo(t *testing.T) {
	m := newMemory(store.Home(t.TempDir()), "project")
	commands := []environment.Command{{Line: "build"}, {Line: "test"}}
	run := pyRun("test_a.py:test_add")
	run.Records[0].Env = []string{"TOKEN=secret"}
	m.putBase("base", commands, baseRun{checkRun: run})

	if known, ok := m.base("base", commands, true); !ok || len(known.Records[0].Tests) != 1 {
		t.Errorf("remembered %+v", known)
	}
	if text, _ := os.ReadFile(m.baseFile("base", commands)); strings.Contains(string(text), "secret") {
		t.Errorf("the runner's environment was stored: %s", text)
	}
	_, alone := m.base("base", commands[1:], true)
	if _, other := m.base("other", commands, true); alone || other {
		t.Errorf("it answers for the check alone (%v) or for another base (%v)", alone, other)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	m := newMemory(store.Home(t.TempDir()), "project")
	m.putFlake(runner.Key{Name: "TestLuck"})
	if !m.flakes().has(runner.Key{Name: "TestLuck"}) || m.flakes().has(runner.Key{Name: "TestOther"}) {
		t.Errorf("flakes: %v", m.flakes())
	}
	for i := range mostRemembered {
		if err := os.WriteFile(m.baseFile(fmt.Sprint(i), nil), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m.putBase("last", nil, baseRun{})
	if entries, _ := os.ReadDir(m.dir); len(entries) != mostRemembered {
		t.Errorf("%d files are kept", len(entries))
	}
}

func TestWarnings(t *testing.T) {
	failed := checkRun{Check: job.Check{ExitCode: 1}}
	for name, c := range map[string]struct {
		run  baseRun
		repo bool
		want string
	}{
		"it passes":              {baseRun{checkRun: checkRun{Check: job.Check{Passed: true}}}, true, ""},
		"a plan's check fails":   {baseRun{checkRun: failed}, false, ""},
		"the repository's fails": {baseRun{checkRun: failed}, true, "exited 1"},
		"tests fail":             {baseRun{checkRun: failed, Broken: []string{"TestOld"}}, false, "TestOld"},
		"it hangs":               {baseRun{checkRun: failed, Fault: environment.Fault{Kind: environment.Hangs}}, false, "check_timeout"},
		"the task is its script": {baseRun{checkRun: failed, Fault: environment.Fault{Kind: environment.Missing, Name: "./new.sh"}}, false, ""},
	} {
		state, spec := store.Home(t.TempDir()), &job.Spec{Plan: job.Plan{Body: "Write new.sh.", Checks: []string{"check"}}}
		if c.repo {
			spec.RepoChecks = spec.Plan.Checks
		}
		newMemory(state, "project").putBase("base", Commands(spec, ""), c.run)
		if got := strings.Join(Warnings(state, "project", "base", spec, ""), ""); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
