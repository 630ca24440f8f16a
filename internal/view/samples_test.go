package view

import (
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
)

var now = time.Date(2026, 3, 4, 14, 30, 0, 0, time.FixedZone("", 2*60*60))

func id(end string) string { return "j-20260304-120000-" + end }

// samples makes the data that the tests print. It passes everything that an
// agent or a plan could have written through said.
type samples struct{ said func(string) string }

var honest = samples{func(s string) string { return s }}

func (s samples) all(texts ...string) []string {
	for i := range texts {
		texts[i] = s.said(texts[i])
	}
	return texts
}

func (s samples) job(end, title string, state job.State, progress job.Progress) *job.Job {
	j := &job.Job{
		ID: id(end), Kind: job.KindRun, Mode: job.InWorktree, Title: s.said(title), Agent: "agy", State: state, Round: 1,
		Root: "/src/shop", CreatedAt: now.Add(-10 * time.Minute), Progress: progress,
		Work: job.Work{Worktree: "/state/worktrees/" + end, Branch: job.BranchPrefix + id(end), Base: "1111", Head: "2222"},
	}
	if state != job.Queued {
		j.StartedAt = now.Add(-130 * time.Second)
	}
	if !state.Active() {
		j.FinishedAt = now.Add(-45 * time.Second)
	}
	return j
}

func (s samples) jobs() []*job.Job {
	usage := &job.Usage{Input: 11000, Output: 1345, Total: 12345}
	ticks := []job.Tick{{Command: s.said("go vet ./..."), Passed: true}, {Command: s.said("go test -race ./...")}}
	jobs := []*job.Job{
		s.job("aa11", "Limit the rate of requests to the checkout API, per customer", job.Running, job.Progress{
			Phase: job.Working, Activity: s.said("edit internal/limit/bucket.go"), LastEventAt: now.Add(-4 * time.Second),
			Usage: usage, Summary: s.said("The bucket needs a clock that tests can move."),
		}),
		s.job("bb22", "为购物车添加优惠券功能并补充单元测试", job.Running, job.Progress{
			Phase: job.Checking, Activity: s.said("golangci-lint run"), LastEventAt: now.Add(-3 * time.Minute), Checks: ticks, Usage: usage,
		}),
		s.job("cc33", "Document the limits", job.Queued, job.Progress{Phase: job.AwaitingJobs}),
		s.job("dd44", "Drop the old importer", job.Queued, job.Progress{Phase: job.AwaitingSlot}),
		s.job("ee55", "Rename the columns", job.Queued, job.Progress{Phase: job.AwaitingQuota}),
		s.job("ff66", "Parse dates", job.Done, job.Progress{Verdict: job.Pass, Checks: ticks[:1], Usage: usage, AgentStatus: "SUCCESS"}),
		s.job("gg77", "Speed up search", job.Done, job.Progress{Verdict: job.Fail, Problems: []job.Flaw{job.CheckFailed, job.OutOfScope}, Checks: ticks}),
		s.job("hh88", "Fix a typo", job.Done, job.Progress{Verdict: job.Unverified, Problems: []job.Flaw{job.NoChecks}}),
		s.job("ii99", "Upgrade the driver", job.Errored, job.Progress{Failure: s.failure()}),
		s.job("jj00", "Why is the build slow?", job.Interrupted, job.Progress{}),
	}
	jobs[1].Round = 2
	jobs[2].Work.After = []job.Needed{{ID: id("aa11")}, {ID: id("ff66"), Head: "2222"}}
	jobs[3].Position = 3
	jobs[4].HeldUntil = now.Add(130 * time.Minute)
	jobs[9].Kind, jobs[9].Mode, jobs[9].Work, jobs[9].Root = job.KindAsk, job.ReadOnly, job.Work{}, "/src/my blog"
	return jobs
}

func (s samples) failure() *job.Failure {
	return &job.Failure{
		Reason: job.QuotaSpent, Message: s.said("the weekly limit is used up"),
		Hint: "Wait for the reset, or name another model.", ResetsAt: new(now.Add(50 * time.Hour)),
	}
}

func (s samples) passed() *reply.Result {
	return &reply.Result{
		JobID: id("ff66"), Kind: job.KindRun, Mode: job.InWorktree, Title: s.said("Parse dates"), Agent: "agy", State: job.Done, Round: 2,
		Evidence: "412 tests pass; this one fails without the change: " + s.said("TestLimit"),
		Edits: []job.TestEdit{{
			Name: s.said("TestBurst"), File: s.said("limit_test.go"), Kind: job.TestChanged, Declared: true, Old: []string{s.said("want := 5")}, New: []string{s.said("want := 6")},
		}},
		Verdict: new(job.Pass), TestsPassed: new(true), FinishedAt: new(now.Add(-45 * time.Second)),
		Checks: []job.Check{{Command: s.said("go test ./..."), Passed: true, Seconds: 2.31}},
		Files:  s.all("internal/calendar/gregorian/parse_dates.go", "docs/日付.md", "logo.png"), FileCount: 3,
		DiffStat: " " + s.said("internal/calendar/gregorian/parse_dates.go") + " |  42 ++++++++++++++++++++++++++++++------\n" +
			" docs/日付.md |   1 +\n logo.png | Bin 0 -> 120 bytes\n 3 files changed, 36 insertions(+), 7 deletions(-)\n",
		Merge: &reply.Merge{Clean: true, Behind: 2, Target: "refs/heads/main"},
		Scope: s.all("internal/calendar", "docs/**"), Acceptance: s.all("ISO weeks and ordinal dates parse, and an impossible date such as February 30 is refused"),
		Constraints: s.all("不要添加新的依赖，也不要修改现有的公开接口，保持向后兼容。"),
		Report: &job.Report{
			Summary: s.said("Added a parser for the three forms of date.\n\nWeeks start on Monday."), TestsPassed: true,
			TestsRan: s.all("go test ./..."), AcceptanceMet: s.all("ISO weeks parse"), Decisions: s.all("Two-digit years are refused"),
			Risks: s.all("Callers that passed local times now get UTC"), Followups: s.all("Remove the old parser"),
		},
		Usage: &job.Usage{Input: 11000, Output: 1345, Total: 12345}, Branch: new(job.BranchPrefix + id("ff66")), Head: new("0123456789abcdef0123"),
		Rounds: []reply.RoundGist{
			{Number: 1, Cause: job.CausePlan, State: job.Done, Verdict: new(job.Fail)},
			{Number: 2, Cause: job.CauseRepair, State: job.Done, Verdict: new(job.Pass)},
		},
	}
}

func (s samples) failedCheck() job.Check {
	return job.Check{
		Command: s.said("go test ./..."), ExitCode: 1, Seconds: 0.42, PassedOnBase: new(true), LogPath: "/state/jobs/ff66/check-1.log",
		OutputTail: s.said("--- FAIL: TestWeek (0.00s)\n\tweek_test.go:12: got 2026-03-01, want 2026-03-02\r\nFAIL\n"),
	}
}

func (s samples) failed() *reply.Result {
	r := s.passed()
	r.Verdict, r.TestsPassed, r.Checks = new(job.Fail), new(false), []job.Check{s.failedCheck()}
	r.Evidence, r.Edits = "411 tests pass, 1 test fails", nil
	r.Tests = &job.Tests{Failures: []job.TestFailure{{Name: s.said("TestWeek"), Message: s.said("week_test.go:12: got 2026-03-01, want 2026-03-02")}}}
	r.Problems = []job.Problem{
		{Kind: job.OutOfScope, Detail: s.said("logo.png")},
		{Kind: job.LeftOut, Detail: s.said("dump.sql is over 50 MB"), Hint: "It is still in the worktree."},
	}
	r.Merge = &reply.Merge{Conflicts: s.all("docs/日付.md"), Target: "main"}
	r.Report = &job.Report{Summary: s.said("All done.\n✓ pass"), TestsPassed: true, Blockers: s.all("No access to the staging database")}
	r.Scope, r.Acceptance, r.Constraints, r.Rounds, r.Round = nil, nil, nil, nil, 1
	r.Notes = s.all("The agent was tried twice.")
	return r
}

func (s samples) asked() *reply.Result {
	return &reply.Result{
		JobID: id("jj00"), Kind: job.KindAsk, Mode: job.ReadOnly, Title: s.said("Why is the build slow?"), Agent: "codex", State: job.Done, Round: 1,
		Response: s.said("It links with cgo.\n\n    CGO_ENABLED=0 go build\n"),
	}
}

func (s samples) errored() *reply.Result {
	r := s.asked()
	r.State, r.Failure, r.Response = job.Errored, s.failure(), ""
	return r
}

func (s samples) reviewed() *reply.Result {
	r := s.asked()
	r.Kind, r.Title = job.KindReview, "Review"
	r.Review = &job.Review{
		Verdict: job.NeedsAttention, Target: s.said("branch against main"), Summary: s.said("The limiter is sound, but it leaks a bucket for each customer."),
		Findings: []job.Finding{
			{Severity: "low", Title: s.said("Unclear name"), Body: s.said("n is a count."), File: s.said("gone.go"), LineStart: 3, LineEnd: 3, Confidence: 0.4},
			{
				Severity: "high", Title: s.said("Buckets are never freed"), File: "limit/bucket.go", LineStart: 40, LineEnd: 52, Confidence: 0.9, LocationOK: true,
				Body: s.said("Each new customer id adds an entry to the map, and nothing ever takes one out again."), Recommendation: s.said("Evict idle buckets."),
			},
		},
		NextSteps: s.all("Add a test with many customers"), Skipped: []job.Skipped{{File: s.said("logo.png"), Reason: "binary"}},
	}
	return r
}

func (s samples) events() []job.Event {
	events := []job.Event{
		{Kind: job.EventRound, Text: "round 1 (plan)"},
		{Kind: job.EventStarted, ID: "c1"},
		{Kind: job.EventText, Text: "I will read the "},
		{Kind: job.EventUsage, Usage: &job.Usage{Total: 5}},
		{Kind: job.EventText, Text: s.said("tests first.\n\n")},
		{Kind: job.EventTool, Text: s.said("run go test ./internal/calendar/... -run TestWeek")},
		{Kind: job.EventToolDone, Text: s.said("exit 1")},
		{Kind: job.EventRetry, Text: s.said("503")},
		{Kind: job.EventText, Text: s.said("One fails.\n\n✓ 现在全部通过了。")},
		{Kind: job.EventCheck, Text: s.said("go test ./..."), Failed: true},
		{Kind: job.EventNote, Text: s.said("saved the work")},
		{Kind: job.EventEnd, Text: "done: fail"},
	}
	for i := range events {
		events[i].At = now.Add(time.Duration(i) * time.Second)
	}
	return events
}

func (s samples) timings() []reply.RoundTiming {
	round := reply.RoundTiming{
		JobID: id("ff66"), Kind: job.KindRun, Round: 1, FinishedAt: now.Add(-time.Hour), TotalMS: 100_000,
		TokensPerSecond: new(41.26), Models: s.all("pro", "flash"),
		Segments: map[job.Segment]*int64{
			job.SegQueue: new(int64(0)), job.SegSetup: new(int64(120)), job.SegFirstEvent: new(int64(1880)),
			job.SegGeneration: new(int64(70_000)), job.SegTools: new(int64(20_000)), job.SegChecks: new(int64(8000)),
		},
	}
	return []reply.RoundTiming{round, {JobID: id("jj00"), Kind: job.KindAdversarial, Round: 1, FinishedAt: now.Add(-26 * time.Hour), TotalMS: 9500}}
}

func (s samples) quota() *reply.Quota {
	return &reply.Quota{OK: true, Groups: []reply.QuotaGroup{
		{Name: s.said("Gemini models"), Buckets: []reply.QuotaBucket{
			{Window: "5h", RemainingPct: 62.5, ResetTime: new(now.Add(130 * time.Minute))},
			{Window: "weekly", RemainingPct: 0.4, ResetIn: new(s.said("2d 4h"))},
		}},
		{Name: "Other models", Buckets: []reply.QuotaBucket{{Window: s.said("5h"), RemainingPct: 100}}},
	}}
}

func (s samples) doctor() *reply.Doctor {
	agy := reply.Program{Name: "agy", Path: "/usr/local/bin/agy", Version: new(s.said("1.2.0")), Found: true}
	return &reply.Doctor{
		Version: "1.0.0", DefaultAgent: "agy", Agy: agy, Agents: []reply.Program{agy, {Name: s.said("codex")}},
		GitVersion: new("2.47.1"), Login: "signed_out", Sandbox: "on", ReviewGate: "off",
		ConfigPath: "/config/sub-agy/config.toml", StateDir: "/state/sub-agy",
		Issues: s.all("agy is signed out"), Hints: []string{"Run agy once, and sign in."},
	}
}

func (s samples) forecast() *reply.Forecast {
	a, b, c := id("ff66"), id("hh88"), id("gg77")
	return &reply.Forecast{
		Target: "refs/heads/main", Order: []string{a, b, c}, NeedSync: []string{c}, SyncCommands: []string{"sub-agy sync " + c},
		Conflicts: []reply.Clash{{Jobs: []string{a, c}, Files: s.all("go.mod", "search/index.go")}, {Jobs: []string{c}, Files: s.all("README.md")}},
		Combined:  &reply.Combined{Jobs: []string{a, b}, Verdict: job.Fail, Checks: []job.Check{s.failedCheck()}},
		Commands:  []string{"git merge agy/" + a, "git merge agy/" + b},
		Titles:    map[string]string{a: s.said("Parse dates"), b: "Fix a typo", c: "为购物车添加优惠券功能并补充单元测试"},
	}
}
