package plugins

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestLauncher(t *testing.T) {
	const blocks = `read -r payload; echo "$1 $2 $payload"; echo notice >&2; exit 10`
	tests := []struct {
		name, event    string
		at, script     string // sub-agy's place under HOME, and what it does
		env            string
		code           int
		stdout, stderr string
	}{
		{name: "block", event: "stop", at: "on path", script: blocks, code: 2, stderr: "hook stop {}\n"},
		{name: "allow", event: "stop", at: "on path", script: "exit 0"},
		{name: "failure", event: "stop", at: "on path", script: "echo broken >&2; exit 1"},
		{name: "Python tool or panic", event: "stop", at: "on path", script: "echo 'invalid choice' >&2; exit 2"},
		{name: "worker", event: "stop", at: "on path", script: blocks, env: "SUB_AGY_WORKER=1"},
		{name: "missing", event: "stop", at: "elsewhere", script: blocks},
		{name: "~/.local/bin", event: "stop", at: ".local/bin", script: blocks, code: 2, stderr: "hook stop {}\n"},
		{name: "go install", event: "stop", at: "go/bin", script: blocks, code: 2, stderr: "hook stop {}\n"},
		{name: "installer's link", event: "stop", at: ".local/share/sub-agy/bin", script: blocks, env: "PATH=", code: 2, stderr: "hook stop {}\n"},
		{name: "start", event: "start", at: "on path", script: blocks, stdout: "hook start {}\n"},
		{name: "start, missing", event: "start", at: "elsewhere", script: blocks},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			home := filepath.Join(t.TempDir(), "my home")
			write(t, filepath.Join(home, test.at, "sub-agy"), "#!/bin/sh\n"+test.script+"\n")
			var stdout, stderr bytes.Buffer
			cmd := exec.Command("/bin/sh", "source/hook.sh", test.event)
			cmd.Env = append([]string{"HOME=" + home, "PATH=" + home + "/on path"}, strings.Fields(test.env)...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("{}\n"), &stdout, &stderr
			err := cmd.Run()
			if cmd.ProcessState.ExitCode() != test.code || stdout.String() != test.stdout || stderr.String() != test.stderr {
				t.Errorf("got %v, stdout %q, stderr %q; want exit %d, %q, %q", err, &stdout, &stderr, test.code, test.stdout, test.stderr)
			}
		})
	}
}
