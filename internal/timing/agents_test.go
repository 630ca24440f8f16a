package timing

import (
	"encoding/json"
	"testing"

	"subagy/internal/job"
)

func TestEachAgentIsCreditedWithItsOwnRounds(t *testing.T) {
	var agents Agents
	add := func(id string, number int, agent string, verdict job.Verdict) {
		agents.Add(id, &job.Round{
			Number: number, Worker: job.Worker{Agent: agent}, Judgement: job.Judgement{Verdict: verdict}, Answer: job.Answer{Usage: &job.Usage{Total: 100}},
		})
	}
	add("at once", 1, "cheap", job.Pass)
	add("repaired", 2, "cheap", job.Pass)
	add("repaired", 1, "cheap", job.Fail)
	add("escalated", 2, "strong", job.Pass)
	add("escalated", 1, "cheap", job.Fail)
	add("amended", 2, "", job.Pass)
	add("amended", 1, "cheap", job.Fail)
	add("signed out", 1, "cheap", "")
	add("cut off by --last", 2, "cheap", job.Pass)

	got, _ := json.Marshal(agents.Summary())
	const want = `[{"agent":"cheap","model":null,"jobs":4,"passed_first_time":0.25,"passed_in_the_end":0.75,"tokens_per_pass":200},` +
		`{"agent":"strong","model":null,"jobs":1,"passed_first_time":1,"passed_in_the_end":1,"tokens_per_pass":100}]`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}
