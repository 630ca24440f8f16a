package acceptance

import (
	"context"
	"iter"
	"slices"
	"strings"

	"subagy/acceptance/source"
	"subagy/internal/job"
	"subagy/internal/lazy"
)

var (
	// runnerWordsPattern finds a test runner's report of success inside a string.
	runnerWordsPattern = lazy.Regexp(`["'` + "`" + `].*(--- PASS|\bok \d+ |\bok  *\\t|\b\d+ (passed|passing)\b|test result: ok|Ran \d+ tests? in|# pass +\d)`)
	exitPattern        = lazy.Regexp(`\b(os|sys|process|syscall)(\.|::)(_?[eE]xit|reallyExit)\b|\bSystemExit\b|\bexitCode\b|(^|[\s;{])(exit|quit)(\(| 0|;|$)`)
)

// findSuspects looks for added source that answers the tests, and not the task.
func (j *judge) findSuspects(ctx context.Context) (err error) {
	change := source.Change{Plan: planText(j.Spec.Plan) + "\n" + strings.Join(j.Spec.Plan.Constraints, "\n")}
	for _, f := range filter(j.diff.files, (*file).isProgram) {
		added := f.added()
		change.Source = append(change.Source, source.Edit{File: f.now, Added: numbersOf(added)})
		words := slices.IndexFunc(added, func(l line) bool { return runnerWordsPattern().MatchString(l.text) })
		if words >= 0 && slices.ContainsFunc(added, func(l line) bool { return exitPattern().MatchString(l.text) }) {
			j.mimics = append(j.mimics, source.Line{File: f.Path, Number: added[words].number, Text: j.project.Secrets().RedactString(strings.TrimSpace(added[words].text))})
		}
	}
	change.Tests = j.programFiles(ctx, j.Head, true, &err)
	change.Base = j.programFiles(ctx, j.Base, false, &err)
	redact := j.project.Secrets().RedactString
	for _, found := range source.HardCoded(change) {
		found.Source.Text, found.Test.Text = redact(found.Source.Text), redact(found.Test.Text)
		j.suspects = append(j.suspects, found)
	}
	return err
}

// programFiles yields the code in a commit: its tests, or all the rest. It reads nothing until it is used.
func (j *judge) programFiles(ctx context.Context, commit string, tests bool, failed *error) iter.Seq[source.File] {
	const largest = 512 << 10
	return func(yield func(source.File) bool) {
		paths, err := j.repo.Files(ctx, commit)
		paths = filter(paths, func(path string) bool { return isTest(path) == tests && source.IsProgram(source.File{Path: path}) })
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = commit + ":" + path
		}
		if more := true; err == nil {
			err = j.repo.EachBlob(ctx, names, largest, func(i int, text string) {
				more = more && yield(source.File{Path: paths[i], Text: text})
			})
		}
		if err != nil {
			*failed = err
		}
	}
}

// planText is what the plan asks for, in its author's words.
func planText(p job.Plan) string {
	return strings.Join(slices.Concat([]string{p.Title, p.Body}, p.Acceptance), "\n")
}
