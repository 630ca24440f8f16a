package runner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
	"unique"

	"subagy/internal/job"
)

// The bounds on what one command's records hold.
const (
	mostTests      = 150_000
	mostUnwanted   = 5000
	longestName    = 1000
	longestMessage = 2000
	// Once messages take messageBudget bytes in all, the rest are cut to
	// shortMessage, and at twice that they are left to the log.
	messageBudget = 1 << 20
	shortMessage  = 80
)

// tally is shared by the records of one command.
type tally struct {
	tree, realTree string
	tests, bytes   int
	wanted         func(Key) bool // see Recorder.Read
}

func newTally(tree string) *tally {
	resolved, _ := filepath.EvalSymlinks(tree) // a tree that is gone keeps its name
	return &tally{tree: tree, realTree: cmp.Or(resolved, tree)}
}

// relative returns an absolute path relative to the tree, or "" if it lies outside.
func (t *tally) relative(file string) string {
	for _, tree := range []string{t.realTree, t.tree} {
		if rel, err := filepath.Rel(tree, file); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return ""
}

// results gathers one record's tests.
type results struct {
	*tally
	record *Record
	// notUnderstood drops the record.
	notUnderstood bool
}

func (t *tally) results(record *Record) *results { return &results{tally: t, record: record} }

// path returns a path that the runner gave, relative to the tree, or "" if it lies outside.
func (r *results) path(file string) string {
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(r.realTree, r.record.Dir, file)
	}
	return r.relative(file)
}

// add keeps a test, unless there are too many for that.
func (r *results) add(test Test) (kept bool) {
	if r.tests++; r.tests > mostTests {
		return false
	}
	if r.wanted != nil && r.tests > mostUnwanted && test.Name != "" && !r.wanted(Key{Dir: r.record.Dir, Suite: test.Suite, Name: test.Name}) {
		return false
	}
	if !test.Status.Bad() {
		test.Message, test.MissingName = "", false
	}
	test.Dir, test.Name, test.Message = r.record.Dir, r.clip(test.Name, longestName), r.message(test.Message)
	test.Suite, test.File = unique.Make(r.clip(test.Suite, longestName)).Value(), unique.Make(test.File).Value()
	r.record.Tests = append(r.record.Tests, test)
	return true
}

// message returns as much of a failure's text as there is room for.
func (r *results) message(text string) string {
	limit := longestMessage
	if r.bytes > 2*messageBudget {
		return ""
	} else if r.bytes > messageBudget {
		limit = shortMessage
	}
	if text = r.clip(strings.TrimSpace(job.Uncolored(text)), limit+utf8.UTFMax); len(text) > limit {
		text = strings.ToValidUTF8(text[:limit-3], "") + "..." // which also lets a secret that is cut there be found
	}
	r.bytes += len(text)
	return text
}

// clip returns a copy of the start of text, without the tree's path, which differs between runs.
func (r *results) clip(text string, limit int) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, r.realTree+"/", ""), r.tree+"/", "")
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

// finish numbers the tests that share a name, and decides whether the record is complete.
func (r *results) finish(finished bool) {
	tests := r.record.Tests
	order := make([]int, len(tests))
	for i := range order {
		order[i] = i
	}
	byName := func(a, b int) int {
		return cmp.Or(strings.Compare(tests[a].Suite, tests[b].Suite), strings.Compare(tests[a].Name, tests[b].Name))
	}
	slices.SortStableFunc(order, byName)
	for i := 1; i < len(order); i++ {
		if byName(order[i-1], order[i]) == 0 {
			tests[order[i]].Occurrence = tests[order[i-1]].Occurrence + 1
		}
	}
	r.record.Complete = finished && r.record.Exit >= 0 && (r.record.Exit != 0) == r.anyBad()
}

func (r *results) anyBad() bool {
	return slices.ContainsFunc(r.record.Tests, func(test Test) bool { return test.Status.Bad() })
}

// excerpt keeps the first and the last lines of a text that arrives line by
// line, since a test's log often comes before the failure.
type excerpt struct {
	head, tail string
	cut        bool
}

func (e *excerpt) add(line string) {
	const half = longestMessage/2 - 10
	if len(line) >= half {
		line = line[:half-4] + "..."
	}
	line += "\n"
	if e.tail == "" && len(e.head)+len(line) <= half {
		e.head += line
		return
	}
	for e.tail += line; len(e.tail) > half; e.cut = true {
		_, e.tail, _ = strings.Cut(e.tail, "\n")
	}
}

func (e *excerpt) String() string {
	if e.cut {
		return e.head + "...\n" + e.tail
	}
	return e.head + e.tail
}
