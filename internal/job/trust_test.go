package job

import "testing"

func TestWhatAVerdictAllows(t *testing.T) {
	for name, c := range map[string]struct {
		job  Job
		want Trust
	}{
		"pass":                         {done(Pass), MayLand},
		"no checks":                    {done(Unverified, NoChecks), Succeeded},
		"no proof":                     {done(Unverified, Unproven), Succeeded},
		"it only read":                 {done(""), Succeeded},
		"no proof, and a changed test": {done(Unverified, Unproven, ChecksChanged), MayBuildOn},
		"an inherited doubt":           {done(Unverified, Prerequisite), MayBuildOn},
		"blocked":                      {done(Unverified, Blocked), Untrusted},
		"fail":                         {done(Fail, CheckFailed), Untrusted},
		"fail, accepted":               {Job{State: Done, Progress: Progress{Verdict: Fail, Accepted: true}}, MayLand},
		"cancelled":                    {Job{State: Cancelled}, Untrusted},
		"running again":                {Job{State: Running, Progress: Progress{Verdict: Pass}}, Untrusted},
	} {
		if got := c.job.Trust(); got != c.want {
			t.Errorf("%s: trust is %d, want %d", name, got, c.want)
		}
		if c.job.SeeBranch("another"); c.job.Trust() != Untrusted {
			t.Errorf("%s: it is still trusted once its branch has moved", name)
		}
	}
}

func done(verdict Verdict, flaws ...Flaw) Job {
	return Job{State: Done, Progress: Progress{Verdict: verdict, Problems: flaws}}
}

func TestReplacingProblemsMovesTheVerdict(t *testing.T) {
	inherited := func(p Problem) bool { return p.From != "" }
	judged := Judgement{Verdict: Pass}
	for _, step := range []struct {
		fresh []Problem
		want  Verdict
	}{
		{[]Problem{{Kind: Prerequisite, From: "a"}}, Unverified},
		{nil, Pass},
		{[]Problem{{Kind: Unmet}}, Fail},
		{nil, Fail},
	} {
		if judged.Revise(inherited, step.fresh...); judged.Verdict != step.want {
			t.Errorf("after %v the verdict is %s, want %s", step.fresh, judged.Verdict, step.want)
		}
	}
	onItsWord := Judgement{Verdict: Fail, Problems: []Problem{{Kind: NoChecks}, {Kind: Blocked}}}
	if onItsWord.Revise(inherited); onItsWord.Verdict != Fail {
		t.Errorf("an agent's own report of failing tests became %s", onItsWord.Verdict)
	}
}

func TestCandidatesAreRankedInOrder(t *testing.T) {
	pass := Round{State: Done, Judgement: Judgement{Verdict: Pass}, DiffStat: " a | 9 (1 insertion(\n 1 file changed, 3 insertions(+), 1 deletion(-)"}
	with := func(change func(*Round)) Round {
		r := pass
		change(&r)
		return r
	}
	doubts := func(verdict Verdict, flaws ...Flaw) []Round {
		r := Round{State: Done, Judgement: Judgement{Verdict: verdict}}
		for _, flaw := range flaws {
			r.Judgement.Problems = append(r.Judgement.Problems, Problem{Kind: flaw})
		}
		return []Round{r}
	}
	bestFirst := [][]Round{
		{pass},
		{with(func(r *Round) { r.DiffStat = " 1 file changed, 5 insertions(+)" })},
		{pass, with(func(r *Round) { r.Cause = CauseRepair })},
		{with(func(r *Round) { r.Review = &Review{Findings: []Finding{{Severity: "low"}}} })},
		{with(func(r *Round) { r.Review = &Review{Findings: []Finding{{Severity: "medium"}}} })},
		doubts(Unverified, Unproven), doubts(Unverified, Unproven, Suspect), doubts(Unverified, Blocked), doubts(Fail, CheckFailed),
		{{State: Errored}},
	}
	for i := range bestFirst[1:] {
		if order, reason := ScoreOf(bestFirst[i]).Compare(ScoreOf(bestFirst[i+1])); order >= 0 {
			t.Errorf("candidate %d does not beat the next: %s", i, reason)
		}
	}
}

func TestProseGivesAForgeNoOrders(t *testing.T) {
	got := Prose("Fixes #12 and closes: https://example.com/3, thanks @someone\x1b[31m.\n\nCo-authored-by: X <x@example.com>")
	if want := "Fixes issue #12 and closes: issue https://example.com/3, thanks @\nsomeone. Co-authored-by: X <x@example.com>"; got != want {
		t.Errorf("got %q", got)
	}
}
