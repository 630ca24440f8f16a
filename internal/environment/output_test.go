package environment

import (
	"strings"
	"testing"
)

func TestExcerptKeepsTheFirstFailureAndTheEnd(t *testing.T) {
	noise := strings.Repeat("ok some test\n", 5000)
	output := noise + "\x1b[31m--- FAIL: TestParse\x1b[0m\n    got 1, want 2\x00\xff\n" + noise + "1 failed\n"
	got := excerpt(output, false)
	if !strings.HasPrefix(got, "--- FAIL: TestParse\n    got 1, want 2\n") || !strings.HasSuffix(got, "\n1 failed") || len(got) > failedLead+failedTail {
		t.Errorf("of a failure:\n%s", got)
	}
	if got := excerpt(output, true); strings.Contains(got, "FAIL") || len(got) > passedTail+10 {
		t.Errorf("of a pass:\n%s", got)
	}
}
