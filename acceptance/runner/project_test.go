package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// project is a tree to run real test runners in.
type project struct {
	*testing.T
	tree  string
	hooks Hooks
	env   []string
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	t.Parallel()
	hooks, err := Install(filepath.Join(t.TempDir(), "the user's hooks"))
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t, filepath.Join(t.TempDir(), "a tree"), hooks, append(os.Environ(), "CI=true", "NO_COLOR=1")}
	p.write(files)
	return p
}

func (p *project) write(files map[string]string) {
	p.Helper()
	for name, text := range files {
		file := filepath.Join(p.tree, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o755)); err != nil {
			p.Fatal(err)
		}
	}
}

// outcome is how a command ended.
type outcome struct {
	output  string
	exit    int
	records []Record
}

func (p *project) bare(command string, env ...string) outcome {
	p.Helper()
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", command)
	cmd.Dir, cmd.Env = p.tree, slices.Concat(p.env, env)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		p.Fatal(err)
	}
	return outcome{output: string(output), exit: cmd.ProcessState.ExitCode()}
}

func (p *project) run(command string) outcome {
	p.Helper()
	recorder, err := p.hooks.Record(p.TempDir(), p.tree, p.env)
	if err != nil {
		p.Fatal(err)
	}
	got := p.bare(command, recorder.Env...)
	got.records = recorder.Read(nil)
	return got
}

// summary has a line for each test, sorted, after one for each record that is not complete.
func summary(records []Record) string {
	var lines []string
	for _, record := range records {
		if !record.Complete {
			lines = append(lines, "(incomplete)")
		}
		for _, test := range record.Tests {
			line := fmt.Sprintf("%s %s", test.Key, test.Status)
			if test.Occurrence > 0 {
				line += fmt.Sprintf(" #%d", test.Occurrence)
			}
			if test.MissingName {
				line += " (missing name)"
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// expect runs a command, and compares its records with the lines of a summary in any order.
func (p *project) expect(command string, want ...string) outcome {
	p.Helper()
	got := p.run(command)
	if want := strings.Join(slices.Sorted(slices.Values(want)), "\n"); summary(got.records) != want {
		p.Fatalf("%s\ngot:\n%s\nwant:\n%s\noutput:\n%s", command, summary(got.records), want, got.output)
	}
	return got
}

// find returns the test whose key reads as name, and its record.
func (p *project) find(got outcome, name string) (Test, Record) {
	p.Helper()
	for _, record := range got.records {
		for _, test := range record.Tests {
			if test.String() == name {
				return test, record
			}
		}
	}
	p.Fatalf("no test %q among:\n%s", name, summary(got.records))
	return Test{}, Record{}
}

// expectDetail checks where a test is declared, as "file:line", and a part of its message.
func (p *project) expectDetail(got outcome, name, place, message string) {
	p.Helper()
	test, _ := p.find(got, name)
	if fmt.Sprintf("%s:%d", test.File, test.Line) != place || !strings.Contains(test.Message, message) {
		p.Errorf("%s is at %s:%d with %q, want %s with %q", name, test.File, test.Line, test.Message, place, message)
	}
}

// narrowed moves the tree, and returns the command that runs the named tests again there.
func (p *project) narrowed(got outcome, names ...string) string {
	p.Helper()
	var keys []Key
	var record Record
	for _, name := range names {
		var test Test
		test, record = p.find(got, name)
		keys = append(keys, test.Key)
	}
	if err := os.Rename(p.tree, p.tree+"2"); err != nil {
		p.Fatal(err)
	}
	p.tree += "2"
	command, ok := p.hooks.Narrow(p.tree, record, keys)
	if !ok {
		p.Fatalf("cannot narrow %q", record.Argv)
	}
	return command.Shell()
}

// expectSameOutput checks that the hooks change neither a command's output, but for times, nor its exit code.
func (p *project) expectSameOutput(command string) {
	p.Helper()
	times := regexp.MustCompile(`\d+\.\d+m?s|0x[0-9a-f]+|"Time":"[^"]*"|("Elapsed":|duration_ms:? )[\d.]+`)
	with, bare := p.run(command), p.bare(command)
	if with.exit != bare.exit || times.ReplaceAllString(with.output, "") != times.ReplaceAllString(bare.output, "") {
		p.Errorf("%s: exit code %d with\n%s\nwant %d with\n%s", command, with.exit, with.output, bare.exit, bare.output)
	}
}
