package view

import (
	"subagy/internal/job"
	"subagy/internal/reply"
)

// testEdits prints each old test that the job changed, with the lines that it lost and gained.
func (p *page) testEdits(edits []job.TestEdit) {
	if len(edits) > 0 {
		p.heading("Changed tests")
	}
	for _, edit := range edits {
		mark, facts := yellow.of("  ? "), string(edit.Kind)
		if edit.Declared {
			mark, facts = dim.of("  - "), facts+", as the plan allows"
		}
		if edit.File != edit.Name {
			facts = join("; ", edit.File, facts)
		}
		p.hang(mark, plain.of(edit.Name+" ("+facts+")"))
		for _, text := range edit.Old {
			p.hang(red.of("      - "), red.of(text))
		}
		for _, text := range edit.New {
			p.hang(green.of("      + "), green.of(text))
		}
	}
}

// failedTests prints the tests that the job is to mend, with the start of what each said.
func (p *page) failedTests(r *reply.Result) {
	failures := orZero(r.Tests).Failures
	if len(failures) > 0 {
		p.heading("Failed tests")
	}
	for _, test := range failures {
		p.hang(indented(sign(false)), plain.of(test.Name))
		p.quote(4, plain.of(job.Clip(test.Message, 4*p.width)))
	}
}
