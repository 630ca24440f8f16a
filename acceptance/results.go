package acceptance

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"subagy/acceptance/runner"
	"subagy/internal/job"
)

// checkRun is one run of one check, with what its test runners recorded.
type checkRun struct {
	job.Check
	Records []runner.Record `json:"records,omitempty"`
	Lines   []uint32        `json:"lines,omitempty"` // of a failure's output; see fingerprint
}

// testsOf yields every result in runs, in order.
func testsOf(runs ...checkRun) iter.Seq[*runner.Test] {
	return func(yield func(*runner.Test) bool) {
		for _, run := range runs {
			for _, record := range run.Records {
				for i := range record.Tests {
					if !yield(&record.Tests[i]) {
						return
					}
				}
			}
		}
	}
}

func (c checkRun) hasTests() bool {
	return slices.ContainsFunc(c.Records, func(r runner.Record) bool { return len(r.Tests) > 0 })
}

// bad lists the tests that failed or could not be loaded.
func (c checkRun) bad() (tests []*runner.Test) {
	for test := range testsOf(c) {
		if test.Status.Bad() {
			tests = append(tests, test)
		}
	}
	return tests
}

// understood reports whether there are results per test, and the exit code does not contradict them.
func (c checkRun) understood() bool { return c.hasTests() && (!c.Passed || len(c.bad()) == 0) }

// complete reports whether each runner that started went through its tests.
func (c checkRun) complete() bool {
	return !slices.ContainsFunc(c.Records, func(r runner.Record) bool { return !r.Complete })
}

// results holds one result for each test, in order of key. A map would take eight times the memory.
type results []*runner.Test

// resultsOf indexes runs. Of a test that ran more than once it keeps the worst result.
func resultsOf(runs ...checkRun) results {
	badness := func(test *runner.Test) int {
		if test.Status.Bad() {
			return 2
		} else if test.Status == runner.Skipped {
			return 0
		}
		return 1
	}
	all := slices.SortedStableFunc(testsOf(runs...), func(a, b *runner.Test) int { return cmp.Or(a.Compare(b.Key), badness(b)-badness(a)) })
	return slices.CompactFunc(all, func(a, b *runner.Test) bool { return a.Key == b.Key })
}

// distinct lists, in the order that they ran, the results that keep holds for. Of a test's several it takes the first such.
func distinct(runs []checkRun, keep func(*runner.Test) bool) []*runner.Test {
	tests := filter(slices.Collect(testsOf(runs...)), keep)
	firsts := results(slices.SortedStableFunc(slices.Values(tests), func(a, b *runner.Test) int { return a.Compare(b.Key) }))
	return filter(tests, func(test *runner.Test) bool { return firsts.at(test.Key) == test })
}

// at returns the result that has this key, or nil.
func (r results) at(key runner.Key) *runner.Test {
	if i, found := slices.BinarySearchFunc(r, key, (*runner.Test).Compare); found {
		return r[i]
	}
	return nil
}

// of returns a test's result, or the load error that kept it from running. It has no Status if the test is absent.
func (r results) of(key runner.Key) runner.Test {
	if test := cmp.Or(r.at(key), r.at(suiteOf(key))); test != nil {
		return *test
	}
	return runner.Test{}
}

func (r results) passed(key runner.Key) bool { return r.of(key).Status == runner.Passed }
func (r results) bad(key runner.Key) bool    { return r.of(key).Status.Bad() }

// suiteOf is the key that stands for all the tests in a test's file or package.
func suiteOf(key runner.Key) runner.Key { return runner.Key{Dir: key.Dir, Suite: key.Suite} }

func keysOf(tests []*runner.Test) []runner.Key {
	keys := make([]runner.Key, len(tests))
	for i, test := range tests {
		keys[i] = test.Key
	}
	return keys
}

// ran reports whether a test was run, whatever came of it.
func ran(test *runner.Test) bool { return test.Status == runner.Passed || test.Status == runner.Failed }

// innermost leaves out each test that has a subtest in the list.
func innermost(tests []*runner.Test) []*runner.Test {
	outer := map[runner.Key]bool{}
	for _, test := range tests {
		for i := range test.Name {
			if test.Name[i] == '/' || strings.HasPrefix(test.Name[i:], " > ") || strings.HasPrefix(test.Name[i:], " (") {
				outer[runner.Key{Dir: test.Dir, Suite: test.Suite, Name: test.Name[:i]}] = true
			}
		}
	}
	return filter(tests, func(test *runner.Test) bool { return !test.Parent || !outer[test.Key] })
}

// leafName is a test's name without the groups, classes or modules around it.
func leafName(name string) string {
	if i := strings.LastIndex(name, " > "); i >= 0 {
		return name[i+len(" > "):]
	}
	end := len(name)
	if i := strings.IndexAny(name, "[/ "); i >= 0 {
		end = i
	}
	return name[strings.LastIndexAny(name[:end], ":.")+1:]
}

// family is the name of the function that makes a subtest or a case.
func family(name string) string {
	if i := strings.IndexAny(name, "[/"); i > 0 && !strings.Contains(name[:i], " ") {
		return name[:i]
	}
	return name
}

// mostNames bounds each list of tests in a result.
const mostNames = 50

func nameOf(key runner.Key) string { return job.Clip(cmp.Or(key.String(), "."), 200) }

// namesOf names the first tests of a list, each once.
func namesOf(tests []*runner.Test) []string {
	names := []string{}
	for _, test := range tests {
		if name := nameOf(test.Key); len(names) < mostNames && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// filter returns the items that keep holds for, in a new slice.
func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
