package main

var wide = []scenario{
	growing("wide/history", "jobs on record", 100_000, 200, 3, longHistory),
	growing("wide/purge", "jobs to purge", 500, 20, 3, largePurge),
	growing("wide/queue", "jobs queued", 256, 10, 1, longQueue),
	growing("wide/worktrees", "worktrees not cleaned up", 300, 10, 3, manyWorktrees),
	growing("wide/log", "kB of events", 100_000, 500, 3, longLog),
	growing("wide/diff", "files in the diff", 5000, 50, 3, largeDiff),
	growing("wide/modules", "files in node_modules", 30_000, 100, 3, largeModules),
	growing("wide/files", "files in the repository", 11_000, 100, 3, steering),
	growing("wide/land", "jobs to land", 20, 10, 3, landing),
	growing("wide/turns", "jobs whose checks take turns", 10, 10, 10, turns),
	growing("wide/passes", "tests that pass", 50_000, 100, 3, manyPasses),
	growing("wide/failures", "tests that all fail", 50_000, 100, 3, manyFailures),
	growing("wide/output", "kB of a check's output", 100_000, 500, 3, longOutput),
}

// fillHistory puts n jobs on record that are done with.
func (t *trial) fillHistory() {
	old := t.complete(t.order())
	t.call("cleanup", old.id, "--delete-branch", "--force")
	t.copyRecord(old, t.n)
}

func longHistory(t *trial) {
	t.fillHistory()
	latest := t.complete(t.order())
	t.commands(latest, "list", "list --state error", "status", "status --all", "status ID", "pending", "forecast",
		"result ID", "diff ID", "tail ID", "timing ID", "timing --history", "timing --stats", "doctor")
	t.everyday()
	t.wholeJobs()
}

func largePurge(t *trial) {
	t.fillHistory()
	t.commands(task{}, "purge --dry-run --older-than 1ms")
	o := t.call("purge", "--older-than", "1ms")
	t.note("`purge`", o.ms(), o.stdout.size)
}

func longQueue(t *trial) {
	defer t.block()()
	var last task
	for i := range t.n {
		if last = t.dispatch(t.order()); i >= t.n-t.runs {
			t.note("`run` returns", last.sent.ms(), 1)
		}
	}
	t.trackMemory(func() {})
	t.commands(last, "list", "status", "status ID", "pending", "doctor")
	t.everyday()
	t.note("`cancel ID`", t.call("cancel", last.id).ms(), 1)
}

func manyWorktrees(t *trial) {
	tasks := t.completeMany(t.n)
	t.advance()
	t.commands(tasks[0], "list", "status", "pending", "forecast", "result ID", "diff ID", "doctor")
	t.everyday()
	t.wholeJobs()
	t.sync(tasks[0], 1)
	t.runGit("merge", "--quiet", "--no-edit", "agy/"+tasks[0].id)
	t.note("`cleanup --merged`, of one job", t.call("cleanup", "--merged").ms(), 1)
}

func longLog(t *trial) {
	o := t.order()
	o.LogBytes = t.n * 1000
	t.commands(t.job(o, 1, t.n), "status ID", "result ID", "tail ID", "tail ID -n 20", "tail ID --raw", "timing ID")
}

func largeDiff(t *trial) {
	o := t.order()
	o.Files = t.n
	done := t.job(o, 1, t.n)
	t.advance()
	t.commands(done, "status ID", "result ID", "diff ID", "diff ID --stat", "forecast")
	for _, mode := range []string{"--json", "--pretty"} {
		t.measure("`review --job ID "+mode+"`", func() (float64, int) {
			return t.call("review", mode, "--job", done.id).ms(), t.n
		})
	}
	t.sync(done, t.n)
	t.note("`cleanup ID`", t.call("cleanup", done.id).ms(), t.n)
}

// largeModules gives the job a check, so that both of its trees need the modules.
func largeModules(t *trial) {
	t.installModules(t.n)
	t.measure("`cleanup ID`", func() (float64, int) {
		o := t.order()
		return t.call("cleanup", t.job(o, t.n, t.n, "--check", needsModules(o)).id).ms(), t.n
	})
}

// sync times bringing a job up to date with a main that has moved.
func (t *trial) sync(about task, made int) {
	t.measure("`sync ID` to `watch` returning", func() (float64, int) {
		t.advance()
		began := t.call("sync", about.id).began
		defer t.awaitIdle()
		return between(began, t.watch(about).ended), made
	})
}
