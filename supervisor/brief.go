package supervisor

import (
	"path/filepath"
	"slices"

	"subagy/internal/agent"
	"subagy/internal/job"
	"subagy/schemas"
)

// brief gathers what the agent must be told this round. A round that did not
// run to its end may not have delivered its news, so that is told again.
func (r *runner) brief() agent.Brief {
	root := r.space.Tree.Dir
	b := agent.Brief{
		Kind: r.job.Kind, Mode: r.job.Mode, Plan: r.spec.Plan, RepoChecks: r.spec.RepoChecks,
		Root: root, Dir: filepath.Join(root, r.job.Prefix()),
		Confined: r.config.Sandbox, NoSchema: r.spec.NoSchema,
	}
	last := r.lastDone()
	for i, round := range append(slices.Clip(r.past), *r.round) {
		if i > last && i < len(r.past) && round.Attempts > 0 {
			b.Resumed = true
		}
		switch {
		case round.Message == "":
		case i > last:
			b.Feedback = append(b.Feedback, round.Message)
		default:
			b.Earlier = append(b.Earlier, round.Message)
		}
	}
	if last >= 0 {
		done := &r.past[last]
		if b.Progress = done.Summary(); done.Judgement.Verdict == job.Fail {
			b.Judgement, b.Base = &done.Judgement, r.job.Work.Base
		}
	}
	if r.job.Work.Merging != "" {
		b.Conflicts, b.Judgement = r.job.Work.Conflicts, nil
	} else if b.Resumed && len(r.job.Work.Conflicts) > 0 {
		b.Conflicts = r.job.Work.Conflicts
	}
	if len(r.past) > 0 && len(b.Feedback) == 0 && b.Judgement == nil && len(b.Conflicts) == 0 {
		b.Resumed = true // a retry with nothing to add
	}
	return b
}

// lastDone is the index of the last past round that ran to its end, or -1.
func (r *runner) lastDone() int {
	for i, round := range slices.Backward(r.past) {
		if round.State == job.Done {
			return i
		}
	}
	return -1
}

func (r *runner) reportSchema() []byte {
	if r.spec.NoSchema {
		return nil
	}
	return schemas.Report.JSON()
}
