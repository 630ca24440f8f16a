package runner

import (
	"cmp"
	"encoding/json"
	"iter"
	"path/filepath"
	"strings"

	"subagy/internal/job"
)

// event is a line that a Python or JavaScript hook wrote. It is a whole result,
// or with an ID, the start of a test or news of one that has started.
type event struct {
	ID          string
	Suite, Name string
	File        string
	Line        int
	Status      Status
	Message     string
	Cause       string // the error, without its trace
	Parent      bool
	More        bool  // the test goes on, so its status may yet get worse
	Again       bool  // the runner tries the test again, so its failure does not stand
	Finished    *bool // whether the runner went through all its tests
}

func readEvents(r *results, folder string) bool {
	return parseEvents(r, lines(filepath.Join(folder, "events")))
}

func parseEvents(r *results, events iter.Seq[string]) (finished bool) {
	// A test can fail after it has passed, so the latest are remembered.
	const remembered = 5000
	started, running, whole := map[string]int{}, map[int]bool{}, true
	for line := range events {
		var e event
		if json.Unmarshal([]byte(line), &e) != nil || severity(e.Status) < 0 {
			whole = false
			continue
		}
		if e.Finished != nil {
			finished = *e.Finished
			continue
		}
		i, known := started[e.ID]
		if known && e.Name != "" && running[i] && r.record.Tests[i].Status == retried {
			r.record.Tests[i].Status = ""
			continue
		}
		if e.ID == "" || e.Name != "" {
			suite := r.path(e.Suite)
			i, known = len(r.record.Tests), r.add(Test{Key: Key{Suite: suite, Name: e.Name}, File: cmp.Or(r.path(e.File), suite), Line: e.Line})
			if known && e.File != "" && r.path(e.File) == "" {
				r.record.Tests[i].Line = 0 // of a decorator in a library
			}
			if len(started) > remembered+len(running) {
				for id, index := range started {
					if !running[index] && index < i-remembered/2 {
						delete(started, id)
					}
				}
			}
			if known {
				started[e.ID], running[i] = i, true
			}
		}
		if known {
			e.apply(r, &r.record.Tests[i])
			if e.Status != "" && !e.More {
				delete(running, i)
			}
		}
	}
	for i := range running {
		if test := &r.record.Tests[i]; !test.Status.Bad() {
			test.Status, test.Message, whole = Failed, strings.TrimSpace(neverEnded), false
		}
	}
	return finished && whole
}

// retried marks a test between two tries.
const retried Status = "retried"

func (e event) apply(r *results, test *Test) {
	test.Parent = test.Parent || e.Parent
	switch {
	case e.Again:
		test.Status = retried
	case severity(e.Status) > max(0, severity(test.Status)):
		test.Status = e.Status
		if e.Status.Bad() {
			test.Message, test.MissingName = r.message(e.Message), isMissingName(e.Cause)
		}
	case e.Status.Bad():
		test.MissingName = test.MissingName && isMissingName(e.Cause)
	}
}

// severity orders the statuses of a test's parts, the worst of which is the test's.
func severity(status Status) int {
	switch status {
	case "":
		return 0
	case Passed:
		return 1
	case Skipped:
		return 2
	case Failed, LoadError:
		return 3
	}
	return -1
}

// missingNames is how Python, JavaScript and their tools say that a name does not exist.
var missingNames = []string{
	"ModuleNotFoundError", "ImportError", "NameError", "has no attribute", "does not have the attribute", "unexpected keyword argument",
	"Cannot find module", "Cannot find package", "Failed to resolve import", "Failed to load url", "Could not locate module",
	"does not provide an export named", "Named export '", "Export named '", " is not a function", " is not a constructor", " is not defined",
	"TS2304", "TS2305", "TS2307", "TS2339", "TS2724",
}

func isMissingName(cause string) bool {
	cause, _, _ = strings.Cut(strings.TrimSpace(job.Uncolored(cause)), "\n")
	return containsAny(cause, missingNames) && !containsAny(cause, []string{"Assertion", "assert ", "expect(", "'NoneType'"})
}
