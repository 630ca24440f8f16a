package run

import (
	"cmp"
	"slices"

	"subagy/internal/job"
)

// History is a job's rounds, the current one last. Its methods are the rules
// that follow from what those rounds recorded.
type History []job.Round

func (h History) current() *job.Round { return &h[len(h)-1] }

// answered reports whether the agent finished a turn in the round. Version 0.2 recorded only that the round ended well.
func answered(r *job.Round) bool { return r.Answered || r.State == job.Done && r.Attempts > 0 }

// Requests is what has been asked of the agent, by whether it is still owed.
type Requests struct {
	Plan    bool     // no agent has finished a turn on the plan
	NewTask bool     // the task was amended, and that is owed
	Owed    []string // feedback, oldest first
	Met     []string
}

// AnyOwed reports whether a pass would leave a request unmet.
func (q Requests) AnyOwed() bool { return q.Plan || q.NewTask || len(q.Owed) > 0 }

// Requests sorts out what is owed. A request stays so until the agent has had
// it, has changed something since, and has finished its turn. A sync counts for none of that.
func (h History) Requests() Requests {
	type request struct {
		message string // "" for a new task
		acted   bool
	}
	var open []request
	q, revision := Requests{Plan: true}, 0
	for i := range h {
		r := &h[i]
		if r.Message != "" {
			open = append(open, request{message: r.Message})
		}
		if r.Revision > revision {
			open, revision = append(open, request{}), r.Revision
		}
		if r.Attempts == 0 || r.Cause == job.CauseSync {
			continue
		}
		changed := r.Start != "" && r.Head != "" && r.Head != r.Start
		onlyReads := answered(r) && r.Head == ""
		for k := range open {
			open[k].acted = open[k].acted || changed || onlyReads
		}
		if !answered(r) {
			continue
		}
		q.Plan = false
		for ; len(open) > 0 && open[0].acted; open = open[1:] {
			if open[0].message != "" {
				q.Met = append(q.Met, open[0].message)
			}
		}
	}
	for _, request := range open {
		if request.message == "" {
			q.NewTask = true
		} else {
			q.Owed = append(q.Owed, request.message)
		}
	}
	return q
}

// NeedsAgent reports whether the current round is one for the worker. A sync is only if it conflicts.
func (h History) NeedsAgent(kind job.Kind) bool {
	switch r := h.current(); {
	case kind == job.KindVerify || r.Cause == job.CauseVerify || r.Cause == job.CauseSync:
		return false
	case r.Cause == job.CauseAmend:
		return !slices.ContainsFunc(h[:len(h)-1], func(past job.Round) bool { return past.Revision == r.Revision })
	}
	return true
}

// Next returns the cause of the round that should follow the current one, or "" if the job ends here.
func (h History) Next(spec *job.Spec) job.Cause {
	r := h.current()
	switch {
	case r.Revision < spec.Revision():
		return job.CauseAmend
	case !r.Judgement.Repairable || r.Accepted != nil:
		return ""
	case r.Attempts == 0 && r.Cause == job.CauseSync: // the agent has yet to have its turn
		return job.CauseRepair
	case r.Attempts == 0: // it was only to be judged again
		return ""
	case r.Head != r.Start && h.repairs() < spec.MaxRepairs:
		return job.CauseRepair
	case h.Escalations() < len(spec.Escalate):
		return job.CauseEscalation
	}
	return ""
}

// repairs counts the repair rounds since anyone last asked for something, or another agent took over.
func (h History) repairs() (n int) {
	for n < len(h) && h[len(h)-1-n].Cause == job.CauseRepair {
		n++
	}
	return n
}

// Escalations counts the times that another agent has taken over.
func (h History) Escalations() (n int) {
	for i := range h {
		if h[i].Cause == job.CauseEscalation {
			n++
		}
	}
	return n
}

// Goal says in a line what a round of this cause is to do about the current one.
func (h History) Goal(cause job.Cause) string {
	problems := h.current().Judgement.Problems
	if i := slices.IndexFunc(problems, func(p job.Problem) bool { return p.Kind.Fails() }); i >= 0 && cause != job.CauseAmend {
		return job.Clip("Repair: "+problems[i].Detail, job.NewsRunes)
	}
	return ""
}

// HandEdits returns what was changed between the rounds, which a person did,
// and the commit at which the last round before the current one left the job.
func (h History) HandEdits() (spans []job.Span, left string) {
	at := ""
	for i := range h {
		r := &h[i]
		at = cmp.Or(at, r.Base)
		left = at
		if r.Start != "" && r.Start != at {
			spans = append(spans, job.Span{From: at, To: r.Start})
		}
		spans = append(spans, r.ByHand...)
		if r.Start != "" || r.Attempts > 0 { // otherwise it never began, and any change is still a person's
			at = cmp.Or(r.Head, r.Start, at)
		}
	}
	return spans, left
}

// LastWord is the agent's latest answer, which stands in a round that does not call it.
func (h History) LastWord() job.Answer {
	for _, r := range slices.Backward(h) {
		if said := r.Answer; r.Attempts > 0 {
			return job.Answer{Status: said.Status, Text: said.Text, Structured: said.Structured, Conversation: said.Conversation}
		}
	}
	return job.Answer{}
}

// Acceptance returns the word that a person gave on the current commit, unless more has been asked of the job since.
func (h History) Acceptance() *job.Acceptance {
	now := h.current()
	for _, r := range slices.Backward(h) {
		if r.Head != now.Head || r.Revision != now.Revision {
			break
		}
		if r.Accepted != nil || r.Message != "" {
			return r.Accepted
		}
	}
	return nil
}

// LastReview returns the latest review of the job's work, or nil. It is current
// if the task is the same, and neither the agent nor a person has changed the work since.
func (h History) LastReview() (review *job.Review, current bool) {
	current = true
	for i, r := range slices.Backward(h) {
		if r.Review != nil {
			return r.Review, current && r.Revision == h.current().Revision
		}
		byHand := i > 0 && cmp.Or(r.Start, r.Head) != h[i-1].Head
		current = current && !byHand && (r.Attempts == 0 || r.Head == r.Start)
	}
	return nil, false
}

// Usage is all the tokens that the job has cost.
func (h History) Usage() (total *job.Usage) {
	for i := range h {
		total = total.Plus(h[i].Usage())
	}
	return total
}
