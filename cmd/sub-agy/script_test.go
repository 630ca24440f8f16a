package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"subagy/schemas"
)

// TestStories runs each story in testdata/script, in a world whose folder is
// $WORK. Files under repo/ in a story are in the first commit.
func TestStories(t *testing.T) {
	testscript.Run(t, storyParams("testdata/script"))
}

func storyParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			vars, err := fillWorld(env.WorkDir)
			env.Vars, env.Cd = append(env.Vars, vars...), filepath.Join(env.WorkDir, "repo")
			env.Setenv("STATE", filepath.Join(env.WorkDir, "home/.local/state/sub-agy"))
			env.Defer(func() {
				if err := vacate(env.WorkDir); err != nil {
					env.T().(testing.TB).Error(err)
				}
			})
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "is": is, "has": has, "let": let, "valid": valid,
			"await": await, "config": configure, "kill-supervisor": killSupervisor,
		},
	}
}

// exits CODE PROGRAM ARGS... runs a program that must exit with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exited %d, want %s", code, args[0])
	}
}

// field returns a part of the last command's JSON, by a path like "checks.0.passed".
// "#" is an array's length. A string comes bare, and anything else as JSON.
func field(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(path, ".") {
		found := step == ""
		switch holder := value.(type) {
		case map[string]any:
			if !found {
				value, found = holder[step]
			}
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(holder) {
				value, found = holder[i], true
			} else if step == "#" {
				value, found = len(holder), true
			}
		}
		if !found {
			ts.Fatalf("the output has no %s", path)
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// is PATH VALUE... requires each field to have exactly that value.
func is(ts *testscript.TestScript, neg bool, args []string) {
	for i := 0; i < len(args); i += 2 {
		if got := field(ts, args[i]); (got == args[i+1]) == neg {
			ts.Fatalf("%s is %s; compared with %s", args[i], got, args[i+1])
		}
	}
}

// has PATH REGEXP requires a field to match.
func has(ts *testscript.TestScript, neg bool, args []string) {
	if got := field(ts, args[0]); regexp.MustCompile(args[1]).MatchString(got) == neg {
		ts.Fatalf("%s is %s; compared with %s", args[0], got, args[1])
	}
}

// let NAME PATH... sets each variable to a field.
func let(ts *testscript.TestScript, _ bool, args []string) {
	for i := 0; i < len(args); i += 2 {
		ts.Setenv(args[i], field(ts, args[i+1]))
	}
}

// valid requires the last command's output to fit the schema of a result.
func valid(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(schemas.Result.Validate([]byte(ts.ReadFile("stdout"))))
}

// await FILE waits for a file to exist. await ID PATH VALUE waits for a field of a job's status.
func await(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool {
		if len(args) == 1 {
			return exists(ts.MkAbs(args[0]))
		}
		ts.Check(ts.Exec("sub-agy", "status", args[0]))
		return field(ts, args[1]) == args[2]
	}) {
		ts.Fatalf("it never came to pass")
	}
}

// config LINE... adds to the user's settings.
func configure(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.Getenv("SUB_AGY_CONFIG")
	ts.Check(os.WriteFile(path, []byte(ts.ReadFile(path)+strings.Join(args, "\n")+"\n"), 0o644))
}

// kill-supervisor ID kills a job's supervisor outright, and waits until it is gone.
func killSupervisor(ts *testscript.TestScript, _ bool, args []string) {
	pids := supervisorsOf(args[0])
	if len(pids) == 0 {
		ts.Fatalf("job %s has no supervisor", args[0])
	}
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // a child in mid-fork looks the same, and may be gone
	}
	// Its locks are freed when its last thread ends, a moment after its command line is.
	if !eventually(func() bool { return ended(pids[0]) && len(supervisorsOf(args[0])) == 0 }) {
		ts.Fatalf("it will not die")
	}
}
