package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"subagy/acceptance/review"
	"subagy/internal/fsutil"
	"subagy/internal/job"
	"subagy/internal/proc"
	"subagy/internal/reply"
	"subagy/supervisor"
)

// gateTimeout is inside the shortest time that a host allows a hook.
const gateTimeout = 8 * time.Minute

// gate has the planner's uncommitted work reviewed, if its repository asks for that.
func gate(ctx context.Context, s *supervisor.Service, in Input) (string, error) {
	if gates, err := s.Gates(); err != nil || !mayBeGated(gates, in.Dir) {
		return "", err
	}
	p, err := s.Project(ctx, in.Dir)
	if err != nil {
		return "", err
	}
	gate, err := s.Gate(p)
	if gate == nil {
		return "", err
	}
	target, err := review.OfCheckout(ctx, *p, review.WorkingTree, "")
	if err != nil {
		return "", err
	}
	var unread []string
	if gate.Strict {
		unread = review.Unread(target.Spec.Skipped)
	}
	if len(target.Parts)+len(unread) == 0 {
		return "", nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Concat(target.Parts, unread), ""))))
	if digest == gate.Reviewed {
		return "", nil
	}

	result, err := gateReview(ctx, s, p, in, target)
	reason := ""
	switch {
	case err == nil && result.Review != nil:
		if serious := review.Reaches(result.Review, "high"); serious > 0 {
			reason = fmt.Sprintf("The review gate found %d high or critical problems in the uncommitted changes. "+
				"Read them with `sub-agy result %s`, as another model's opinion, and fix them or tell the user why not.", serious, result.JobID)
		} else if len(unread) > 0 {
			reason = fmt.Sprintf("The review gate is strict, and some of the uncommitted changes were left out of its review. "+
				"Tell the user; `sub-agy result %s` names the files.", result.JobID)
		}
	case !gate.Strict || ctx.Err() != nil:
		return "", err
	default:
		reason = "The review gate is strict, and its reviewer failed, so the uncommitted changes are unreviewed. Tell the user; `sub-agy review` shows the cause."
	}
	if gate, err = s.Gate(p); gate == nil { // it was turned off during the review
		return "", err
	}
	gate.Reviewed = digest // so that the same diff never blocks twice
	return reason, s.SetGate(p, gate)
}

// mayBeGated rules a folder out without starting git, so that one repository's
// gate does not slow every stop in the others.
func mayBeGated(gates []supervisor.Gate, dir string) bool {
	for ; len(gates) > 0 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		if fsutil.Exists(filepath.Join(gitDir, "objects")) {
			return slices.ContainsFunc(gates, func(g supervisor.Gate) bool { return g.Project == proc.RealPath(gitDir) })
		} else if fsutil.Exists(gitDir) { // it points elsewhere, as in a linked worktree
			return true
		}
	}
	return len(gates) > 0 && fsutil.Exists(filepath.Join(dir, ".git"))
}

func gateReview(ctx context.Context, s *supervisor.Service, p *supervisor.Project, in Input, target *review.Target) (*reply.Result, error) {
	plan := job.Plan{Title: "Review gate"}
	if said := cmp.Or(in.LastMessage, in.Response); said != "" {
		plan.Body = "Check the changes against what their author says of them:\n\n" + job.Clip(said, 8000)
	}
	prepared, err := s.Prepare(ctx, p, supervisor.Request{
		Kind: job.KindReview, Mode: job.ReadOnly, Plans: []supervisor.Source{{Plan: plan}}, Review: target,
		Caller: supervisor.Caller{Session: in.Session, Foreground: true}, Timeout: new(gateTimeout),
	})
	if err != nil {
		return nil, err
	}
	receipts, err := prepared.Dispatch(ctx)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, gateTimeout)
	defer cancel()
	return s.Attend(limited, receipts[0].JobID)
}
