package job

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"subagy/internal/lazy"
)

// Score is what candidates are ranked by.
type Score struct {
	Trust    Trust
	Verdict  Verdict // "" if it did not get as far
	Findings int     // of its reviewer, each weighted by its severity
	Doubts   int
	Repairs  int
	Lines    int // added and removed
}

var diffTotals = lazy.Regexp(`(\d+) (?:insertion|deletion)s?\(`)

// ScoreOf scores a job by its rounds.
func ScoreOf(rounds []Round) Score {
	last := &rounds[len(rounds)-1]
	s := Score{Trust: last.Trust(), Verdict: last.Judgement.Verdict, Doubts: len(last.Judgement.Problems)}
	if last.Review != nil {
		for _, finding := range last.Review.Findings {
			s.Findings += len(Severities) - slices.Index(Severities, finding.Severity)
		}
	}
	for _, round := range rounds {
		if round.Cause == CauseRepair || round.Cause == CauseEscalation {
			s.Repairs++
		}
	}
	totals := last.DiffStat[strings.LastIndexByte(last.DiffStat, '\n')+1:]
	for _, match := range diffTotals().FindAllStringSubmatch(totals, -1) {
		n, _ := strconv.Atoi(match[1])
		s.Lines += n
	}
	return s
}

// Compare is negative if s is the better, and says what decided.
func (s Score) Compare(other Score) (order int, reason string) {
	place := func(s Score) int { return slices.Index([]Verdict{Pass, Unverified, Fail, ""}, s.Verdict) }
	blocked := func(s Score) int { return -int(min(s.Trust, MayBuildOn)) }
	for _, key := range []struct {
		ours, theirs int
		reason       string
	}{
		{place(s), place(other), "a better verdict"},
		{blocked(s), blocked(other), "no blocker"},
		{s.Findings, other.Findings, "fewer findings from the reviewer"},
		{s.Doubts, other.Doubts, "fewer problems"},
		{s.Repairs, other.Repairs, "fewer repairs"},
		{s.Lines, other.Lines, "a smaller diff"},
	} {
		if key.ours != key.theirs {
			return cmp.Compare(key.ours, key.theirs), key.reason
		}
	}
	return 0, "a tie, and the lower number"
}
