package track

import (
	"testing"

	"subagy/internal/job"
)

func TestDoubtGoesWithTheCommitThatCarriesIt(t *testing.T) {
	round := func(head string, verdict job.Verdict, flaws ...job.Flaw) job.Round {
		r := job.Round{State: job.Done, Head: head, Judgement: job.Judgement{Verdict: verdict}}
		for _, flaw := range flaws {
			r.Judgement.Problems = append(r.Judgement.Problems, job.Problem{Kind: flaw})
		}
		return r
	}
	gutted, accepted := round("a", job.Unverified, job.ChecksChanged), round("a", job.Fail, job.CheckFailed)
	accepted.Accepted = new(job.Acceptance)
	for name, c := range map[string]struct {
		rounds []job.Round
		want   job.Flaw
	}{
		"it passed":                   {[]job.Round{round("a", job.Pass)}, ""},
		"it was accepted":             {[]job.Round{accepted}, ""},
		"it lacks checks":             {[]job.Round{round("a", job.Unverified, job.NoChecks)}, job.Unproven},
		"it changed a test":           {[]job.Round{gutted}, job.Prerequisite},
		"a later commit passed":       {[]job.Round{gutted, round("b", job.Pass)}, job.Prerequisite},
		"a later commit failed":       {[]job.Round{round("a", job.Pass), round("b", job.Fail, job.CheckFailed)}, ""},
		"it was judged again":         {[]job.Round{gutted, round("a", job.Pass)}, ""},
		"a later round was cancelled": {[]job.Round{gutted, {State: job.Cancelled, Head: "a"}}, job.Prerequisite},
		"its record is gone":          {nil, job.Prerequisite},
	} {
		doubt, inDoubt := doubtAbout(job.Needed{ID: "other", Head: "a"}, c.rounds)
		if inDoubt != (c.want != "") || inDoubt && (doubt.Kind != c.want || doubt.From != "other") {
			t.Errorf("%s: got %+v, %t", name, doubt, inDoubt)
		}
	}
}
