package schemas_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"subagy/internal/job"
	"subagy/internal/reply"
	"subagy/schemas"
)

func TestValidate(t *testing.T) {
	const finding = `"severity":"high","title":"t","body":"b","file":"f","line_end":2,"confidence":0.5,"recommendation":"r"`
	review := func(more string) string {
		return `{"verdict":"approve","summary":"s","next_steps":[],"findings":[{` + finding + more + `}]}`
	}
	for _, c := range []struct {
		schema    schemas.Schema
		doc, want string
	}{
		{schemas.Report, `{"summary":"s","files_changed":[],"tests_passed":false}`, ""},
		{schemas.Report, `{"summary":"s","files_changed":["a"],"tests_passed":true,"risks":["r"],"toolAction":"x"}`, ""},
		{schemas.Report, `{"hello":"world"}`, "missing properties: 'summary'"},
		{schemas.Report, `{"summary":"s","files_changed":[3],"tests_passed":true}`, "files_changed.0: expected string"},
		{schemas.Report, `{"summary":"s","files_changed":[1,2,3,4,5],"tests_passed":true}`, "and 2 more"},
		{schemas.Report, `"done"`, "top level: expected object"},
		{schemas.Report, `{"summary":`, "not JSON"},
		{schemas.Report, ``, "no JSON"},
		{schemas.Review, review(`,"line_start":1`), ""},
		{schemas.Review, review(`,"line_start":0`), "findings.0.line_start"},
		{schemas.Review, review(`,"line_start":1,"location_ok":true`), "location_ok"},
		{schemas.Review, `{"verdict":"lgtm","summary":"s","findings":[],"next_steps":[]}`, "verdict: value must be one of"},
	} {
		err := c.schema.Validate([]byte(c.doc))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.doc, err, c.want)
		}
	}
}

func TestReportHasTheFieldsOfItsType(t *testing.T) {
	var schema struct{ Properties map[string]json.RawMessage }
	if err := json.Unmarshal(schemas.Report.JSON(), &schema); err != nil {
		t.Fatal(err)
	}
	for field := range reflect.TypeFor[job.Report]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if schema.Properties[name] == nil {
			t.Errorf("the schema lacks %s", name)
		}
		delete(schema.Properties, name)
	}
	if len(schema.Properties) > 0 {
		t.Errorf("job.Report lacks %s", schema.Properties)
	}
}

func TestResultDescribesItsType(t *testing.T) {
	now, sha := time.Now(), strings.Repeat("a", 40)
	j := &job.Job{ID: job.NewID(now), Kind: job.KindRun, Mode: job.InWorktree}
	bare := reply.NewResult(j, &job.Spec{}, []job.Round{{Number: 1, Cause: job.CausePlan, State: job.Cancelled}})
	full := reply.NewResult(j, &job.Spec{}, []job.Round{{
		Number: 2, Cause: job.CauseRepair, State: job.Done, FinishedAt: now, Base: sha, Head: sha, Files: []string{"a"},
		Answer:  job.Answer{Structured: []byte(`{}`), Usage: &job.Usage{Total: 1}, Conversation: "c", FalseError: "stale_error"},
		Failure: &job.Failure{Reason: job.QuotaSpent, ResetsAt: &now},
		Judgement: job.Judgement{
			Verdict: job.Fail, Problems: []job.Problem{{Kind: job.CheckFailed, Hint: "h"}},
			Checks: []job.Check{{ExitCode: 1, PassedOnBase: new(true)}}, TestsPassed: new(false),
		},
		Review: &job.Review{
			Verdict: job.Approve, NextSteps: []string{}, Skipped: []job.Skipped{{}},
			Findings: []job.Finding{{Severity: "low", LineStart: 1, LineEnd: 1}},
		},
	}})
	full.Merge, full.EventsPath = &reply.Merge{Conflicts: []string{}}, "/events"
	for _, result := range []*reply.Result{bare, full} {
		doc, err := json.Marshal(result)
		if err != nil {
			t.Fatal(err)
		}
		if err := schemas.Result.Validate(doc); err != nil {
			t.Errorf("%v in %s", err, doc)
		}
		for old, wrong := range map[string]string{`"notes":[]`: `"notes":null`, `"title"`: `"surprise":1,"title"`, `"attempts":0,`: ``} {
			if schemas.Result.Validate([]byte(strings.Replace(string(doc), old, wrong, 1))) == nil {
				t.Errorf("it accepts %s in place of %s", wrong, old)
			}
		}
	}
}
