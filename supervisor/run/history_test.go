package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"subagy/internal/agent"
	"subagy/internal/job"
)

// past builds a history from a word a round, such as "feedback=x:change". After
// the cause and any message comes what happened:
//
//	change   the agent changed something and finished
//	idle     it finished with no change
//	cut      it changed something and was stopped
//	never    the round ended before it began
//	judge    no agent was called
//	hand     as idle, after an edit by hand
func past(script string) History {
	var h History
	commit, revision := 0, 0
	at := func() string { return strconv.Itoa(commit) }
	for word := range strings.FieldsSeq(script) {
		asked, what, _ := strings.Cut(word, ":")
		cause, message, _ := strings.Cut(asked, "=")
		if cause == "newtask" {
			cause, revision = "amend", revision+1
		}
		if what == "hand" {
			commit++
		}
		r := job.Round{Number: len(h) + 1, Cause: job.Cause(cause), Message: message, Revision: revision, State: job.Done, Base: "0", Start: at(), Attempts: 1, Answered: true}
		switch what {
		case "change":
			commit++
		case "cut":
			commit, r.State, r.Answered = commit+1, job.Interrupted, false
		case "never":
			r.State, r.Start, r.Attempts, r.Answered = job.Cancelled, "", 0, false
		case "judge":
			r.Attempts, r.Answered = 0, false
		}
		r.Head = at()
		h = append(h, r)
	}
	return h
}

func TestWhatIsOwed(t *testing.T) {
	for script, want := range map[string]string{
		"plan:change":                   "",
		"plan:cut verify:judge":         "plan",
		"plan:change feedback=a:change": "",
		"plan:change feedback=a:idle":   "a",
		"plan:change feedback=a:idle feedback=b:idle feedback:idle": "a b",
		"plan:change feedback=a:idle feedback=b:change":             "",
		"plan:change feedback=a:never sync:judge":                   "a",
		"plan:change feedback=a:never sync:change":                  "a",
		"plan:change feedback=a:never sync:judge repair:change":     "",
		"plan:change feedback=a:cut verify:judge":                   "a",
		"plan:change feedback=a:cut feedback:idle":                  "",
		"plan:change feedback=a:cut feedback=b:idle":                "b",
		"plan:change feedback=a:hand":                               "a",
		"plan:change newtask:idle":                                  "task",
		"plan:change newtask:never amend:judge":                     "task",
		"plan:change newtask:change amend:judge":                    "",
	} {
		q := past(script).Requests()
		owed := q.Owed
		for name, is := range map[string]bool{"plan": q.Plan, "task": q.NewTask} {
			if is {
				owed = append(owed, name)
			}
		}
		if got := strings.Join(owed, " "); got != want || q.AnyOwed() != (want != "") {
			t.Errorf("%s: %q is owed, want %q", script, got, want)
		}
	}
}

func TestAQuestionIsMetByItsAnswer(t *testing.T) {
	h := History{{Attempts: 1, Answered: true}, {Message: "why?", Attempts: 1, Answered: true}, {Message: "and?"}}
	if q := h.Requests(); !slices.Equal(q.Met, []string{"why?"}) || !slices.Equal(q.Owed, []string{"and?"}) {
		t.Errorf("got %+v", q)
	}
}

func TestWhatFollowsAFailThatCanBeRepaired(t *testing.T) {
	spec := &job.Spec{MaxRepairs: 1, Escalate: []job.Worker{{Agent: "strong"}}}
	for script, want := range map[string]job.Cause{
		"plan:change":               job.CauseRepair,
		"plan:idle":                 job.CauseEscalation,
		"plan:change repair:change": job.CauseEscalation,
		"plan:change repair:change escalation:change":               job.CauseRepair,
		"plan:change repair:change escalation:change repair:change": "",
		"plan:change repair:change escalation:idle":                 "",
		"plan:change repair:change feedback=a:change":               job.CauseRepair,
		"plan:change sync:judge":                                    job.CauseRepair,
		"plan:change amend:judge":                                   "",
		"plan:change verify:judge":                                  "",
	} {
		h := past(script)
		if got := h.Next(spec); got != "" {
			t.Errorf("%s: %s follows a round that needs no repair", script, got)
		}
		h.current().Judgement.Repairable = true
		if got := h.Next(spec); got != want {
			t.Errorf("%s: %q follows, want %q", script, got, want)
		}
	}
	if got := past("plan:change").Next(&job.Spec{Amendments: []job.Amendment{{NewTask: true}}}); got != job.CauseAmend {
		t.Errorf("%q follows a round whose task was changed under it", got)
	}
}

func TestWhichRoundsCallTheAgent(t *testing.T) {
	for script, want := range map[string]bool{
		"plan:never": true, "plan:change feedback:never": true, "plan:change newtask:never": true,
		"plan:change newtask:change amend:never": false, "plan:change verify:never": false, "plan:change sync:never": false,
	} {
		if got := past(script).NeedsAgent(job.KindRun); got != want {
			t.Errorf("%s: got %t", script, got)
		}
	}
}

func TestEditsByHandAreFoundBetweenRounds(t *testing.T) {
	for script, want := range map[string]string{
		"plan:change feedback:change": "[] 1",
		"plan:hand":                   "[{0 1}] 0",
		"plan:change feedback:hand":   "[{1 2}] 1",
		"plan:change feedback:hand feedback:cut feedback:idle": "[{1 2}] 3",
		"plan:change feedback:never feedback:hand":             "[{1 2}] 1",
	} {
		if spans, left := past(script).HandEdits(); fmt.Sprint(spans, " ", left) != want {
			t.Errorf("%s: got %v %s, want %s", script, spans, left, want)
		}
	}
	// Recovery commits what it finds, though the round that it ends never began.
	h := past("plan:change feedback:never feedback:hand")
	h[1].Head = h[2].Start
	if spans, _ := h.HandEdits(); len(spans) != 1 {
		t.Errorf("an edit that recovery committed counts as the agent's: %v", spans)
	}
}

func TestHowLongAnAcceptanceAndAReviewStand(t *testing.T) {
	for script, want := range map[string][2]bool{
		"verify:judge": {true, true}, "amend:judge verify:judge": {true, true}, "feedback:idle": {true, true},
		"feedback=more:idle": {false, true}, "feedback=more:never verify:judge": {false, true},
		"feedback:change": {false, false}, "feedback:hand": {false, false}, "newtask:idle": {false, false},
	} {
		h := past("plan:change " + script)
		h[0].Accepted, h[0].Review = new(job.Acceptance), new(job.Review)
		if _, current := h.LastReview(); [2]bool{h.Acceptance() != nil, current} != want {
			t.Errorf("after %s: accepted %t, reviewed %t; want %v", script, h.Acceptance() != nil, current, want)
		}
	}
}

func TestWhatTheAgentIsTold(t *testing.T) {
	for script, want := range map[string]string{
		"plan:never":                                     "[] [] false",
		"plan:never feedback:never":                      "[] [] false",
		"plan:cut feedback:never":                        "[] [] true",
		"plan:change feedback:never":                     "[] [] true",
		"plan:change feedback=a:change feedback=b:never": "[a] [b] false",
		"plan:change feedback=a:idle feedback=b:never":   "[] [a b] false",
		"plan:change feedback=a:never sync:never":        "[] [] false",
	} {
		var b agent.Brief
		if past(script).Brief(&b); fmt.Sprint(b.Earlier, b.Feedback, b.Resumed) != want {
			t.Errorf("%s: got %v %v %t, want %s", script, b.Earlier, b.Feedback, b.Resumed, want)
		}
	}
}
