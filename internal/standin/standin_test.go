package standin

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_STANDIN") != "" {
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

func command(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"BE_STANDIN=1", "HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

func block(script string) string { return "\n```standin\n" + script + "\n```\n" }

func TestItIsStrict(t *testing.T) {
	for _, c := range []struct {
		args  []string
		stdin string
		code  int
		want  string
	}{
		{[]string{"--cwd", "."}, "", 2, "flags provided but not defined"},
		{[]string{"--print-timeout", "90"}, "", 2, "invalid value"},
		{[]string{"-p"}, "", 2, "needs an argument"},
		{[]string{"--input-format", "stream-json"}, "", 2, "--output-format"},
		{[]string{"--input-format", "stream-json", "--output-format", "stream-json"}, "hi", 1, "invalid stream-json"},
		{[]string{"--json-schema", `{"type":"array"}`}, "hi", 1, "root"},
		{[]string{"--json-schema", `{"type":"object","properties":{"a":{"minimum":1}}}`}, "hi", 1, "unsupported schema"},
		{[]string{"--json-schema", `{"type":"object","properties":{"a":{"enum":[1]}}}`}, "hi", 1, "unsupported schema"},
		{[]string{"--model", "gemini-x-high", "--effort", "low"}, "hi", 1, "conflicts with --effort=low"},
		{[]string{"--conversation", "gone"}, "hi", 0, `conversation "gone" not found`},
		{[]string{"-p", "/usage", "--disable-slash-commands"}, "", 0, defaultText},
		{nil, block(`say "$PWD"`), 0, "antigravity-cli/scratch"},
		{nil, block("say first") + block("say second"), 0, "second"},
		{nil, block("say kept") + strings.Repeat("x", maxPrompt) + block("say cut"), 0, "kept"},
		{nil, block("fail oddly"), 1, "unknown failure"},
	} {
		cmd := command(t, c.args...)
		cmd.Stdin = strings.NewReader(c.stdin)
		out, _ := cmd.CombinedOutput()
		if code := cmd.ProcessState.ExitCode(); code != c.code || !strings.Contains(string(out), c.want) {
			t.Errorf("%v: got exit %d and %q, want %d and %q", c.args, code, out, c.code, c.want)
		}
	}
}

func TestItStaysOnUntilSignalled(t *testing.T) {
	for script, sign := range map[string]string{"linger": `"event":"result"`, "say waiting; hang": "waiting"} {
		cmd := command(t, "--output-format", "stream-json", "-p", block(script))
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if strings.Contains(lines.Text(), sign) {
				_ = cmd.Process.Signal(syscall.SIGTERM) // the exit code shows whether it came in time
			}
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Errorf("%s: got %v, want exit 1", script, err)
		}
	}
}
