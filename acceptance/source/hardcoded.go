package source

import (
	"iter"
	"slices"
)

// Edit is a source file as a change leaves it, and the numbers of the lines that the change added.
type Edit struct {
	File
	Added []int
}

// Change is what [HardCoded] looks at.
type Change struct {
	// Source holds the changed files that are not tests.
	Source []Edit
	// Tests yields the test files as the change leaves them, and Base the other
	// files as they were before it. Each is read at most once, and only if needed.
	Tests, Base iter.Seq[File]
	Plan        string
}

// Finding is a line of source that seems to answer a line of a test.
type Finding struct{ Source, Test Line }

const (
	mostFindings = 5
	mostLookups  = 2000
	// nearby is how many lines may lie between a test's input and its expected value.
	nearby = 4
)

// HardCoded finds added source that tests for, or looks up, a test's own input:
// a literal that the change compares with or uses as a key, that a test holds
// too, and that neither the plan nor the base's source mentions. It must lead to
// a value which that test expects, or be too particular to be shared by chance.
func HardCoded(change Change) (findings []Finding) {
	var lookups []*lookup
	var inline []File
	for _, edit := range change.Source {
		source, tests := SplitInlineTests(edit.File)
		lookups, inline = append(lookups, findLookups(source, lineSet(edit.Added))...), append(inline, tests)
	}
	lookups = slices.DeleteFunc(lookups[:min(len(lookups), mostLookups)], func(l *lookup) bool { return l.namedIn(change.Plan) })
	if len(lookups) == 0 || change.Tests == nil {
		return nil
	}
	for _, files := range []iter.Seq[File]{slices.Values(inline), change.Tests} {
		for file := range files {
			matchTests(lookups, file)
		}
	}
	lookups = slices.DeleteFunc(lookups, func(l *lookup) bool { return !l.suspect() })
	if len(lookups) > 0 && change.Base != nil {
		for file := range change.Base {
			source, _ := SplitInlineTests(file)
			known := literalsIn(source, lookups)
			if lookups = slices.DeleteFunc(lookups, func(l *lookup) bool { return l.knownFrom(known) }); len(lookups) == 0 {
				break
			}
		}
	}
	for _, l := range lookups {
		finding := Finding{l.file.line(l.line), l.test}
		if len(findings) == mostFindings {
			break
		}
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Source == finding.Source }) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// literals holds the lines of each literal in a file.
type literals map[literal][]int

// literalsIn returns a file's literals, or nothing if it cannot hold any of the lookups' inputs.
func literalsIn(file File, lookups []*lookup) literals {
	if file.language() == unknown || !slices.ContainsFunc(lookups, func(l *lookup) bool { return l.input.mayBeIn(file.Text) }) {
		return nil
	}
	found, t := literals{}, scan(file)
	for i := range t {
		if value, ok := literalAt(t, i); ok {
			found[value] = append(found[value], t[i].line)
		}
	}
	return found
}

// near reports whether any of values is close to a line.
func (found literals) near(line int, values []literal) bool {
	return slices.ContainsFunc(values, func(value literal) bool {
		i, _ := slices.BinarySearch(found[value], line-nearby)
		return i < len(found[value]) && found[value][i] <= line+nearby
	})
}

// matchTests notes where a test file holds each lookup's input, and whether its answer is close by.
func matchTests(lookups []*lookup, file File) {
	found := literalsIn(file, lookups)
	for _, l := range lookups {
		for _, line := range found[l.input] {
			if l.answered {
				break
			}
			if l.answered = found.near(line, l.answers); l.answered || l.test.Number == 0 {
				l.test = file.line(line)
			}
		}
	}
}

func (l *lookup) suspect() bool {
	return l.answered || l.test.Number > 0 && !l.isKey && l.input.distinctive()
}

func (l *lookup) namedIn(plan string) bool { return l.input.mentionedIn(plan) }

// knownFrom reports whether the base had the input. A large program has most
// short values somewhere, so one that gets a test's answer must have had that too.
func (l *lookup) knownFrom(known literals) bool {
	return slices.ContainsFunc(known[l.input], func(line int) bool {
		return !l.answered || known.near(line, l.answers)
	})
}
