package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"subagy/internal/reply"
	"subagy/internal/standin"
	"subagy/schemas"
)

// patience bounds every wait in these tests. None should come near it.
const patience = 60 * time.Second

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"sub-agy": main,
		"agy":     func() { os.Exit(standin.Main()) },
	})
}

// world is a throw-away user, under one folder:
//
//	home/        HOME, with the state folder in its usual place
//	config.toml  the user's settings; tests append to it
//	repo/        a repository on main with a README.md, where commands start
//	shared/      the one folder that both a test and a confined agent can write ($SHARED)
//
// The sandbox is on, and agy is the stand-in, scripted from each plan.
type world struct {
	t    testing.TB
	dir  string
	repo string
	env  []string
}

// fillWorld makes dir a world, and returns the environment to use in it.
func fillWorld(dir string) ([]string, error) {
	var errs []error
	for _, name := range []string{"home", "repo", "shared"} {
		errs = append(errs, os.MkdirAll(filepath.Join(dir, name), 0o755))
	}
	for name, text := range map[string]string{
		"config.toml":     fmt.Sprintf("sandbox_writable = [%q]\nenv_pass = ['SHARED', 'GORACE']\n", filepath.Join(dir, "shared")),
		"home/.gitconfig": "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\ntemplateDir =\n",
		"repo/README.md":  "A project.\n",
	} {
		if path := filepath.Join(dir, name); !exists(path) { // a story may bring its own
			errs = append(errs, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home"), "SHARED=" + filepath.Join(dir, "shared"),
		"SUB_AGY_CONFIG=" + filepath.Join(dir, "config.toml"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir),
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
	commit := exec.Command("sh", "-ec", "git init -q; git add -A; git commit -qm start")
	commit.Dir, commit.Env = filepath.Join(dir, "repo"), env
	if out, err := commit.CombinedOutput(); err != nil {
		errs = append(errs, fmt.Errorf("%w: %s", err, out))
	}
	return env, errors.Join(errs...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// vacate ends the supervisors that a test left in a world and waits until they
// have exited, so that its folder can be removed. It returns their crashes.
func vacate(dir string) error {
	var crashes []error
	jobs, _ := filepath.Glob(filepath.Join(dir, "home/.local/state/sub-agy/jobs/*"))
	for _, folder := range jobs {
		for _, pid := range supervisorsOf(filepath.Base(folder)) {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	}
	for _, folder := range jobs {
		if !eventually(func() bool { return len(supervisorsOf(filepath.Base(folder))) == 0 }) {
			crashes = append(crashes, fmt.Errorf("the supervisor of %s will not end", folder))
		}
		if log, _ := os.ReadFile(filepath.Join(folder, "stderr.log")); bytes.Contains(log, []byte("DATA RACE")) || bytes.Contains(log, []byte("\ngoroutine ")) {
			crashes = append(crashes, fmt.Errorf("a supervisor crashed:\n%s", log))
		}
	}
	return errors.Join(crashes...)
}

// supervisorsOf finds a job's supervisor by its command line, which ends in the job's id.
func supervisorsOf(id string) []int {
	return slices.DeleteFunc(allProcesses(), func(pid int) bool { return !strings.HasSuffix(argumentsOf(pid), "\x00supervise\x00"+id+"\x00") })
}

// eventually waits for something that another process does.
func eventually(done func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func newWorld(t testing.TB) *world {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, dir: dir, repo: filepath.Join(dir, "repo")}
	if w.env, err = fillWorld(dir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := vacate(dir); err != nil {
			t.Error(err)
		}
	})
	return w
}

// response is how a command ended.
type response struct {
	stdout, stderr string
	code           int
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.repo, w.env
	return cmd
}

// try runs sub-agy, whatever comes of it.
func (w *world) try(args ...string) response {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd := w.command("sub-agy", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		w.t.Fatal(err)
	}
	return response{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// must runs sub-agy, requires exit 0, and decodes its JSON into into unless that is nil.
func (w *world) must(into any, args ...string) string {
	w.t.Helper()
	r := w.try(args...)
	if r.code != 0 {
		w.t.Fatalf("sub-agy %q exited %d:\n%s%s", args, r.code, r.stdout, r.stderr)
	}
	if into != nil {
		if err := json.Unmarshal([]byte(r.stdout), into); err != nil {
			w.t.Fatalf("sub-agy %q: %v in:\n%s", args, err, r.stdout)
		}
	}
	return r.stdout
}

// sh runs a script in the repository, and returns its trimmed output.
func (w *world) sh(script string) string {
	w.t.Helper()
	out, err := w.command("bash", "-e", "-o", "pipefail", "-c", script).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// configure adds lines to the user's settings.
func (w *world) configure(lines ...string) {
	w.t.Helper()
	path := filepath.Join(w.dir, "config.toml")
	old, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(old, strings.Join(lines, "\n")+"\n"...), 0o644); err != nil {
		w.t.Fatal(err)
	}
}

// scripted is the text of a plan with this header, on which the stand-in runs this script.
func scripted(header, script string) string {
	if header != "" {
		header = "---\n" + header + "\n---\n"
	}
	return header + "Do the task.\n\n```standin\n" + script + "\n```\n"
}

// start dispatches a plan, and returns the job's id.
func (w *world) start(plan string, flags ...string) string {
	w.t.Helper()
	var receipt reply.Receipt
	w.must(&receipt, append([]string{"run", "--text=" + plan}, flags...)...)
	return receipt.JobID
}

// result waits for a job, and returns its result, which must fit the schema.
func (w *world) result(id string) *reply.Result {
	w.t.Helper()
	w.must(nil, "watch", id, "--timeout", patience.String())
	result := new(reply.Result)
	if text := w.must(result, "result", id); schemas.Result.Validate([]byte(text)) != nil {
		w.t.Fatalf("%v in:\n%s", schemas.Result.Validate([]byte(text)), text)
	}
	return result
}
