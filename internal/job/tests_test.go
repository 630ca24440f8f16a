package job

import "testing"

func TestEvidence(t *testing.T) {
	good, bad := Check{Passed: true}, Check{}
	for want, judged := range map[string]Judgement{
		"":                              {},
		"1 check passes; `a` fails":     {Checks: []Check{good}, Proof: "`a` fails"},
		"2 checks pass, 1 check fails":  {Checks: []Check{good, good, bad}},
		"412 tests pass; this one":      {Checks: []Check{good}, Tests: &Tests{Passed: 412}, Proof: "this one"},
		"1 test passes, 2 tests fail":   {Checks: []Check{bad}, Tests: &Tests{Passed: 1, FailedCount: 2}},
		"3 tests pass, 1 check fails":   {Checks: []Check{good, bad}, Tests: &Tests{Passed: 3}},
		"1 check passes, 1 check fails": {Checks: []Check{good, bad}, Tests: &Tests{Skipped: 3}},
	} {
		if got := judged.Evidence(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
