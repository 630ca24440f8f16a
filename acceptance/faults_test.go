package acceptance

import (
	"testing"

	"subagy/internal/job"
)

func failedWith(code int, output string) checkRun {
	return checkRun{Check: job.Check{ExitCode: code, OutputTail: output}, Lines: fingerprint(output)}
}

func TestSameWay(t *testing.T) {
	before := failedWith(1, "a.go:3:1: unused x\nb.go:9:2: unused y\ndone in 1.25s")
	for output, want := range map[string]bool{
		"b.go:12:2: unused y\na.go:3:1: unused x\ndone in 0.9s": true,
		"a.go:3:1: unused x":                     true,
		"a.go:3:1: unused x\na.go:4:1: unused z": false,
		"a.go:3:1: unused x\na.go:4:1: unused x": false,
	} {
		if sameWay(failedWith(1, output), before) != want {
			t.Errorf("%q: %v", output, !want)
		}
	}
	if sameWay(failedWith(2, ""), before) {
		t.Error("another exit code is another way")
	}
}
