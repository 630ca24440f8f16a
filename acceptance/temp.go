package acceptance

import (
	"context"
	"strings"
)

// tryWithoutTemp finds out whether the work passes only thanks to a file that its
// agent left in a shared temporary folder. That takes another run, and only
// where the work names such a file and the checks have not made it afresh.
func (j *judge) tryWithoutTemp(ctx context.Context) error {
	if j.Began.IsZero() || !j.mayPass() {
		return nil
	}
	var added strings.Builder
	for _, f := range filter(j.diff.files, func(f *file) bool {
		return strings.Contains(f.now.Text, "/tmp") || strings.Contains(f.now.Text, "/dev/shm")
	}) {
		added.WriteString(textOf(f.added()))
	}
	left := j.project.TempFiles(added.String(), j.Began, j.trials.began)
	if len(left) == 0 {
		return nil
	}
	j.trials.hidden = left
	defer func() { j.trials.hidden = nil }()
	v := version{commit: j.Head, name: "no-temp", words: "without the temporary files that it names"}
	_, _, err := j.trials.checks(ctx, v, j.commands, func(i int, run checkRun) bool {
		if !run.Passed && (j.head[i].Passed || len(run.bad()) > len(j.head[i].bad())) {
			j.borrowed = left
		}
		return j.borrowed != nil
	})
	return err
}
