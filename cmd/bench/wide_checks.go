package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"subagy/cmd/bench/order"
)

// passing runs n jobs, each with a check that proves it, to their end.
func (t *trial) passing(n int) (tasks []task) {
	for range n {
		o := t.order()
		tasks = append(tasks, t.dispatch(o, "--check", needsWork(o)))
	}
	t.watch(tasks...)
	t.awaitIdle()
	t.flush()
	return tasks
}

// timeCall notes the time of a command that handles so many files or jobs.
func (t *trial) timeCall(label string, handled int, args ...string) {
	t.note("`"+label+"`", t.call(args...).ms(), handled)
	t.awaitIdle()
}

// steering times the commands that a person gives about one job, on a repository of t.n files.
func steering(t *trial) {
	t.subject = t.bench.subject(ours, t.n, 3)
	t.write("project/Makefile", "test:\n\ttest -d src\n")
	t.advance()
	t.timeCall("init", t.n, "init")
	check(os.Remove(filepath.Join(t.repo, ".subagy.toml")))
	for i := range min(t.runs, 3) {
		o := t.lasting(time.Duration(t.size(1000, 0)) * time.Millisecond)
		done := t.dispatch(o, "--check", needsWork(o))
		t.note("Agent's exit to a pass", t.toWatch(done), t.n)
		t.awaitIdle()
		t.timeCall("amend ID --check COMMAND --wait", t.n, "amend", done.id, "--check", needsWork(o)+" -a -d src", "--wait")
		t.timeCall("verify ID", t.n, "verify", done.id)
		t.runGit("branch", o.Name, "agy/"+done.id)
		t.timeCall("verify BRANCH", t.n, "verify", o.Name, "--check", needsWork(o))
		t.timeCall("accept ID", 1, "accept", done.id)
		t.advance()
		t.timeCall("forecast --check", t.n, "forecast", "--check", done.id)
		t.timeCall("land --branch NAME", t.n, "land", "--branch", fmt.Sprint("landed", i), done.id)
		t.timeCall("land", t.n, "land", done.id)
	}
	o := t.order()
	t.timeCall("run --best-of 3 --wait", t.n, "run", "--text", o.Prompt(), "--check", needsWork(o), "--best-of", "3", "--wait")
}

func landing(t *trial) {
	t.passing(t.n)
	t.advance()
	t.timeCall("forecast --check", t.n, "forecast", "--check")
	t.timeCall("land --dry-run", t.n, "land", "--dry-run")
	t.timeCall("land", t.n, "land")
}

// turns lets t.n agents exit at once. Each has a check that passes slowly, and fails fast.
func turns(t *trial) {
	pause := t.size(500, 10)
	t.passing(1) // to make the check tree
	release := t.closeGate()
	var tasks []task
	for range t.n {
		o := t.order()
		o.Gated = true
		tasks = append(tasks, t.dispatch(o, "--check", fmt.Sprintf("%s && sleep %g", needsWork(o), float64(pause)/1000)))
		t.when(o, order.Started)
	}
	t.sleep(2 * time.Duration(pause) * time.Millisecond)
	t.trackMemory(func() {
		began := time.Now()
		release()
		t.note(fmt.Sprintf("Their exit to the last pass, less each check's %d ms", pause), between(began, t.watch(tasks...).ended)-float64(t.n*pause), t.n)
	})
}

const goTest = "go test ./..."

func manyPasses(t *trial) {
	t.largeSuite()
	t.judged("passes", "pass", t.scripted(addsGoTest(0)), goTest)
}

func manyFailures(t *trial) {
	t.largeSuite()
	t.judged("fails", "fail", t.scripted("printf 'package example\\n\\nconst Broken = true\\n' >broken.go"), goTest)
}

// largeSuite makes a project of t.n tests, all of which one constant can break.
func (t *trial) largeSuite() {
	t.subject = t.bench.subject(ours, 0, 3)
	t.goProject(fmt.Sprintf(`func TestOld(t *testing.T) {
	for i := range %d {
		t.Run(time.Duration(i).String(), func(t *testing.T) {
			if Broken {
				t.Fatal("wrong answer for", i)
			}
		})
	}
}
`, t.n))
	t.commit(map[string]string{"broken.go": "package example\n\nconst Broken = false\n"})
	t.bare(goTest)
	t.note("The suite by itself", t.bare(goTest), t.n)
}

// longOutput has a check print t.n kB and pass, and then print as much and fail.
func longOutput(t *trial) {
	prints := fmt.Sprintf("(seq -f 'step %%.0f of the build went well' 100000000 || true) | head -c %d", t.n*1000)
	o := t.order()
	t.judged("passes", "pass", o, needsWork(o)+" && "+prints)
	o = t.order()
	t.judged("fails", "fail", o, prints+" && test ! -d work")
}

// judged runs a job with one repair to its verdict, and notes what must stay bounded.
func (t *trial) judged(how, verdict string, o order.Order, check string) {
	o.Gated = true // until its supervisor has been found
	release := t.closeGate()
	sent := t.dispatch(o, "--check", check, "--max-repairs", "1")
	t.when(o, order.Started)
	t.trackMemory(func() {
		began := time.Now()
		release()
		t.note("A job that "+how+", from its agent's start", between(began, t.ended(sent)), t.n)
	})
	t.awaitIdle()
	t.expect(sent, verdict)
	t.noteText("Its `result`, if it "+how, t.call("result", sent.id).stdout.size)
	if verdict == "fail" {
		t.noteText("Its longest prompt", t.longestPrompt(sent))
	}
}

func (t *trial) longestPrompt(about task) (bytes int) {
	folder := filepath.Join(t.home, ".local", "state", "sub-agy", "jobs", about.id)
	check(filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "attempt-") {
			bytes = max(bytes, int(must(entry.Info()).Size()))
		}
		return err
	}))
	return bytes
}
